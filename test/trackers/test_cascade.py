"""What `cascade` does beyond the cases of every tracker, and what its baseline does not."""

import cv2
import numpy as np
import pytest
from scenes import Scene, follow, overlap, paste, worst_overlap

from boost_tracker import create_tracker
from experiments.hu_variants import VARIANTS, variant
from experiments.inputs import SETTINGS

SCENE = Scene()
WALK = SCENE.walk(20)


def lost(name="cascade", frames=40, **options):
    tracker = create_tracker(name, **options)
    results = follow(tracker, WALK + [(SCENE.background, None)] * frames)
    assert results[-1].box is None
    return tracker


def overlap_on_return(tracker, frame, truth):
    return overlap([tracker.update(frame) for _ in range(15)][-1], truth)


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_follows_a_target(name, settings):
    assert worst_overlap(variant(name, settings).create(), SCENE.walk(20, step=(5, 3))) > 0.6


@pytest.mark.parametrize("rate", [10, 30])
def test_the_gates_widen_after_the_same_seconds_at_any_rate(rate):
    tracker, (smaller, _) = create_tracker("cascade", widen_after=4.0), SCENE.at(200, 30, 0.5)
    follow(tracker, WALK)
    found = next(i for i in range(6 * rate) if tracker.update(smaller, 1 + i / rate).box)
    assert 1 < found / rate < 4.5


def test_a_false_survivor_nearby_does_not_block_the_search():
    frame, truth = SCENE.at(250, 20)
    paste(frame, SCENE.target[::-1, ::-1] // 4 * 3, *WALK[-1][1][:2])
    tracker = lost(oss_share=0.0, wch_similarity=0.0)
    assert overlap_on_return(tracker, frame, truth) > 0.7


@pytest.mark.parametrize("name", ["cascade", "haar_boosting"])
def test_nothing_is_learned_while_the_target_is_lost(name):
    options = {"widen_after": 0} if name == "cascade" else {}
    brief, long = lost(name, 6, **options), lost(name, 60, **options)
    for tracker in brief, long:
        tracker.update(WALK[-1][0])
    assert np.array_equal(*(each.presence.hypotheses[0].cues for each in (brief, long)))


@pytest.mark.parametrize("zoom", [0.55, 1.9])
def test_a_target_that_returns_at_another_size_is_found_once_the_gates_widen(zoom):
    returned = SCENE.at(200, 30, zoom)
    assert overlap_on_return(lost(), *returned) > 0.7
    assert overlap_on_return(lost(widen_after=0), *returned) < 0.7


def test_a_target_that_returns_in_dim_light_is_found_and_kept():
    footage = [(frame // 3, box) for frame, box in SCENE.walk(120, (200, 30), (-1, 1))]
    assert overlap_on_return(lost(relight=False), *footage[0]) == 0
    tracker = lost()
    assert overlap_on_return(tracker, *footage[0]) > 0.7
    assert min(overlap(tracker.update(frame), box) for frame, box in footage) > 0.6


def test_a_distractor_that_was_seen_beside_the_target_is_not_taken_for_it():
    scene = Scene()
    paste(scene.background, cv2.GaussianBlur(scene.target, (0, 0), 2), 250, 170)
    footage = scene.walk(80, (40, 40), (1, 0)) + [(scene.background, None)] * 30
    assert follow(create_tracker("cascade"), footage)[-1].box is None
    assert follow(create_tracker("cascade", survey=False), footage)[-1].box is not None


@pytest.mark.parametrize(("motion", "growth"), [("parallel", 1.015), ("perpendicular", 1.04)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_box_follows_the_targets_size(motion, growth, sign):
    footage = [SCENE.at(100, 60, 1.5 * growth ** (sign * i)) for i in range(20)]
    assert (
        overlap(follow(create_tracker("cascade", motion=motion), footage)[-1], footage[-1][1]) > 0.8
    )


def test_the_confidence_image_shows_survivors_of_the_whole_frame_search():
    tracker = lost()
    frame, truth = SCENE.at(250, 20)
    tracker.update(frame)
    confidence = tracker.confidence_map()
    rows, columns = np.nonzero(confidence > 0.9 * confidence.max())
    assert (columns.mean(), rows.mean()) == pytest.approx(truth.centre, abs=4)
    assert not confidence[120:, :160].any()
