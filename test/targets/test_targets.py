"""Several targets over one stream: catching up, the primary target, and forgetting."""

import numpy as np
import pytest
from scenes import Scene

from boost_tracker.imaging.frame import Frame
from boost_tracker.targets.targets import Moment, Targets
from boost_tracker.trackers.registry import TRACKERS

SCENE = Scene()
WALK = [(Frame(pixels), box) for pixels, box in SCENE.walk(30)]
EMPTY = Frame(SCENE.background)


def marked(*ids, **settings):
    targets = Targets(**settings)
    for id in ids:
        targets.mark(id, *WALK[0])
    return targets


def lose(targets):
    assert any(targets.update(EMPTY)["a"].box is None for _ in range(10))


@pytest.mark.parametrize("tracker", TRACKERS)
def test_neighbours_do_not_change_results(tracker):
    def run(sizes):
        targets = Targets(tracker)
        for size in sizes:
            targets.mark(str(size), WALK[0][0], WALK[0][1].grown(size))
        return [targets.update(Frame(frame.pixels))["1"] for frame, _ in WALK[1:10]]

    assert run([0.8, 1, 1.2, 1.4]) == run([1])


def test_a_late_target_is_silent_until_it_has_the_results_of_one_marked_on_time():
    targets = marked("on time")
    for frame, _ in WALK[1:11]:
        targets.update(frame)
    targets.mark("late", *WALK[0], later=[lambda f=frame: f for frame, _ in WALK[1:11]])
    results = [targets.update(frame) for frame, _ in WALK[11:]]
    assert ["late" in each for each in results] == [False] * 8 + [True] * 11
    assert all(each["late"] == each["on time"] for each in results[8:])


def test_catching_up_skips_bad_frames_and_those_of_another_aspect():
    targets = Targets()
    later = [lambda: None, lambda: Frame(np.zeros((9, 90), np.uint8)), lambda: WALK[1][0]]
    targets.mark("a", *WALK[0], later=later)
    assert targets.all["a"].box is None
    targets.catch_up(60)
    assert targets.all["a"].box.overlap(WALK[1][1]) > 0.8


def test_the_primary_is_the_first_marked_until_all_are_gone():
    targets = marked("a", "b")
    assert targets.primary.id == "a"
    del targets.all["a"]
    targets.mark("c", *WALK[0])
    assert targets.primary is None
    targets.mark("a", *WALK[0])
    assert targets.primary.id == "a"
    targets.mark("d", *WALK[0], alone=True)
    assert [*targets.all] == [targets.primary.id] == ["d"]


def test_a_bad_box_changes_nothing():
    targets = marked("a")
    with pytest.raises(ValueError, match="320x240"):
        targets.mark("b", WALK[0][0], (999, 0, 5, 5), alone=True)
    assert [*targets.all] == ["a"]


@pytest.mark.parametrize(
    ("lost", "now", "limit", "kept"),
    [
        (True, Moment(29, 29), 30, True),
        (True, Moment(31, 1), 30, False),  # a bag played fast
        (True, Moment(0, 31), 30, False),  # stamps of zero
        (True, Moment(1e6, 1e6), 0, True),
        (False, Moment(0.04, 600), 30, True),  # a paused bag
        (False, Moment(600, 0.04), 30, True),  # a corrected clock
        (False, Moment(600, 600), 30, False),  # a camera that was off
    ],
)
def test_a_target_is_forgotten_once_it_has_truly_been_unseen(lost, now, limit, kept):
    drops = []
    targets = marked("a", on_drop=drops.append)
    targets.forget_after = limit
    if lost:
        lose(targets)
    assert ("a" in targets.update(WALK[0][0], now)) == kept
    assert len(drops) == (not kept)


def test_a_new_tracker_learns_a_lost_target_and_not_the_place_where_it_was():
    targets = marked("a")
    lose(targets)
    targets.use("mean_shift", {})
    assert targets.update(EMPTY)["a"].box is None
    assert any(targets.update(WALK[0][0])["a"].box for _ in range(5))
