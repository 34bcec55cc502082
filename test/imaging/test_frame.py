import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

SEEDED = settings(derandomize=True, deadline=None, max_examples=200)
NOISE = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)


def area_weights(start, length, count, limit):
    """Each output pixel averages its footprint, at least one pixel wide; the border repeats."""
    step = length / count
    centres = start + (np.arange(count)[:, None] + 0.5) * step
    edges = np.r_[-np.inf, np.arange(1, limit), np.inf]
    return np.diff(np.clip((edges - centres) / max(step, 1) + 0.5, 0, 1))


def area_average(pixels, region, width, height):
    down = area_weights(region.y, region.h, height, pixels.shape[0])
    across = area_weights(region.x, region.w, width, pixels.shape[1])
    return np.einsum("iy,yxc,jx->ijc", down, pixels, across, optimize=True)


@SEEDED
@given(*[st.floats(-30, 50)] * 2, *[st.floats(0.05, 2)] * 2, *[st.integers(1, 20)] * 2)
def test_a_crop_is_the_area_average_up_to_a_reduction_of_two(x, y, across, down, width, height):
    region = Box(x, y, across * width, down * height)
    expected = area_average(NOISE, region, width, height)
    np.testing.assert_allclose(Frame(NOISE).crop(region, width, height), expected, atol=2)


def test_a_stronger_reduction_stays_centred():
    ramp = np.dstack([*np.mgrid[:200, :200], np.zeros((200, 200))]).astype(np.uint8)
    region = Box(13.3, 7.8, 170, 150)
    expected = area_average(ramp, region, 11, 17)
    np.testing.assert_allclose(Frame(ramp).crop(region, 11, 17), expected, atol=1)


@SEEDED
@given(*[st.floats(-1e9, 1e9)] * 2, *[st.floats(0, 1e9)] * 2, st.sampled_from([1, 3]))
def test_any_region_reads_only_the_frame(x, y, w, h, channels):
    memory = np.zeros((3, 5, 7, channels), np.uint8)
    memory[1] = 200
    assert (Frame(memory[1]).crop(Box(x, y, w, h), 6, 4) == 200).all()


def test_grey_strided_and_read_only_frames_crop_like_plain_ones():
    grey, region = NOISE[::-1, :, 0], Box(3.5, -2, 30, 20)
    grey.flags.writeable = False
    plain = Frame(np.dstack([grey] * 3)).crop(region, 17, 9)
    np.testing.assert_array_equal(Frame(grey).crop(region, 17, 9), plain)


def test_a_frame_measured_as_smaller_crops_the_same_part():
    doubled = Frame(NOISE.repeat(2, axis=0).repeat(2, axis=1)).measured_as((40, 30))
    np.testing.assert_array_equal(doubled.crop(Box(5, 6, 10, 12), 10, 12), NOISE[6:18, 5:15])


def test_shared_work_is_done_once_for_each_measure_of_a_frame():
    frame, counter = Frame(NOISE), iter(range(9))
    views = frame, frame, frame.measured_as((20, 15)), frame.measured_as((20, 15)), Frame(NOISE)
    assert [view.shared("key", lambda: next(counter)) for view in views] == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (None, "NumPy array"),
        (NOISE.astype(float), "float64"),
        (np.zeros((4, 4, 4), np.uint8), r"\(4, 4, 4\)"),
        (np.zeros(4, np.uint8), r"\(4,\)"),
        (np.zeros((0, 4), np.uint8), "empty"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), "limit"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(pixels, cause):
    with pytest.raises(ValueError, match=cause):
        Frame(pixels)
