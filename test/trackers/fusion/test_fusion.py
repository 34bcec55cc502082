"""What `fusion` does beyond the other trackers."""

import cv2
import numpy as np
import pytest
from scenes import TARGET_COLOURS, Scene, follow, overlap, paste, texture

from boost_tracker import Box, create_tracker

SCENE = Scene()
WALK = SCENE.walk(40, (40, 60), (1, 0.5))


def walked(footage=WALK, **options):
    tracker = create_tracker(**options)
    assert overlap(follow(tracker, footage)[-1], footage[-1][1]) > 0.7
    return tracker


def after(tracker, frame, count):
    return [tracker.update(frame) for _ in range(count)]


def with_twin(frame):
    frame = frame.copy()
    paste(frame, SCENE.target, 240, 150)
    return frame


def test_it_is_the_default():
    assert type(create_tracker()).__name__ == "FusionTracker"


@pytest.mark.parametrize(("across", "down"), [(1.8, 1.8), (0.55, 0.55), (1.4, 0.85)])
def test_the_box_follows_scale_and_aspect(across, down):
    footage = []
    for share in np.linspace(0, 1, 60):
        frame = SCENE.background.copy()
        target = cv2.resize(SCENE.target, None, fx=across**share, fy=down**share)
        box = Box(160 - target.shape[1] // 2, 120 - len(target) // 2, *target.shape[1::-1])
        paste(frame, target, box.x, box.y)
        footage.append((frame, box))
    assert overlap(follow(create_tracker(), footage)[-1], box) > 0.75


@pytest.mark.parametrize(("zoom", "light"), [(1, 1), (0.65, 1), (1.5, 1), (1, 0.55), (1.4, 1.3)])
def test_a_target_is_found_elsewhere_at_another_size_and_in_other_light(zoom, light):
    tracker = walked()
    assert not any(result.box for result in after(tracker, SCENE.background, 45))
    frame, truth = SCENE.at(220, 130, zoom)
    assert overlap(after(tracker, cv2.convertScaleAbs(frame, alpha=light), 15)[-1], truth) > 0.6


def test_a_twin_that_was_seen_beside_the_target_is_not_taken_for_it():
    tracker = walked([(with_twin(frame), box) for frame, box in WALK])
    assert not any(result.box for result in after(tracker, with_twin(SCENE.background), 60))


def test_two_candidates_that_are_alike_leave_the_target_lost():
    tracker = walked()
    after(tracker, SCENE.background, 45)
    assert not any(result.box for result in after(tracker, with_twin(SCENE.at(170, 20)[0]), 40))


def test_a_stranger_of_the_same_colours_is_not_taken_for_the_target():
    tracker = walked()
    after(tracker, SCENE.background, 45)
    frame = SCENE.background.copy()
    paste(frame, texture(90, 20, TARGET_COLOURS, seed=5), 200, 150)
    assert not any(result.box for result in after(tracker, frame, 40))


@pytest.mark.parametrize("speed", [6, 8, 12])
@pytest.mark.parametrize("seed", range(5, 9))
def test_a_cover_of_the_same_colours_that_slides_in_does_not_take_the_box(speed, seed):
    tracker, (last, box) = walked(), WALK[-1]
    cover, rest = texture(60, 72, TARGET_COLOURS, seed), box.x - 10
    for x in range(box.x - 60, rest + speed, speed):
        paste(frame := last.copy(), cover, min(x, rest), box.y - 12)
        tracker.update(frame)
    assert not any(result.box for result in after(tracker, frame, 30))


def test_a_look_alike_that_was_taken_for_the_target_is_given_up_when_the_target_returns():
    tracker = walked()
    after(tracker, SCENE.background, 30)
    similar = cv2.addWeighted(SCENE.target, 0.6, texture(40, 48, TARGET_COLOURS, 7), 0.4, 0)
    alone, (both, truth) = SCENE.background.copy(), SCENE.at(120, 30)
    for frame in alone, both:
        paste(frame, similar, 240, 150)
    assert overlap(after(tracker, alone, 40)[-1], Box(240, 150, 40, 48)) > 0.6
    assert all(overlap(result, truth) > 0.6 for result in after(tracker, both, 40)[15:])


def test_a_long_loss_changes_nothing_that_was_learned():
    results = []
    for frames in 24, 240:
        tracker = walked(search_looks=0)
        after(tracker, SCENE.background, frames)
        results.append(after(tracker, WALK[-1][0], 5))
    assert results[0] == results[1] and results[0][-1].box


def test_the_score_is_high_on_a_clear_target_and_zero_with_no_box():
    tracker = walked()
    assert tracker.update(WALK[-1][0]).score > 0.9
    assert tracker.update(SCENE.background).score == 0
