"""The decisions that the papers' trackers share."""

import pytest
from scenes import COVER_COLOURS, Scene, follow, overlap, paste, texture

from boost_tracker import create_tracker
from boost_tracker.trackers.common.context import Context
from boost_tracker.trackers.registry import options_class
from experiments.inputs import configured

NAMES = "adaptive_linear", "cascade", "haar_boosting", "ensemble", "mean_shift"
pytestmark = pytest.mark.parametrize("name", NAMES)

SCENE = Scene()
WALK = SCENE.walk(30)
FRAME, TRUTH = WALK[-1]


def walked(name, **options):
    tracker = create_tracker(name, **options)
    follow(tracker, WALK)
    return tracker


def covered(share):
    frame = FRAME.copy()
    left = TRUTH.x - 70 + round(share * TRUTH.w)
    paste(frame, texture(70, 80, COVER_COLOURS, seed=3), left, TRUTH.y - 15)
    return frame


def test_a_view_is_clear_until_an_occluder_reaches_the_target(name):
    tracker = create_tracker(name)
    assert all(result.clear for result in follow(tracker, WALK)[-10:])
    results = [tracker.update(covered(step / 20)) for step in range(21)]
    assert not any(result.box and result.clear for result in results[5:])
    last = [tracker.update(FRAME) for _ in range(60)][-1]
    assert last.clear and overlap(last, TRUTH) > 0.5


@pytest.mark.parametrize("shift", [(45, 0), (0, 55), (-55, -50), (110, -70)])
def test_a_lost_frame_comes_before_a_jump(name, shift):
    tracker = create_tracker(name)
    before = follow(tracker, WALK)[-1].box
    frame, truth = SCENE.at(TRUTH.x + shift[0], TRUTH.y + shift[1])
    results = [tracker.update(frame) for _ in range(60)]
    assert results[0].box is None or results[0].box.overlap(before) > 0.1
    assert overlap(results[-1], truth) > 0.5


def test_other_sensors_can_refuse_a_box(name):
    context = Context(evidence=lambda box: -50.0)
    assert walked(name).update(FRAME, context=context).box is None


def other_value(spec):
    if spec.choices:
        return next(choice for choice in spec.choices if choice != spec.default)
    if isinstance(spec.default, bool):
        return not spec.default
    if isinstance(spec.default, int):
        return spec.default + 1 if spec.default < spec.high else spec.low
    return spec.default * 0.9 if spec.default * 0.9 > spec.low else spec.default + 0.05


def test_live_options_changed_while_the_target_is_hidden_keep_what_was_learned(name):
    specs = options_class(name).specs()
    changes = {key: other_value(spec) for key, spec in specs.items() if spec.live}
    tracker = walked(name)
    assert [tracker.update(covered(1.4)) for _ in range(5)][-1].box is None
    assert tracker.reconfigure(**changes)
    assert not any(tracker.update(covered(1.4)).box for _ in range(20))
    assert overlap([tracker.update(FRAME) for _ in range(20)][-1], TRUTH) > 0.5


def test_a_live_option_acts_as_if_it_had_been_given_at_the_start(name):
    """But for those that also shape what is learned from the marked frame."""
    at_marking = {"margin", "balance_classes", "confidence_floor", "colour_weight", "wch_stride"}
    at_marking |= {"sigma", "memory", "search_factor", "shrinkage", "learning_rate"}
    footage = WALK[:10] + [(SCENE.background, None)] * 4 + WALK[20:26]
    usual = follow(create_tracker(name), footage)
    for key, spec in options_class(name).specs().items():
        if spec.live:
            change = {key: other_value(spec)}
            tracker = create_tracker(name)
            tracker.init(*footage[0])
            assert tracker.reconfigure(**change)
            results = [tracker.update(frame) for frame, _ in footage[1:]]
            if key not in at_marking:
                assert results == follow(create_tracker(name, **change), footage), key
            elif key not in ("memory", "learning_rate"):  # These act only after more frames.
                assert results != usual, key


def test_as_published_only_the_cascade_reports_loss(name):
    tracker = configured(name, name, "published").create()
    results = follow(tracker, WALK[:5] + [(SCENE.background, None)] * 10)
    assert (results[-1].box is None) == (name == "cascade")
