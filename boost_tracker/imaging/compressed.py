"""Compressed images to and from arrays. Sizes are checked before any pixel is unpacked."""

import io
import struct
import warnings
import zlib
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL import TiffImagePlugin as tiff

from boost_tracker.extras import require
from boost_tracker.limits import MAX_FRAME_PIXELS, MAX_MESSAGE_BYTES, check_frame_size

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP")
_END_OF_JPEG = b"\xff\xd9"
_ZSTD_HEADER = struct.Struct("<IIBII")
"""Height, width, byte order, step, and the length of the encoding's name, which follows."""
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class UnknownFormat(ValueError):
    """The data does not start as any of the image formats does."""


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


def zstd_image(data: Any) -> Any:
    """The fields of the Image in a message of image_transport's `zstd`; else ValueError."""
    encoded = bytes(data)
    if len(encoded) < _ZSTD_HEADER.size:
        raise ValueError(f"the zstd image is corrupt: it has only {len(encoded)} bytes")
    height, width, big_endian, step, length = _ZSTD_HEADER.unpack_from(encoded)
    check_frame_size(width, height)
    start = _ZSTD_HEADER.size + length
    # Planar YUV has up to three rows of data for each row of the picture.
    pixels = _inflated(encoded[start:], min(3 * height * step + 1, MAX_MESSAGE_BYTES))
    encoding = encoded[_ZSTD_HEADER.size : start][:64].decode(errors="replace")
    sizes = {"height": height, "width": width, "step": step}
    return SimpleNamespace(**sizes, encoding=encoding, is_bigendian=big_endian, data=pixels)


def _inflated(packed: bytes, limit: int) -> bytes:
    """Despite its name, the released transport packs with gzip; its successor uses Zstandard."""
    if packed.startswith(ZSTD_MAGIC):
        require("a Zstandard image", "zstandard")
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(packed).read(limit)
        except zstandard.ZstdError as error:
            raise ValueError(f"the zstd image is corrupt ({error})") from None
    try:
        return zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(packed, limit)
    except zlib.error as error:
        raise ValueError(f"the zstd image is corrupt ({error})") from None


def _header(stream: io.BytesIO) -> tuple[str | None, tuple[int, int]]:
    """The format and the claimed size. OpenCV cannot give these without allocating the image."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(stream, formats=_FORMATS)
            # OpenCV allocates whatever length a PNG's chunk claims, up to 4 GB.
            image.verify()
            if isinstance(image, tiff.TiffImageFile):
                # OpenCV fills a tile of the size claimed, and its own limit for that is 1 GB.
                tile = (image.tag_v2.get(tag, 1) for tag in (tiff.TILEWIDTH, tiff.TILELENGTH))
                check_frame_size(*tile)
    except Image.DecompressionBombError:
        raise ValueError(
            f"the compressed image claims a size past the limit of {MAX_FRAME_PIXELS} pixels"
        ) from None
    except (OSError, ValueError, SyntaxError, IndexError, TypeError, struct.error):
        raise UnknownFormat(
            f"the compressed image ({len(stream.getvalue())} bytes) is corrupt, "
            f"or is none of {', '.join(_FORMATS)}"
        ) from None
    return image.format, image.size
