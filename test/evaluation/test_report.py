import numpy as np
import pytest

from boost_tracker.evaluation.failure_frames import close_up
from boost_tracker.evaluation.metrics import Verdict
from boost_tracker.evaluation.scoring import Timeline
from boost_tracker.geometry import Box
from boost_tracker.imaging.drawing import OTHER, PRIMARY
from boost_tracker.imaging.frame import Frame


@pytest.mark.parametrize("corner", [(900, 500), (0, 0), (1908, 1064)])
def test_a_speck_at_1080p_is_enlarged_and_a_far_box_still_shows(corner):
    pixels, (x, y) = np.zeros((1080, 1920, 3), np.uint8), corner
    pixels[y : y + 16, x : x + 12] = 0, 0, 255
    picture = close_up(Frame(pixels), {OTHER: Box(x, y, 12, 16), PRIMARY: Box(300, 800, 12, 16)})
    assert (picture == (0, 0, 255)).all(axis=2).sum() > 20 * 12 * 16
    assert (picture == PRIMARY).all(axis=2).any()


def test_a_timeline_tells_failures_apart_and_is_blank_between_labels():
    pytest.importorskip("matplotlib")
    from boost_tracker.evaluation.report import timeline_figure

    verdicts = np.array([Verdict.HIT, Verdict.LOST, Verdict.PHANTOM, Verdict.ELSEWHERE])
    frames = np.arange(4) * 10
    (axes,) = timeline_figure(Timeline(frames, np.array([0.8, 0, 0, 0]), verdicts)).axes
    bars = {
        tuple(path.get_extents().intervalx): tuple(each.get_facecolor()[0])
        for each in axes.collections
        for path in each.get_paths()
    }
    assert sorted(bars) == [(frame - 0.5, frame + 0.5) for frame in frames]
    assert len(set(bars.values())) == 4
    assert not axes.lines
