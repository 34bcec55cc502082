"""Several targets over one stream: catching up, the primary target, time, and handing over."""

from dataclasses import dataclass

import numpy as np
import pytest
from scenes import Scene

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.options import TrackerOptions, option
from boost_tracker.targets.events import Event
from boost_tracker.targets.options import TargetOptions
from boost_tracker.targets.targets import Moment, Targets
from boost_tracker.trackers import registry
from boost_tracker.trackers.base import Result, Tracker

SCENE = Scene()
WALK = [(Frame(pixels), box) for pixels, box in SCENE.walk(30)]
VIEW, BOX = WALK[0]
EMPTY = Frame(SCENE.background)
ELSEWHERE = Box(220, 150, 40, 48)


@dataclass(frozen=True)
class ScriptedOptions(TrackerOptions):
    threshold: float = option(0.5, "", 0, 1, live=True)


class Scripted(Tracker):
    """Gives the result that a test sets, and records what it is given."""

    def _start(self, frame, box):
        self.learned, self.result, self.given = frame, Result(box, 0.9), []

    def _step(self, frame):
        self.given.append((self._clock.interval, self._context))
        return self.result

    def _confidence(self):
        return None


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(registry, "options_class", lambda name: ScriptedOptions)
    monkeypatch.setattr(registry, "create_tracker", lambda _, **o: Scripted(ScriptedOptions(**o)))


def marked(*ids, **settings):
    """The targets, and the list that their events go to."""
    events = []
    targets = Targets(settings=TargetOptions(**settings), on_event=events.append)
    for id in ids:
        targets.mark(id, VIEW, BOX)
    return targets, events


def at(step, stamp=0.0, clock=0.0):
    return Moment(stamp + step / 30, clock + step / 30)


@pytest.mark.parametrize("tracker", registry.TRACKERS)
def test_neighbours_do_not_change_results(tracker, data):
    def run(sizes):
        targets = Targets(
            tracker, {"models": str(data / "peer_models")} if "net" in tracker else {}
        )
        for size in sizes:
            targets.mark(str(size), VIEW, BOX.grown(size))
        return [targets.update(Frame(frame.pixels))["1"] for frame, _ in WALK[1:10]]

    assert run([0.8, 1, 1.2, 1.4]) == run([1])


def test_a_late_target_is_silent_until_it_has_the_results_of_one_marked_on_time():
    targets, events = marked("on time")
    stream = [(frame, at(2 * step)) for step, (frame, _) in enumerate(WALK)]
    for frame, now in stream[1:11]:
        targets.update(frame, now)
    targets.mark("late", VIEW, BOX, later=[(now, lambda f=f: f) for f, now in stream[1:11]])
    results = [targets.update(frame, now) for frame, now in stream[11:]]
    assert ["late" in each for each in results] == [False] * 8 + [True] * 11
    assert all(each["late"] == each["on time"] for each in results[8:]) and not events


def test_catching_up_skips_bad_frames_and_those_of_another_aspect():
    targets = Targets()
    later = [lambda: None, lambda: Frame(np.zeros((9, 90), np.uint8)), lambda: WALK[1][0]]
    targets.mark("a", VIEW, BOX, later=[(at(1), each) for each in later])
    assert not targets.report()
    targets.catch_up(60)
    assert targets.report()["a"].box.overlap(WALK[1][1]) > 0.8


def test_the_primary_is_the_first_marked_until_all_are_gone(scripted):
    targets, events = marked("a", "b")
    assert targets.primary.id == "a"
    targets.drop("a")
    targets.mark("c", VIEW, BOX)
    assert targets.primary is None and targets.state == "none"
    targets.mark("a", VIEW, BOX)
    assert targets.primary.id == "a"
    targets.mark("d", VIEW, BOX, alone=True)
    assert [*targets.all] == [targets.primary.id] == ["d"]
    assert events == [Event(id, "dropped", "replaced by 'd'") for id in "bca"]


def test_a_bad_request_changes_nothing(scripted):
    targets, events = marked("a")
    with pytest.raises(ValueError, match="320x240"):
        targets.mark("b", VIEW, (999, 0, 5, 5), alone=True)
    with pytest.raises(ValueError, match=r"no target 'b'; there are \['a'\]"):
        targets.drop("b")
    assert [*targets.all] == ["a"] and not events


def test_each_change_of_state_is_one_event(scripted):
    targets, events = marked("a")
    hidden, lost, seen = Result(None, 0.3, occluded=True), Result(None, 0), Result(BOX, 0.9)
    states = []
    for result in seen, hidden, hidden, seen, hidden, lost, lost, seen:
        targets.all["a"].tracker.result = result
        targets.update(VIEW)
        states.append(targets.state == result.state)
    assert all(states)
    assert [each.kind for each in events] == ["occluded", "found", "occluded", "lost", "found"]


@pytest.mark.parametrize(
    ("moment", "frames"),
    [
        (at, 30),
        (lambda step: Moment(step / 10, step / 1000), 10),  # a bag played fast
        (lambda step: Moment(0, step / 10), 10),  # stamps of zero
        (lambda step: Moment(), 30),  # no times at all
        (lambda step: at(step, stamp=3600 * (step > 5)), 30),  # a clock set forward
        (lambda step: at(step, stamp=-3600 * (step > 5)), 30),  # and back
        (lambda step: at(step, clock=600 * (step > 5)), 30),  # a paused bag
        (lambda step: at(step, *[600 * (step > 5)] * 2), 30),  # a camera that was off
    ],
)
def test_only_time_in_which_frames_came_counts_toward_forgetting(scripted, moment, frames):
    targets, events = marked("a", forget_after=1.01)
    targets.all["a"].tracker.result = Result(None, 0)
    kept = ["a" in targets.update(EMPTY, moment(step)) for step in range(1, frames + 2)]
    assert kept == [True] * frames + [False]
    assert events[-1] == Event("a", "dropped", "not seen for 1.01 s (forget_after)")


def test_a_slow_camera_is_not_taken_for_one_that_pauses(scripted):
    targets, _ = marked("a", forget_after=30)
    boxes = [targets.update(VIEW, Moment(5 * n, 5 * n))["a"].box for n in range(1, 9)]
    assert boxes[1:] == [BOX] * 7
    targets.all["a"].tracker.result = Result(None, 0)
    assert sum("a" in targets.update(VIEW, Moment(5 * n, 5 * n)) for n in range(9, 30)) == 6


@pytest.mark.parametrize("step", [{"stamp": 3600}, {"clock": 3600}])
def test_a_clock_that_is_set_or_a_paused_bag_does_not_reach_the_tracker(scripted, step):
    targets, events = marked("a")
    for now in at(1), at(2), at(3, **step), at(4, **step):
        assert targets.update(VIEW, now)["a"].box == BOX
    intervals = [interval for interval, _ in targets.all["a"].tracker.given]
    assert intervals == pytest.approx([1 / 30] * 4) and not events


def test_a_slow_simulation_is_given_longer_before_it_counts_as_silent(scripted):
    targets, events = marked("a")
    assert targets.clock.longest_wait == 2
    for step in range(1, 5):
        targets.update(VIEW, Moment(step / 30, 3 * step))
    assert targets.clock.longest_wait == 12 and not events


def test_after_a_real_pause_the_target_is_lost_and_then_found():
    targets, events = marked("a")
    targets.update(VIEW, at(1))
    boxes = [targets.update(VIEW, at(step, 3600, 3600))["a"].box for step in range(2, 32)]
    assert boxes[0] is None and boxes[-1].overlap(BOX) > 0.7
    assert events[0] == Event("a", "lost", "the camera paused") and events[-1].kind == "found"


def test_a_live_option_keeps_what_was_learned(scripted):
    targets, _ = marked("a")
    before = targets.all["a"].tracker
    targets.use("fusion", {"threshold": 0.9})
    targets.update(EMPTY)
    assert targets.all["a"].tracker is before and before.options.threshold == 0.9


@pytest.mark.parametrize("change", [("cascade", {}), ("fusion", {"seed": 1, "threshold": 0.9})])
def test_a_new_model_learns_only_from_a_clear_view(scripted, change):
    targets, _ = marked("a")
    target, old = targets.all["a"], targets.all["a"].tracker
    targets.use(*change)
    assert old.options.threshold == change[1].get("threshold", 0.5)
    for old.result in Result(BOX, 0.9, clear=False), Result(None, 0.2, occluded=True):
        assert targets.update(EMPTY)["a"] == old.result and target.tracker is old
    old.result = Result(ELSEWHERE, 0.9)
    for _ in range(32):
        assert targets.update(VIEW)["a"].box == ELSEWHERE
    assert target.tracker.learned is VIEW and target.tracker.options == ScriptedOptions(**change[1])
    assert targets.update(VIEW)["a"].box == ELSEWHERE and not target.hand_over


@pytest.mark.parametrize("then", [Result(ELSEWHERE, 0.9), Result(None, 0.2, occluded=True)])
def test_a_view_that_only_seemed_clear_is_not_the_one_that_is_kept(scripted, then):
    targets, _ = marked("a")
    target, old = targets.all["a"], targets.all["a"].tracker
    targets.use("cascade", {})
    for old.result in [Result(BOX, 0.9)] * 20 + [then]:
        targets.update(VIEW if old.result is then else EMPTY)
    old.result = Result(ELSEWHERE, 0.9)
    for _ in range(33):
        targets.update(VIEW)
    assert target.tracker is not old and target.tracker.learned is VIEW


def test_a_change_that_is_taken_back_keeps_the_tracker(scripted):
    targets, _ = marked("a")
    before = targets.all["a"].tracker
    targets.use("cascade", {})
    targets.update(VIEW)
    targets.use("fusion", {})
    for _ in range(40):
        targets.update(VIEW)
    assert targets.all["a"].tracker is before


def test_a_target_that_is_lost_at_a_change_of_tracker_is_found_and_then_handed_over():
    targets, _ = marked("a")
    assert any(targets.update(EMPTY)["a"].box is None for _ in range(10))
    targets.use("mean_shift", {})
    assert targets.update(EMPTY)["a"].box is None
    boxes = [targets.update(VIEW)["a"].box for _ in range(70)]
    assert boxes[-1].overlap(BOX) > 0.6 and targets.all["a"].tracker_name == "mean_shift"


@pytest.mark.parametrize("how", ["at once", "late", "after a drop", "within a frame"])
@pytest.mark.parametrize(("box", "jump"), [(ELSEWHERE, True), (BOX.grown(1.1), False)])
def test_an_id_moves_to_another_object_only_after_a_frame_without_it(scripted, how, box, jump):
    targets, _ = marked("a")
    targets.update(VIEW)
    if how == "after a drop":
        targets.drop("a")
    if how == "within a frame":
        targets.track(VIEW)
    targets.mark("a", VIEW, box, later=[(at(1), lambda: VIEW)] * (how == "late"))
    first = targets.report() if how == "within a frame" else targets.update(VIEW)
    assert ("a" not in first) == (targets.all["a"].box is None) == jump
    assert targets.update(VIEW)["a"].box == pytest.approx(box)


def test_every_tracker_gets_a_detectors_boxes_once_with_their_age(scripted):
    targets, _ = marked("a", "b")
    targets.detect([ELSEWHERE, BOX], 10.0)
    for stamp in 10.25, 10.5:
        targets.update(VIEW, Moment(stamp, stamp))
    for target in targets.all.values():
        (_, first), (_, second) = target.tracker.given
        assert (first.detections, first.detections_age) == ((ELSEWHERE, BOX), 0.25)
        assert not second.detections
