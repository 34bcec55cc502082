import array
import contextlib
import struct
import subprocess
import sys
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from image_messages import compressed, encode, image, mosaic

from boost_tracker.imaging.decoding import ENCODINGS, Decoder, decode_depth

SEEDED = settings(derandomize=True, deadline=None, max_examples=300)
# BGR squares of 16 pixels. Black and white make 16-bit levels come out as they went in.
SQUARES = np.array(
    [[(0, 0, 0), (200, 40, 30), (30, 190, 60)], [(40, 60, 220), (20, 130, 210), (255, 255, 255)]],
    np.uint8,
)
PICTURE = SQUARES.repeat(16, axis=0).repeat(16, axis=1)
ROS_ENCODINGS = [
    *(f"{name}{bits}" for name in ("mono", "rgb", "rgba", "bgr", "bgra") for bits in (8, 16)),
    *(f"bayer_{name}{bits}" for name in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
    *("uyvy", "yuv422", "yuyv", "yuv422_yuy2", "nv12", "nv21", "nv24"),
    *(f"{bits}UC{channels}" for bits in (8, 16) for channels in (1, 3, 4)),
]


def decode(message):
    return Decoder().decode(message)


def packed(pixels, extension):
    return cv2.imencode(extension, pixels)[1].tobytes()


def assert_shows_the_squares(pixels, tolerance=2):
    assert pixels.dtype == np.uint8 and pixels.shape[:2] == PICTURE.shape[:2]
    expected = SQUARES if pixels.ndim == 3 else SQUARES[..., 1]
    np.testing.assert_allclose(pixels[8::16, 8::16].astype(int), expected, atol=tolerance)


@pytest.mark.parametrize("encoding", ROS_ENCODINGS)
def test_every_encoding_gives_the_picture_with_any_padding_and_byte_order(encoding):
    plain = decode(encode(PICTURE, encoding))
    assert_shows_the_squares(plain)
    assert (plain.ndim == 2) == (encoding.startswith("mono") or encoding.endswith("C1"))
    for padding, big_endian in (3, False), (0, True), (16, True):
        np.testing.assert_array_equal(decode(encode(PICTURE, encoding, padding, big_endian)), plain)


@pytest.mark.parametrize("encoding", ["nv12", "nv24"])
def test_a_step_that_counts_every_plane_is_understood(encoding):
    message = encode(PICTURE, encoding)
    message.step = len(message.data) // message.height
    assert_shows_the_squares(decode(message))


@pytest.mark.parametrize("kind", [lambda b: array.array("B", b), lambda b: np.frombuffer(b, "u1")])
def test_bgr8_from_rclpy_or_a_bag_is_not_copied(kind):
    message = encode(PICTURE, "bgr8")
    message.data = kind(message.data)
    assert np.shares_memory(decode(message), np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize("encoding", ROS_ENCODINGS)
def test_short_data_is_refused(encoding):
    message = encode(PICTURE, encoding)
    message.data = message.data[:-1]
    with pytest.raises(ValueError, match="shorter than"):
        decode(message)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoding": "h264"}, "unknown camera encoding 'h264'.*bgr8"),
        ({"step": 10}, "step of 10 bytes"),
        ({"width": 0}, "empty"),
        ({"width": 2**32 - 1, "height": 2**32 - 1}, "limit"),
        ({"encoding": "yuyv", "width": 47}, "odd side"),
        ({"encoding": "nv12", "height": 31}, "odd side"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(change, cause):
    message = encode(PICTURE, "bgr8")
    vars(message).update(change)
    with pytest.raises(ValueError, match=cause):
        decode(message)


@pytest.mark.parametrize(
    ("format", "stored", "extension"),
    [
        ("jpg", PICTURE, ".jpg"),
        ("jpeg", PICTURE, ".jpg"),
        ("", PICTURE, ".jpg"),
        ("png", PICTURE, ".png"),
        ("png", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA), ".png"),
        ("rgb8; jpeg compressed bgr8", PICTURE, ".jpg"),
        ("rgb8; jpeg compressed rgb8", PICTURE[..., ::-1], ".jpg"),
        ("rgb8; tiff compressed ", PICTURE[..., ::-1], ".tiff"),
        ("yuv422; jpeg compressed bgr8", PICTURE, ".jpg"),
        ("rgb16; png compressed bgr16", PICTURE.astype(np.uint16) * 16 + 1, ".png"),
        ("16UC1; png compressed ", PICTURE[..., 1].astype(np.uint16) + 7900, ".png"),
        ("bayer_grbg8; png compressed ", mosaic(PICTURE, "grbg"), ".png"),
        ("bayer_grbg8; jpeg compressed mono8", PICTURE[..., 1], ".jpg"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_formats_give_the_right_channel_order(format, stored, extension):
    assert_shows_the_squares(decode(compressed(packed(stored, extension), format)), tolerance=6)


def test_a_webcams_jpeg_may_be_padded():
    assert_shows_the_squares(decode(compressed(packed(PICTURE, ".jpg") + bytes(99))), tolerance=6)


@pytest.mark.parametrize("extension", [".jpg", ".png"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5, 0.9])
def test_a_cut_off_image_is_refused_not_completed(extension, kept):
    data = packed(PICTURE, extension)
    with pytest.raises(ValueError, match="corrupt"):
        decode(compressed(data[: int(kept * len(data))]))


def test_compressed_depth_is_not_taken_for_a_camera():
    data = bytes(12) + packed(np.ones((4, 4), np.uint16), ".png")
    with pytest.raises(ValueError, match="depth image"):
        decode(compressed(data, "16UC1; compressedDepth png"))


@pytest.mark.parametrize("side", [9000, 12000, 60000])
def test_a_small_file_that_claims_to_be_huge_is_refused_before_allocation(side):
    jpeg, png = bytearray(packed(PICTURE, ".jpg")), bytearray(packed(PICTURE, ".png"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, side, side)
    struct.pack_into(">II", png, 16, side, side)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    tracemalloc.start()
    try:
        for data in jpeg, png:
            with pytest.raises(ValueError, match="limit"):
                decode(compressed(data))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_a_png_chunk_that_claims_gigabytes_never_reaches_opencv(monkeypatch):
    png = bytearray(packed(PICTURE, ".png"))
    struct.pack_into(">I", png, png.index(b"IDAT") - 4, 2**31 - 1)
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(ValueError, match="corrupt"):
        decode(compressed(png))


def tiff_with(replaced, tag, value):
    data = bytearray(packed(PICTURE, ".tiff"))
    (directory,) = struct.unpack_from("<I", data, 4)
    place = data.index(struct.pack("<H", replaced), directory)
    struct.pack_into("<HHII", data, place, tag, 4, 1, value)
    return compressed(data)


@pytest.mark.parametrize("rows", [32, 4096, 2**32 - 1])
def test_a_tiff_strip_may_be_higher_than_its_image(rows):
    assert_shows_the_squares(decode(tiff_with(278, 278, rows)))


def test_a_tiff_tile_that_claims_a_gigabyte_never_reaches_opencv(monkeypatch):
    message = tiff_with(284, 322, 5_000_000)
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(ValueError, match="corrupt"):
        decode(message)


@pytest.mark.parametrize(("encoding", "dtype"), [("16UC1", "u2"), ("32FC1", "f4")])
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (3, False), (4, True)])
def test_depth_keeps_its_values(encoding, dtype, padding, big_endian):
    values = (np.arange(12).reshape(3, 4) * 517).astype(dtype)
    decoded = decode_depth(image(values, encoding, padding, big_endian))
    assert decoded.dtype == values.dtype
    np.testing.assert_array_equal(decoded, values)


def test_a_colour_image_is_not_taken_for_depth():
    with pytest.raises(ValueError, match=r"'rgb8'.*16UC1"):
        decode_depth(encode(PICTURE, "rgb8"))


def test_decoding_imports_neither_numba_nor_ros():
    code = (
        "import sys, boost_tracker.imaging.decoding; print({'numba', 'rclpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@SEEDED
@given(
    st.sampled_from(ENCODINGS), *[st.integers(0, 8)] * 2, st.integers(0, 70), st.integers(0, 600)
)
def test_any_sizes_give_a_frame_of_that_size_or_a_refusal(encoding, width, height, step, length):
    message = encode(PICTURE, "bgr8")
    data = np.random.default_rng(length).bytes(length)
    vars(message).update(encoding=encoding, width=width, height=height, step=step, data=data)
    try:
        pixels = decode(message)
    except ValueError as error:
        assert f"{width}x{height}" in str(error)
    else:
        assert pixels.dtype == np.uint8
        assert pixels.shape in ((height, width), (height, width, 3))


@SEEDED
@given(
    st.sampled_from([".jpg", ".png", ".tiff", ".bmp"]),
    st.lists(st.tuples(st.integers(-200, 200), st.integers(0, 255)), max_size=4),
)
def test_any_damage_gives_a_frame_or_a_refusal(extension, changes):
    data = bytearray(packed(PICTURE, extension))
    for place, value in changes:
        data[place % len(data)] = value
    with contextlib.suppress(ValueError):
        pixels = decode(compressed(data))
        assert pixels.dtype == np.uint8 and pixels.shape[2:] in ((), (3,))
