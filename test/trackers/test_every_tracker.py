"""What holds for every tracker in the registry, with its default settings."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core import event
from scenes import COVER_COLOURS, Scene, follow, overlap, paste, texture, worst_overlap

from boost_tracker import Box, create_tracker
from boost_tracker.trackers.registry import TRACKERS, options_class

pytestmark = [pytest.mark.parametrize("name", TRACKERS), pytest.mark.filterwarnings("error")]

FIND_AGAIN = ("cascade", "fusion", "fusion_net")
TWO_SECONDS, A_FEW_FRAMES = 60, 5
SCENE = Scene()
WALK = SCENE.walk(20)


def walked(name):
    """A tracker that has followed WALK to its end."""
    tracker = create_tracker(name)
    assert worst_overlap(tracker, WALK) > 0.5
    return tracker


def assert_lost(tracker, frames):
    boxes = [tracker.update(frame).box for frame in frames]
    assert boxes[A_FEW_FRAMES:] == [None] * (len(boxes) - A_FEW_FRAMES)


def assert_return_is_handled(name, tracker, frame, truth):
    """Some trackers must find the target again; the rest may stay lost, but may not guess."""
    last = [tracker.update(frame) for _ in range(15)][-1]
    if name in FIND_AGAIN or last.box is not None:
        assert overlap(last, truth) > 0.5


def assert_well_formed(tracker, result, frame):
    height, width = frame.shape[:2]
    assert 0 <= result.score <= 1
    if result.box is not None:
        x, y, w, h = result.box
        assert 0 <= x < x + w <= width + 1e-6
        assert 0 <= y < y + h <= height + 1e-6
    confidence = tracker.confidence_map()
    assert (confidence.shape, confidence.dtype) == ((height, width), np.uint8)


def test_follows_a_moving_target(name):
    assert worst_overlap(create_tracker(name), SCENE.walk(40, (40, 40), (5, 3))) > 0.6


def test_a_still_target_keeps_its_box(name):
    assert worst_overlap(create_tracker(name), [WALK[0]] * 150) > 0.7


def test_a_target_that_leaves_the_picture_is_lost(name):
    tracker = create_tracker(name)
    follow(tracker, SCENE.walk(31, (200, 80), (4, 0)))
    assert_lost(tracker, [SCENE.background] * TWO_SECONDS)
    assert_return_is_handled(name, tracker, *SCENE.at(30, 150))


def test_a_covered_target_is_lost_and_the_cover_is_not_learned(name):
    tracker = walked(name)
    cover = texture(70, 80, COVER_COLOURS, seed=3)
    frame, truth = WALK[-1]
    covered, uncovered = frame.copy(), frame.copy()
    paste(covered, cover, truth.x - 15, truth.y - 15)
    paste(uncovered, cover, truth.x + 45, truth.y - 15)
    assert_lost(tracker, [covered] * TWO_SECONDS)
    assert_return_is_handled(name, tracker, uncovered, truth)


def test_a_cover_that_slides_over_the_target_does_not_carry_the_box_off(name):
    tracker = walked(name)
    cover = texture(70, 80, COVER_COLOURS, seed=3)
    frame, truth = WALK[-1]
    for x in range(truth.x - 75, truth.x + 100, 3):
        covered = frame.copy()
        paste(covered, cover, x, truth.y - 15)
        result = tracker.update(covered)
        assert result.box is None or overlap(result, truth) > 0
    assert_return_is_handled(name, tracker, covered, truth)


def test_a_covered_lens_is_a_loss_and_the_box_does_not_grow(name):
    tracker = walked(name)
    frame, truth = WALK[-1]
    boxes = [tracker.update(np.zeros_like(frame)).box for _ in range(100)]
    assert boxes[A_FEW_FRAMES:] == [None] * (100 - A_FEW_FRAMES)
    assert all(box is None or box.area < 1.3 * truth.area for box in boxes)
    assert_return_is_handled(name, tracker, frame, truth)


def test_the_score_falls_when_the_target_goes(name):
    tracker = walked(name)
    present = tracker.update(WALK[-1][0]).score
    absent = [tracker.update(SCENE.background).score for _ in range(A_FEW_FRAMES)][-1]
    assert absent < present - 0.2


@pytest.mark.parametrize(
    ("target", "step", "least"),
    [((500, 10), (2, 1), 0.5), ((10, 300), (1, 2), 0.5), ((4, 4), (0.5, 0.25), 0.3)],
)
def test_boxes_of_extreme_shape_are_tracked(name, target, step, least):
    footage = Scene(target, size=(640, 480)).walk(20, (50, 80), step)
    assert worst_overlap(create_tracker(name), footage) > least


def test_a_box_that_is_the_whole_frame_is_tracked(name):
    footage = [(frame, Box(0, 0, 320, 240)) for frame, _ in WALK]
    assert worst_overlap(create_tracker(name), footage) > 0.6


@pytest.mark.parametrize(
    "box",
    [
        (319.5, 100, 40, 40),
        (-39.5, 100, 40, 40),
        (400, 100, 40, 40),
        (100, 80, 0, 0),
        (100, 80, -40, 48),
        (100, math.nan, 40, 48),
        (100, 80, math.inf, 48),
    ],
)
def test_a_box_that_marks_nothing_is_refused_by_name(name, box):
    with pytest.raises(ValueError, match=rf"box \({box[0]}, {box[1]}, .*320x240"):
        create_tracker(name).init(WALK[0][0], box)


def test_a_refused_box_or_frame_leaves_the_target_as_it_was(name):
    tracker, untouched = walked(name), walked(name)
    frame = WALK[-1][0]
    with pytest.raises(ValueError, match="empty"):
        tracker.init(frame, (0, 0, 0, 0))
    with pytest.raises(ValueError, match="uint8"):
        tracker.update(frame.astype(np.float32))
    with pytest.raises(ValueError, match="aspect"):
        tracker.update(frame[:100])
    assert tracker.update(frame) == untouched.update(frame)


def test_a_box_partly_outside_the_frame_is_clipped_and_tracked(name):
    footage = SCENE.walk(20, (-10, 80), (0, 2))
    tracker = create_tracker(name)
    assert tracker.init(*footage[0]) == (0, 80, 30, 48)
    for frame, truth in footage[1:]:
        assert overlap(tracker.update(frame), truth.clipped(320, 240)) > 0.5


def read_only(frame):
    return np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape)


def strided(frame):
    return np.repeat(frame, 2, axis=1)[:, ::2]


def grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


@pytest.mark.parametrize("form", [read_only, strided, np.asfortranarray, grey])
def test_any_array_and_a_fractional_box_are_tracked_with_no_new_compilation(name, form):
    footage = [
        (form(frame), box._replace(x=box.x + 0.5, y=box.y + 0.25))
        for frame, box in SCENE.walk(20, (10, 20))
    ]
    tracker = create_tracker(name)
    with event.install_recorder("numba:compile") as compilations:
        assert worst_overlap(tracker, footage) > 0.5
        tracker.confidence_map()
    assert not compilations.buffer


@pytest.mark.parametrize("levels", [(0, 1), (128, 129), (255, 256), (0, 256)])
def test_flat_colour_or_pure_noise_gives_well_formed_results(name, levels):
    frames = np.random.default_rng(0).integers(*levels, (20, 120, 160, 3), np.uint8)
    tracker = create_tracker(name)
    tracker.init(frames[0], (50, 40, 30, 30))
    for frame in frames[1:]:
        assert_well_formed(tracker, tracker.update(frame), frame)


def test_a_second_init_gives_the_results_of_a_new_tracker(name):
    used = create_tracker(name)
    follow(used, Scene((60, 30)).walk(10) + [(SCENE.background, None)] * 10)
    assert follow(used, WALK) == follow(create_tracker(name), WALK)


def test_the_same_seed_gives_the_same_results_beside_another_tracker(name):
    alone = follow(create_tracker(name, seed=7), WALK)
    tracker, other = create_tracker(name, seed=7), create_tracker(name, seed=8)
    tracker.init(*WALK[0])
    other.init(WALK[0][0], (200, 20, 50, 50))
    for (frame, _), expected in zip(WALK[1:], alone, strict=True):
        other.update(frame)
        assert tracker.update(frame) == expected


def test_a_camera_may_reuse_its_buffer(name):
    tracker, buffer = create_tracker(name), WALK[0][0].copy()
    tracker.init(buffer, WALK[0][1])
    for (frame, _), expected in zip(WALK[1:], follow(create_tracker(name), WALK), strict=True):
        buffer[:] = frame
        assert tracker.update(buffer) == expected
        assert np.array_equal(buffer, frame)


def test_update_before_init_says_so(name):
    with pytest.raises(ValueError, match="before init"):
        create_tracker(name).update(WALK[0][0])


def test_the_confidence_map_is_brightest_on_the_target(name):
    confidence = walked(name).confidence_map()
    x, y, w, h = WALK[-1][1]
    on_target = np.zeros(confidence.shape, bool)
    on_target[y : y + h, x : x + w] = True
    near = cv2.dilate(on_target.astype(np.uint8), np.ones((41, 41), np.uint8)) > 0
    assert confidence[on_target].max() == confidence.max() > 100
    assert confidence[on_target].mean() > 1.5 * confidence[near & ~on_target].mean()


def test_asking_for_the_confidence_map_changes_no_result(name):
    tracker = create_tracker(name)
    tracker.init(*WALK[0])
    for (frame, _), expected in zip(WALK[1:], follow(create_tracker(name), WALK), strict=True):
        assert tracker.confidence_map().shape == frame.shape[:2]
        assert tracker.update(frame) == expected


@pytest.mark.parametrize("zoom", [0.5, 3])
def test_tracking_goes_on_when_the_resolution_changes(name, zoom):
    tracker = create_tracker(name)
    follow(tracker, WALK[:10])
    for frame, truth in WALK[10:]:
        resized = cv2.resize(frame, None, fx=zoom, fy=zoom)
        result = tracker.update(resized)
        assert overlap(result, truth.scaled(zoom)) > 0.5
        assert_well_formed(tracker, result, resized)


def allowed_values(spec):
    if spec.choices:
        return st.sampled_from(spec.choices)
    if isinstance(spec.default, str):  # A path: only the default leads anywhere.
        return st.just(spec.default)
    if isinstance(spec.default, bool):
        return st.booleans()
    numbers = st.integers if isinstance(spec.default, int) else st.floats
    return st.sampled_from([spec.low, spec.high]) | numbers(spec.low, spec.high)


@st.composite
def boxes_inside(draw, width, height):
    """Any box with at least one pixel in the frame; it may reach far outside."""
    x, y = draw(st.floats(-width, width - 1)), draw(st.floats(-height, height - 1))
    right = draw(st.floats(max(x, 0) + 1, 2 * width))
    bottom = draw(st.floats(max(y, 0) + 1, 2 * height))
    return x, y, right - x, bottom - y


@pytest.mark.parametrize("vary_options", [False, True])
@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_any_box_on_any_frame_gives_well_formed_results(name, vary_options, data):
    specs = options_class(name).specs() if vary_options else {}
    options = data.draw(st.fixed_dictionaries({k: allowed_values(s) for k, s in specs.items()}))
    width, height = data.draw(st.sampled_from([(320, 240), (33, 240), (320, 2), (1, 1)]))
    frames = [frame[:height, :width] for frame, _ in WALK[:4]]
    tracker = create_tracker(name, **options)
    tracker.init(frames[0], data.draw(boxes_inside(width, height)))
    for frame in [*frames, 0 * frames[0], 255 - frames[0], frames[0][::-1], frames[0]]:
        assert_well_formed(tracker, tracker.update(frame), frame)
