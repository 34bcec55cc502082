import contextlib
import struct
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from image_messages import compressed

from boost_tracker.imaging.decoding import decode_depth

RANDOM = np.random.default_rng(0)
COUNTS = (RANDOM.integers(1, 2**16, (9, 13)) * (RANDOM.random((9, 13)) > 0.3)).astype(np.uint16)


def rvl(counts):
    numbers, previous = [0] * bool(counts.flat[0]), 0
    for valid, run in groupby(counts.ravel().tolist(), bool):
        numbers.append(len(run := list(run)))
        for value in run if valid else ():
            numbers.append(2 * abs(value - previous) - (value < previous))
            previous = value
    digits = ""
    for number in numbers + [0] * (not counts.flat[-1]):
        *low, top = (int(digit) for digit in reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in low) + f"{top:x}"
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *counts.shape[::-1], *words)


def message(counts, encoding, code, header=(0.0, 0.0)):
    data = rvl(counts) if code == "rvl" else cv2.imencode(".png", counts)[1].tobytes()
    name = f"{encoding}; compressedDepth {code}".strip()
    return compressed(struct.pack("<iff", 0, *header) + data, name)


@pytest.mark.parametrize("code", ["", "png", "rvl"])
def test_millimetres_are_kept_and_metres_come_back_from_inverse_depth(code):
    for counts in COUNTS, COUNTS * 0, COUNTS | 1:
        np.testing.assert_array_equal(decode_depth(message(counts, "16UC1", code)), counts)
    metres, gain, offset = np.array([[0.5, 1.5, np.nan, 4.0]]), 10100.0, -1009.0
    counts = np.nan_to_num(gain / metres + offset).astype(np.uint16)
    decoded = decode_depth(message(counts, "32FC1", code, (gain, offset)))
    assert decoded.dtype == np.float32
    np.testing.assert_allclose(decoded, metres, rtol=1e-3)


def test_a_real_robots_compressed_depth_is_its_raw_depth(data):
    from boost_tracker.sources.sequences import open_bag

    images = []
    for name, suffix in ("ros1_raw.bag", ""), ("ros1_compressedDepth.bag", "/compressedDepth"):
        bag = open_bag(data / "bags" / name)
        [topic] = [t for t in bag.topics if t.name == f"/spot/depth/frontleft/image{suffix}"]
        images.append(decode_depth(bag.first_message(topic)))
    assert images[0].any()
    np.testing.assert_array_equal(*images)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["png", "rvl"]), st.integers(0, 400), st.integers(0, 255), st.booleans())
def test_damaged_depth_gives_an_image_or_a_refusal(code, place, value, cut):
    good = message(COUNTS, "32FC1", code, (1e4, -1e3))
    data = bytearray(good.data)
    data[place % len(data)] = value
    with contextlib.suppress(ValueError):
        assert decode_depth(compressed(data[:place] if cut else data, good.format)).ndim == 2
