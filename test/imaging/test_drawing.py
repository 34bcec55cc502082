import numpy as np
import pytest

from boost_tracker.geometry import Box
from boost_tracker.imaging.drawing import LOST, OTHER, PRIMARY, Mark, draw_overlay


def has(canvas, colour):
    return (canvas == colour).all(axis=-1)


@pytest.mark.parametrize("shape", [(120, 160), (120, 160, 1), (120, 160, 3)])
def test_boxes_are_drawn_where_they_are_on_a_copy(shape):
    frame = np.zeros(shape, np.uint8)
    marks = [Mark("a", Box(20, 40, 30, 50), 0.9, True, 1.5), Mark("b", Box(100, 70, 9, 9), 0.5)]
    canvas = draw_overlay(frame, marks)
    assert not frame.any() and canvas.shape == (120, 160, 3)
    assert np.flatnonzero(has(canvas[60], PRIMARY)).tolist() == [20, 49]
    assert np.flatnonzero(has(canvas[75], OTHER)).tolist() == [100, 108]


def test_each_lost_target_gets_a_line_and_a_click_a_cross():
    frame, lost = np.zeros((120, 160), np.uint8), Mark("a", None, 0.0)
    one, two = (draw_overlay(frame, [lost] * count, click=(90, 80)) for count in (1, 2))
    assert has(two, LOST).sum() == 2 * has(one, LOST).sum() > 0
    assert has(one, PRIMARY)[80, 90]


@pytest.mark.parametrize("side", [2, 40])
def test_any_name_at_the_edge_of_any_frame_is_drawn(side):
    mark = Mark("\0é\ud800" * 99, Box(-1e12, -5, 2e12, 9), 1.0)
    assert has(draw_overlay(np.zeros((side, side), np.uint8), [mark]), OTHER).any()
