"""The parts that `adaptive_linear` and `ensemble` share, against plain NumPy."""

import numpy as np
import pytest
from scenes import Scene, follow

from boost_tracker import Box, create_tracker
from boost_tracker.trackers.common.pixel_boosting import labels as labelling
from boost_tracker.trackers.common.pixel_boosting.confidence import ConfidenceMap

SIDE = 24
WHOLE = Box(0, 0, SIDE, SIDE)
MARGINS = np.random.default_rng(0).uniform(-1, 1, (SIDE, SIDE)).astype(np.float32)


def cover(box):
    """The share of each pixel that is in the box."""
    edges = np.arange(SIDE + 1)
    return np.outer(
        np.diff(edges.clip(box.y, box.y + box.h)), np.diff(edges.clip(box.x, box.x + box.w))
    )


def test_confidence_starts_at_the_floor_and_ends_at_the_frame():
    visible = Box(3, -10, 100, 30)
    expected = ((MARGINS + 0.25) / 1.25).clip(0) * cover(visible)
    assert ConfidenceMap(MARGINS, -0.25, visible).image() == pytest.approx(expected, abs=1e-3)


def test_levels_are_means_over_fractional_boxes():
    confidence, box = ConfidenceMap(MARGINS, 0, WHOLE), Box(7.3, 6.6, 9.1, 10.7)

    def mean(weights):
        return np.average(confidence.image(), weights=weights)

    ring = cover(box.grown(1.6)) - cover(box)
    assert confidence.levels(box) == pytest.approx((mean(cover(box)), mean(ring)))
    sides = cover(box.grown(1.27, 1)) - cover(box.grown(0.73, 1))
    ends = cover(box.grown(1, 1.27)) - cover(box.grown(1, 0.73))
    expected = [(mean(strip) - 0.1) / 0.5 for strip in (sides, ends)]
    assert confidence.edge_levels(box, 0.6, 0.1) == pytest.approx(expected)


def test_mean_shift_rests_on_the_centroid_of_the_nearest_peak():
    near, far = Box(3, 12, 5, 6), Box(16, 1, 7, 7)
    confidence = ConfidenceMap(np.float32(cover(near) + cover(far)), 0, WHOLE)
    assert confidence.peak(Box(6.5, 8.5, 7, 8)).centre == pytest.approx(near.centre, abs=0.05)
    empty = Box(15, 15, 7, 8)
    assert confidence.peak(empty) == empty


@pytest.mark.parametrize("balance", [False, True])
def test_the_inner_rectangle_is_positive_and_the_border_counts_little(balance):
    box, visible = Box(8, 6, 10, 12), Box(0, 0, 20, 100)
    labels, weights = labelling.label_pixels(SIDE, *box, *visible, balance)
    inside = cover(box).ravel() > 0
    assert np.array_equal(labels, np.where(inside, 1, -1))
    expected = np.where(cover(visible).ravel() > 0, 1, labelling.BEYOND_FRAME)
    if balance:
        rows, columns = np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5
        taper = 1 - labelling.TAPER * (((columns - 13) / 5) ** 2 + ((rows - 12) / 6) ** 2)
        expected[inside] = taper[inside].clip(0)
        expected[inside] *= labelling.TARGET_SHARE / expected[inside].sum()
        expected[~inside] *= (1 - labelling.TARGET_SHARE) / expected[~inside].sum()
    assert weights == pytest.approx(expected / expected.mean(), rel=1e-4)


def test_only_the_hardest_pixels_of_the_box_are_outliers():
    labels = np.float32([1] * 10 + [-1] * 10)
    votes = labels.copy()
    votes[[0, 1, 10]] = -2, -0.1, 2
    expected = [-1] + [1] * 9 + [-1] * 10
    assert labelling.without_outliers(labels, votes).tolist() == expected


@pytest.mark.parametrize("name", ["adaptive_linear", "ensemble", "mean_shift"])
@pytest.mark.parametrize("zoom", [0.6, 1.6])
def test_the_box_follows_the_targets_size_unless_that_is_switched_off(name, zoom):
    scene = Scene()
    footage = [scene.at(100, 80, each) for each in np.geomspace(1, zoom, 150)]
    first, last = footage[0][1], footage[-1][1]
    assert follow(create_tracker(name), footage)[-1].box.overlap(last) > 0.6
    fixed = follow(create_tracker(name, scale_rate=0, lost_below=0), footage)[-1].box
    assert fixed[2:] == pytest.approx(first[2:])


@pytest.mark.parametrize("name", ["adaptive_linear", "ensemble"])
def test_a_slow_change_of_colour_is_learned(name):
    scene, footage = Scene(), []
    start = scene.target.copy()
    for share in np.linspace(0, 1, 300):
        scene.target = np.uint8((1 - share) * start + share * start[..., ::-1])
        footage.append(scene.at(100, 80))
    assert follow(create_tracker(name), footage)[-1].box.overlap(footage[-1][1]) > 0.6
