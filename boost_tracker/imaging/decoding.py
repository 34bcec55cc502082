"""sensor_msgs images into arrays. Messages are duck-typed: rclpy's and rosbags' both fit."""

import re
import struct
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.imaging.compressed import UnknownFormat, decompress, zstd_image
from boost_tracker.imaging.levels import SteadyLevels
from boost_tracker.limits import check_frame_size


class _Layout(NamedTuple):
    """How an encoding stores its pixels."""

    dtype: str
    channels: int
    to_bgr: int | None = None
    planes: float = 1.0
    """Rows of `step` bytes for each row of the picture."""
    block: tuple[int, int] = (1, 1)
    """Pixels across and down that share their chroma."""


_PLAIN = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # OpenCV names a mosaic by its second row and column, ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_BY_CHANNELS = {1: "mono", 3: "bgr", 4: "bgra"}
_UYVY = _Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY, block=(2, 1))
_YUYV = _Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2, block=(2, 1))
_NV24 = _Layout("u1", 1, planes=3.0)
_CAMERA_LAYOUTS = {
    **{f"{n}{8 * size}": _Layout(f"u{size}", *_PLAIN[n]) for n in _PLAIN for size in (1, 2)},
    **{
        f"{8 * size}UC{channels}": _Layout(f"u{size}", *_PLAIN[name])
        for channels, name in _BY_CHANNELS.items()
        for size in (1, 2)
    },
    "uyvy": _UYVY,
    "yuv422": _UYVY,
    "yuyv": _YUYV,
    "yuv422_yuy2": _YUYV,
    "nv12": _Layout("u1", 1, cv2.COLOR_YUV2BGR_NV12, 1.5, (2, 2)),
    "nv21": _Layout("u1", 1, cv2.COLOR_YUV2BGR_NV21, 1.5, (2, 2)),
    "nv24": _NV24,
}
_DEPTH_LAYOUTS = {"16UC1": _Layout("u2", 1), "mono16": _Layout("u2", 1), "32FC1": _Layout("f4", 1)}

ENCODINGS = tuple(_CAMERA_LAYOUTS)
"""The values of `Image.encoding` that a camera may use."""
DEPTH_ENCODINGS = tuple(_DEPTH_LAYOUTS)

# BT.601 with video levels, as in OpenCV's conversions of the other YUV layouts.
_YUV_GAINS = np.array([[1.164, 2.018, 0.0], [1.164, -0.391, -0.813], [1.164, 0.0, 1.596]])
_YUV_TO_BGR = np.column_stack([_YUV_GAINS, -(_YUV_GAINS * (16, 128, 128)).sum(axis=1)])

_TRANSPORT_FORMAT = re.compile(r"(\w+); *\w+ compressed *(\w*)")
_STILL_FORMAT = re.compile(r"jpe?g|png|tif|bmp|p[bgnp]m|webp|^\s*$", re.IGNORECASE)
_DEPTH_HEADER = struct.Struct("<4xff")
"""compressedDepth's A and B: a 32FC1 image is stored as the 16-bit counts A / metres + B."""


class Decoder:
    """Decodes the frames of one camera, in order: 16-bit levels carry over between frames."""

    def __init__(self) -> None:
        self._levels = SteadyLevels()

    def decode(self, message: Any) -> NDArray[np.uint8]:
        """An Image or CompressedImage as grey (H, W) or BGR (H, W, 3); ValueError if it is bad.

        For mono8 and bgr8 the result is a view of the message's data.
        """
        return self._converted(*(_unpacked if hasattr(message, "format") else _raw)(message))

    def decode_file(self, data: bytes) -> NDArray[np.uint8]:
        """The same for an image file, which is turned upright as an image viewer shows it."""
        pixels = decompress(data, upright=True)
        return self._converted(pixels, _file_layout(pixels))

    def _converted(self, pixels: NDArray[Any], layout: _Layout) -> NDArray[np.uint8]:
        if pixels.dtype != np.uint8:
            colour = layout.channels > 1 or layout.to_bgr is not None
            pixels = self._levels.to_8_bits(pixels, colour)
        if layout.to_bgr is None:
            return pixels
        try:
            return cast(NDArray[np.uint8], cv2.cvtColor(pixels, layout.to_bgr))
        except cv2.error as error:  # OpenCV 4.5 fails on an RGB image of one pixel
            size = f"{pixels.shape[1]}x{pixels.shape[0]}"
            raise ValueError(f"OpenCV cannot convert the {size} image: {error.err}") from None


def decode_depth(message: Any) -> NDArray[Any]:
    """A depth image as (H, W) uint16 millimetres or float32 metres; ValueError if it is bad.

    It is an Image, or a CompressedImage of the transports `compressedDepth` or `zstd`.
    """
    if hasattr(message, "format"):
        return _unpacked_depth(message)
    if message.encoding not in _DEPTH_LAYOUTS:
        raise ValueError(
            f"depth has the encoding {message.encoding!r}, not 16UC1 (mm) or 32FC1 (m)"
        )
    layout = _DEPTH_LAYOUTS[message.encoding]
    return _samples(_rows(message, layout), message, layout)


def encoding_of(message: Any) -> str:
    """The encoding that an Image has, or that a CompressedImage had; empty if it does not say."""
    if not hasattr(message, "format"):
        return str(getattr(message, "encoding", ""))
    if message.format == "zstd":
        return str(zstd_image(message.data).encoding)
    return str(message.format.partition(";")[0]) if ";" in message.format else ""


def _unpacked_depth(message: Any) -> NDArray[Any]:
    if message.format == "zstd":
        return decode_depth(zstd_image(message.data))
    encoding, data = encoding_of(message), bytes(message.data)
    if "compressedDepth" not in message.format or encoding not in DEPTH_ENCODINGS:
        raise ValueError(
            f"depth has the format {message.format!r}, not compressedDepth of 16UC1 or 32FC1"
        )
    if message.format.rstrip().endswith("rvl"):
        from boost_tracker.imaging.rvl import decode_rvl

        counts = decode_rvl(data[_DEPTH_HEADER.size :])
    else:
        counts = decompress(data[_DEPTH_HEADER.size :])
    if counts.dtype != np.uint16 or counts.ndim != 2:
        raise ValueError("the compressedDepth image is not one channel of 16 bits")
    if encoding != "32FC1":
        return counts
    gain, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        metres = np.float32(gain) / (counts.astype(np.float32) - np.float32(offset))
    metres[counts == 0] = np.nan
    return metres


def _raw(message: Any) -> tuple[NDArray[Any], _Layout]:
    layout = _CAMERA_LAYOUTS.get(message.encoding)
    if layout is None:
        raise ValueError(
            f"unknown camera encoding {message.encoding!r}; choose from {', '.join(ENCODINGS)}"
        )
    rows = _rows(message, layout)
    if layout is _NV24:
        height, width = message.height, message.width
        chroma = rows[height:].reshape(height, -1, 2)[:, :width]
        return cv2.transform(cv2.merge([rows[:height, :width], chroma]), _YUV_TO_BGR), layout
    return _samples(rows, message, layout), layout


def _rows(message: Any, layout: _Layout) -> NDArray[np.uint8]:
    """The data as (rows, step) bytes, padding included; ValueError if the sizes disagree."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_frame_size(width, height)
    name = f"the {width}x{height} {message.encoding} image"
    if width % layout.block[0] or height % layout.block[1]:
        raise ValueError(f"{name} has an odd side, which its encoding cannot store")
    data = np.frombuffer(message.data, np.uint8)
    row_bytes = width * layout.channels * np.dtype(layout.dtype).itemsize
    if step < row_bytes:
        raise ValueError(f"{name} has a step of {step} bytes, but a row needs {row_bytes}")
    if data.size == height * step and step >= row_bytes * layout.planes:
        # Image.msg defines the size as height x step, so a step may count every plane.
        step = int(step / layout.planes)
    count = int(height * layout.planes)
    if data.size < count * step:
        raise ValueError(
            f"{name} has {data.size} bytes of data, shorter than the {count * step} "
            f"that its height and step of {step} need"
        )
    return data[: count * step].reshape(count, step)


def _samples(rows: NDArray[np.uint8], message: Any, layout: _Layout) -> NDArray[Any]:
    """The rows without their padding, as numbers in this machine's byte order."""
    stored = np.dtype(layout.dtype).newbyteorder(">" if message.is_bigendian else "<")
    shape = len(rows), int(message.width), layout.channels
    strides = rows.shape[1], layout.channels * stored.itemsize, stored.itemsize
    samples: NDArray[Any] = np.ndarray(shape, stored, rows, strides=strides)
    return np.require(samples[..., 0] if layout.channels == 1 else samples, layout.dtype, "A")


def _unpacked(message: Any) -> tuple[NDArray[Any], _Layout]:
    if "compressedDepth" in message.format:
        raise ValueError(
            f"the format {message.format!r} is a depth image (compressedDepth), not a camera's "
            "picture: choose the colour or grey topic"
        )
    if message.format == "zstd":
        return _raw(zstd_image(message.data))
    try:
        pixels = decompress(message.data)
    except UnknownFormat:
        if _STILL_FORMAT.search(message.format):
            raise
        raise ValueError(
            f"the format {message.format!r} is not supported: use JPEG, PNG, TIFF or zstd "
            "(or, in a bag, H.264 or H.265)"
        ) from None
    plain = _file_layout(pixels)
    # "rgb8; jpeg compressed bgr8" names the camera's encoding, then the one that was stored.
    named = _TRANSPORT_FORMAT.match(message.format)
    layout = _CAMERA_LAYOUTS.get(named[2] or named[1], plain) if named else plain
    return pixels, layout if (layout.channels, layout.planes) == (plain.channels, 1) else plain


def _file_layout(pixels: NDArray[Any]) -> _Layout:
    channels = 1 if pixels.ndim == 2 else pixels.shape[2]
    if pixels.dtype not in (np.uint8, np.uint16) or channels not in _BY_CHANNELS:
        raise ValueError(
            f"the compressed image has {channels} channels of {pixels.dtype}, "
            "not grey or colour of 8 or 16 bits"
        )
    return _CAMERA_LAYOUTS[f"{_BY_CHANNELS[channels]}8"]
