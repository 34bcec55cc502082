"""What `fusion` does beyond the other trackers."""

import cv2
import numpy as np
import pytest
from scenes import TARGET_COLOURS, Scene, follow, overlap, paste, texture

from boost_tracker import Box, create_tracker
from boost_tracker.evaluation import protocols
from boost_tracker.trackers.common.context import Context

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
    assert overlap(results[0][-1], results[1][-1].box) > 0.97


def test_the_score_is_high_on_a_clear_target_and_zero_with_no_box():
    tracker = walked()
    assert tracker.update(WALK[-1][0]).score > 0.9
    assert tracker.update(SCENE.background).score == 0


def test_a_person_in_other_clothes_is_never_reported_and_the_target_is_found_again():
    tracker = walked()
    stranger = SCENE.target[:, :, ::-1]
    after(tracker, SCENE.background, 20)
    for step in range(90):
        frame, truth = SCENE.at(60, 40) if step >= 60 else (SCENE.background.copy(), None)
        paste(frame, stranger, 260 - step // 2, 160)
        result = tracker.update(frame)
        assert result.box is None or (truth and overlap(result, truth) > 0.5)
    assert result.box


@pytest.mark.parametrize("seed", range(4))
def test_a_patchwork_of_its_colours_that_creeps_over_the_target_gets_no_box(seed):
    tracker, (last, box) = walked(), WALK[-1]
    colours = np.random.default_rng(seed).choice(SCENE.target.reshape(-1, 3), (9, 8))
    cover = cv2.resize(colours, (64, 72), interpolation=cv2.INTER_NEAREST)
    hidden = []
    for x in [*range(box.x - 64, box.x - 12), *[box.x - 12] * 60]:
        paste(frame := last.copy(), cover, x, box.y - 12)
        result = tracker.update(frame)
        hidden += [result.box] * (x + 64 >= box.x + box.w)
    assert len(hidden) > 60 and not any(hidden)


@pytest.fixture(scope="module")
def lemming(data):
    video = cv2.VideoCapture(str(data / "sequences/Lemming/video.mp4"))
    boxes = np.loadtxt(data / "sequences/Lemming/groundtruth_rect.txt", delimiter=",")
    footage = ((video.read()[1], Box(*box)) for box in boxes[:800].tolist())
    return {index: each for index, each in enumerate(footage) if not 150 <= index < 500}


def test_a_target_that_is_elsewhere_from_the_first_frame_leaves_no_box_on_its_spot(lemming):
    footage = [lemming[index] for index in (0, *range(500, 800))]
    results = follow(create_tracker(), footage)
    assert all(overlap(r, box) for r, (_, box) in zip(results, footage[1:], strict=True) if r.box)


def test_a_target_is_kept_when_the_camera_turns_grey_for_good(lemming):
    footage = list(protocols.night((lemming[i] for i in range(150)), end=150, gain=1, noise=0))
    results = follow(create_tracker(), footage)
    ious = [overlap(r, box) for r, (_, box) in zip(results, footage[1:], strict=True)]
    assert np.mean(ious[40:]) > 0.7


def test_it_gives_up_after_the_same_seconds_at_any_frame_rate():
    seconds = []
    for every in 1, 3:
        tracker = create_tracker()
        tracker.init(*WALK[0], stamp=100.0)
        states = {}
        for index in range(every, 120, every):
            frame = WALK[index][0] if index < len(WALK) else SCENE.background
            states.setdefault(tracker.update(frame, 100 + index / 30).state, index / 30)
        assert list(states) == ["tracking", "occluded", "lost"]
        seconds.append(states["lost"])
    assert seconds[0] == pytest.approx(seconds[1], abs=0.1001) and 2.3 < seconds[0] < 2.8


def test_after_a_pause_the_target_has_to_be_found_again():
    tracker = create_tracker()
    tracker.init(*WALK[0], stamp=0.0)
    assert tracker.update(WALK[1][0], 0.03).box
    assert tracker.update(SCENE.background, 60.0).state == "lost"
    assert [tracker.update(WALK[30][0], 60 + i / 30) for i in range(1, 15)][-1].box


@pytest.mark.parametrize("protocol", ["roll", "zoom", "pan"])
def test_the_box_keeps_up_with_the_camera(protocol):
    footage = list(protocols.PROTOCOLS[protocol](SCENE.walk(70, (120, 90), (0.3, 0))))
    results = follow(create_tracker(), footage)
    assert min(overlap(r, box) for r, (_, box) in zip(results, footage[1:], strict=True)) > 0.65


def test_a_rotation_from_tf_moves_the_search_where_the_picture_shows_no_flow():
    def scene(x):
        paste(frame := np.full_like(SCENE.background, 90), SCENE.target, x, 90)
        return frame, Box(x, 90, 40, 48)

    tracker = walked([scene(20)] * 10)
    turn = Context(camera_motion=np.array([[1, 0, 200], [0, 1, 0], [0, 0, 1.0]]))
    assert overlap(tracker.update(scene(220)[0], context=turn), scene(220)[1]) > 0.8


def test_another_sensor_can_overrule_a_perfect_match():
    tracker, veto = walked(), Context(evidence=lambda box: -6.0)
    assert [tracker.update(WALK[-1][0], context=veto) for _ in range(4)][-1].state == "occluded"


def test_a_detectors_box_corrects_the_target_but_cannot_move_it_to_something_else():
    tracker, (frame, truth) = walked(), WALK[-1]
    wider, elsewhere = truth.grown(1.4, 1.0), Box(240, 150, 40, 48)
    for _ in range(10):
        result = tracker.update(with_twin(frame), context=Context(detections=(wider, elsewhere)))
    assert overlap(result, wider) > 0.9


def test_a_changed_option_keeps_what_was_learned():
    tracker = walked()
    after(tracker, SCENE.background, 5)
    assert tracker.reconfigure(report_above=0.45, learning_rate=0.03)
    assert not tracker.reconfigure(use_size=False)
    assert not any(result.box for result in after(tracker, SCENE.background, 5))
    assert overlap(after(tracker, WALK[-1][0], 5)[-1], WALK[-1][1]) > 0.7


@pytest.mark.parametrize("seen", [1, 2, 30])
def test_a_covered_lens_gets_no_box(seen):
    tracker = create_tracker()
    follow(tracker, WALK[:seen])
    assert not any(result.box for result in after(tracker, SCENE.background // 64, 40))


def test_a_camera_with_a_frame_every_two_seconds_is_followed():
    tracker = create_tracker()
    tracker.init(*WALK[0], stamp=0.0)
    results = [tracker.update(frame, 2.0 * i) for i, (frame, _) in enumerate(WALK[1:], 1)]
    assert min(overlap(r, box) for r, (_, box) in zip(results[3:], WALK[4:], strict=True)) > 0.7
