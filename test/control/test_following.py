import math

import numpy as np
import pytest

from boost_tracker.control.driving import STOP
from boost_tracker.control.following import STOP_REPEATS, Follower
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pursuit import Sighting
from boost_tracker.sources.simulation import Pose2

TICK = 0.02
FAR = Sighting("a", 0.3, (1.0, 2.0), 4.0)


class Rig:
    def __init__(self, **options):
        self.follower, self.now = Follower(FollowerOptions(**options)), 0.0
        self.follower.enable(True, 0.0)

    def run(self, ticks, sighting=None):
        commands = []
        for _ in range(ticks):
            self.now += TICK
            if sighting:
                self.follower.see(sighting, self.now)
            commands.append(self.follower.command(self.now))
        return commands


def chase(x, y, depth=True, retreat=0.0, **options):
    """Distances and commands while following a target that backs off along x, then waits."""
    rig, pose, distances, commands = Rig(**options), Pose2(), [], []
    for tick in range(1000):
        ahead, left = pose.sees(x + retreat * min(tick / 300, 1), y)
        distances.append(math.hypot(ahead, left))
        size = (1 / distances[-1],) * 2
        sighting = Sighting("a", math.atan2(left, ahead), size, distances[-1] if depth else None)
        commands += rig.run(1, sighting)
        pose = pose.driven(*commands[-1], TICK)
    return np.array(distances), np.array(commands), sighting.bearing


def test_it_starts_disabled_and_silent():
    follower = Follower(FollowerOptions())
    follower.see(FAR, 0.0)
    assert follower.command(0.0) is None


@pytest.mark.parametrize("y", [-3.0, 0.0, 3.0])
def test_it_faces_the_target_and_stops_at_its_distance_within_the_limits(y):
    distances, commands, bearing = chase(4.0, y)
    assert distances.min() >= 1.5 and distances[-1] < 1.56 and abs(bearing) < 0.01
    assert (np.abs(commands).max(axis=0) <= (0.5, 1.0)).all()
    changes = np.diff(commands, axis=0) / TICK
    assert (changes <= (0.8001, 3.0001)).all() and (changes >= (-2.5001, -3.0001)).all()


def test_a_fast_heavy_robot_brakes_in_time():
    limits = {"max_speed": 3.0, "max_acceleration": 0.5, "max_deceleration": 0.5}
    distances, _, _ = chase(12.0, 0.0, speed_gain=5.0, **limits)
    assert 1.45 < distances.min() < 1.56


def test_with_the_box_alone_it_keeps_the_distance_at_which_it_was_enabled():
    distances, _, _ = chase(2.5, 0.5, depth=False, retreat=2.0)
    assert distances[-1] == pytest.approx(distances[0], abs=0.1)


def test_a_box_cut_by_the_edge_is_not_taken_for_a_far_one():
    rig = Rig()
    rig.run(1, Sighting("a", 0.0, (1.0, 2.0)))
    assert rig.run(20, Sighting("a", 0.5, (0.3, 2.0)))[-1].forward == 0


def test_a_box_cut_on_two_sides_in_a_corner_only_turns_the_robot():
    rig = Rig()
    rig.run(1, Sighting("a", 0.0, (1.0, 2.0)))
    forward, turn = rig.run(20, Sighting("a", 0.5, (0.3, 0.5), cut=True))[-1]
    assert forward == 0 and turn > 0


@pytest.mark.parametrize(("away", "limit", "resumes"), [(29, 30, 1), (31, 30, 0), (9999, 0, 1)])
def test_it_does_not_set_off_again_after_a_long_wait(away, limit, resumes):
    rig = Rig(give_up_after=limit)
    assert rig.run(50, FAR)[-1].forward > 0.4
    rig.now += away
    assert (rig.run(20, FAR)[-1] is not None) == rig.follower.lock.enabled == resumes


def test_give_up_after_also_runs_when_the_target_is_hidden_from_the_start():
    rig = Rig()
    rig.now += 40
    assert rig.run(20, FAR) == [None] * 20 and rig.follower.state == "disabled"


def test_enabled_while_its_target_is_hidden_it_takes_no_other():
    rig = Rig()
    rig.follower.enable(False, 0.0)
    rig.run(5, FAR)
    rig.follower.miss(rig.now)
    rig.follower.enable(True, rig.now)
    assert rig.run(20, FAR._replace(id="b")) == [None] * 20 and rig.follower.state == "disabled"


def test_after_a_long_loss_it_moves_off_only_for_a_sure_and_steady_sighting():
    rig = Rig()
    assert rig.run(50, FAR._replace(score=0.55))[-1].forward > 0.4
    rig.run(250)
    for _ in range(5):
        assert not any(rig.run(10, FAR) + rig.run(30, FAR._replace(score=0.55)))
    assert rig.run(20, FAR)[-1].forward > 0


def test_it_backs_away_only_when_allowed():
    assert chase(0.8, 0.0)[0][-1] == 0.8
    assert chase(0.8, 0.0, max_reverse_speed=0.2)[0][-1] > 1.44


def test_depth_at_half_the_frame_rate_does_not_slow_it():
    rig = Rig()
    for _ in range(30):
        commands = rig.run(1, FAR) + rig.run(2, FAR._replace(distance=None))
    assert [command.forward for command in commands] == [0.5] * 3


def test_it_only_turns_while_the_range_is_withheld():
    rig = Rig()
    rig.run(50, FAR)
    forward, turn = rig.run(50, FAR._replace(distance=None, size=(0.5, 1.0)))[-1]
    assert forward == 0 and turn > 0


@pytest.mark.parametrize(
    ("event", "resumes"),
    [
        (lambda rig: rig.follower.miss(rig.now), True),
        (lambda rig: setattr(rig, "now", rig.now + 0.2), True),
        (lambda rig: rig.follower.see(FAR._replace(distance=math.nan), rig.now), True),
        (lambda rig: rig.follower.see(FAR._replace(id="b"), rig.now), False),
        (lambda rig: rig.follower.enable(False, rig.now), False),
    ],
    ids=["lost", "stale", "nonsense", "replaced", "disabled"],
)
def test_it_stops_at_once_and_then_goes_silent(event, resumes):
    rig = Rig()
    assert rig.run(50, FAR)[-1].forward > 0.4
    event(rig)
    assert rig.run(STOP_REPEATS + 9) == [STOP] * STOP_REPEATS + [None] * 9
    [command] = rig.run(1, FAR)
    assert 0 < command.forward < 0.02 if resumes else command is None
