import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boost_tracker.geometry import Box, checked_box, iou, same_aspect

SEEDED = settings(derandomize=True, deadline=None, max_examples=200)
WHOLE = st.builds(Box, *[st.integers(-6, 12)] * 2, *[st.integers(0, 12)] * 2)
REAL = st.builds(Box, *[st.floats(-1e3, 1e3)] * 2, *[st.floats(0.5, 1e3)] * 2)


def cells(box):
    x, y, w, h = map(int, box)
    return {(column, row) for column in range(x, x + w) for row in range(y, y + h)}


@SEEDED
@given(WHOLE, WHOLE)
def test_intersection_and_overlap_agree_with_counting_pixels(a, b):
    shared, either = cells(a) & cells(b), cells(a) | cells(b)
    assert cells(a.intersection(b)) == shared
    assert a.overlap(b) == pytest.approx(len(shared) / max(len(either), 1))


@SEEDED
@given(REAL, REAL, st.floats(0.1, 10), st.floats(0.1, 10))
def test_resizing_keeps_overlap_and_growing_keeps_the_centre(a, b, across, down):
    resized = a.scaled(across, down).overlap(b.scaled(across, down))
    assert resized == pytest.approx(b.overlap(a), abs=1e-9)
    grown = a.grown(across, down)
    assert grown.centre == pytest.approx(a.centre, abs=1e-9)
    assert grown.area == pytest.approx(a.area * across * down)


@SEEDED
@given(st.tuples(*[st.floats() | st.floats(-50, 100)] * 4))
def test_any_four_numbers_give_a_box_in_the_frame_or_a_refusal(values):
    try:
        x, y, w, h = checked_box(values, 64, 48)
    except ValueError as error:
        assert "64x48" in str(error)
    else:
        assert min(x, y) >= 0 and min(w, h) > 0.999 and x + w < 64.001 and y + h < 48.001


@pytest.mark.parametrize(
    "values",
    [(63.5, 0, 9, 9), (5, 5, 0, 9), (20, 20, -9, -9), (math.nan, 0, 9, 9), (1, 2, 3), None, "1,2"],
)
def test_a_box_that_marks_nothing_is_refused(values):
    with pytest.raises(ValueError, match=r"box .*64x48"):
        checked_box(values, 64, 48)


def test_a_box_partly_outside_is_clipped_and_made_of_plain_floats():
    box = checked_box(np.array([-4, 40, 10, 20], np.int16), 64, 48)
    assert box == (0, 40, 6, 8) and all(type(value) is float for value in box)


def test_a_rounded_resize_keeps_its_aspect_and_a_crop_does_not():
    assert same_aspect((1920, 1080), (854, 480))
    assert not same_aspect((640, 480), (640, 360))


@pytest.mark.filterwarnings("error")
def test_the_iou_of_arrays_is_zero_for_a_missing_or_empty_box():
    boxes = np.array([[0, 0, 2, 2], [1, 0, 2, 2], [np.nan] * 4, [0, 0, 0, 0]])
    assert iou(boxes.T, Box(0, 0, 2, 2)) == pytest.approx([1, 1 / 3, 0, 0])
    assert iou(boxes.T, boxes.T).tolist() == [1, 1, 0, 0]
