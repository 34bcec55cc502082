"""Compressed images to and from arrays. Sizes are checked before any pixel is unpacked."""

import io
import struct
import warnings
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL import TiffImagePlugin as tiff

from boost_tracker.limits import MAX_FRAME_PIXELS, check_frame_size

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP")
_END_OF_JPEG = b"\xff\xd9"
_ONE_STRIP = 2**32 - 1
_SMALL_BLOCK = 2**22
"""Pixels. A TIFF's strip or tile may be larger than its image, as long as that costs little."""


def as_jpeg(pixels: NDArray[np.uint8], quality: int) -> bytes:
    """Grey or BGR pixels as a JPEG file's bytes."""
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decompress(data: Any, upright: bool = False) -> NDArray[Any]:
    """The pixels in a buffer, in OpenCV's channel order; else ValueError.

    They are as they were stored or, with `upright`, turned as their EXIF tag says.
    """
    encoded = bytes(data)
    stream = io.BytesIO(encoded)
    kind, size = _header(stream)
    check_frame_size(*size)
    name = f"the {size[0]}x{size[1]} {kind} image"
    # Some versions of OpenCV make up the rows that are missing from a JPEG.
    if kind == "JPEG" and encoded.find(_END_OF_JPEG, stream.tell()) < 0:
        raise ValueError(f"{name} is corrupt: it is cut off after {len(encoded)} bytes")
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH if upright else cv2.IMREAD_UNCHANGED
    try:
        pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)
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
            if isinstance(image, tiff.TiffImageFile):
                _check_blocks(image, stream.getvalue())
    except Image.DecompressionBombError:
        raise ValueError(
            f"the compressed image claims a size past the limit of {MAX_FRAME_PIXELS} pixels"
        ) from None
    except (OSError, ValueError, SyntaxError, IndexError, TypeError, struct.error):
        raise ValueError(
            f"the compressed image ({len(stream.getvalue())} bytes) is corrupt, "
            f"or is none of {', '.join(_FORMATS)}"
        ) from None
    return image.format, image.size


def _check_blocks(image: tiff.TiffImageFile, data: bytes) -> None:
    """OpenCV allocates whatever size a TIFF claims for one strip or tile, up to 1 GB."""
    tags, (width, height) = image.tag_v2, image.size
    rows = int(tags.get(tiff.ROWSPERSTRIP, height))
    across = max(int(tags.get(tiff.TILEWIDTH, 0)), width)
    down = max(int(tags.get(tiff.TILELENGTH, 0)), height if rows == _ONE_STRIP else rows)
    stored = *tags.get(tiff.STRIPBYTECOUNTS, ()), *tags.get(tiff.TILEBYTECOUNTS, ())
    # Of a repeated or malformed tag, Pillow and OpenCV read different values.
    (entries,) = struct.unpack_from(
        "<H" if tags.prefix == tiff.II else ">H", data, tags.offset or 0
    )
    if (
        entries != len(tags)
        or max(stored) > len(data)
        or across * down > max(2 * width * height, _SMALL_BLOCK)
    ):
        raise ValueError
