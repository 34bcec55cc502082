"""Compressed images into arrays, with their size checked before any pixel is unpacked."""

import io
import warnings
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from boost_tracker.limits import MAX_FRAME_PIXELS, check_frame_size

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP")
_END_OF_JPEG = b"\xff\xd9"


def decompress(data: Any) -> NDArray[Any]:
    """The pixels in a buffer as they were stored, in OpenCV's channel order; else ValueError."""
    encoded = bytes(data)
    stream = io.BytesIO(encoded)
    kind, size = _header(stream)
    check_frame_size(*size)
    name = f"the {size[0]}x{size[1]} {kind} image"
    # Some versions of OpenCV make up the rows that are missing from a JPEG.
    if kind == "JPEG" and encoded.find(_END_OF_JPEG, stream.tell()) < 0:
        raise ValueError(f"{name} is corrupt: it is cut off after {len(encoded)} bytes")
    try:
        pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise ValueError(f"{name} is corrupt: it cannot be decoded")
    return pixels


def _header(stream: io.BytesIO) -> tuple[str | None, tuple[int, int]]:
    """The format and the claimed size. OpenCV cannot give these without allocating the image."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(stream, formats=_FORMATS)
            # OpenCV allocates whatever length a PNG's chunk claims, up to 4 GB.
            image.verify()
    except Image.DecompressionBombError:
        raise ValueError(
            f"the compressed image claims a size past the limit of {MAX_FRAME_PIXELS} pixels"
        ) from None
    except (OSError, ValueError, SyntaxError, IndexError):
        raise ValueError(
            f"the compressed image ({len(stream.getvalue())} bytes) is corrupt, "
            f"or is none of {', '.join(_FORMATS)}"
        ) from None
    return image.format, image.size
