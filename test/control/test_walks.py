"""The follower in closed loop, with the parameters of config/person.yaml."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from trials import RealTracker, Robot, TrueTracker, drive
from walks import SCENES, failures, person

from boost_tracker.sources.simulation import Mount
from boost_tracker.sources.simulation.story import Story, Thing

AWAY = Story(person((2.2, 0), (9, 0)), 8.0)


def failing(name, seeds, **how):
    results = {seed: failures(SCENES[name](seed, **how)[1]) for seed in seeds}
    return {seed: failed for seed, failed in results.items() if failed}


def vanishing(start, end=math.inf):
    """A tracker that loses the target for this while."""

    class Tracker(TrueTracker):
        def track(self, view, seconds, *poses):
            return None if start <= seconds < end else super().track(view, seconds, *poses)

    return Tracker


@pytest.mark.parametrize("name", SCENES)
def test_each_scene_holds_in_twenty_variations(name):
    assert not failing(name, range(20))


@pytest.mark.parametrize("name", SCENES)
def test_each_scene_holds_with_the_real_tracker_and_filter(name):
    assert not failing(name, [1], tracker=RealTracker)


@pytest.mark.parametrize("name", ["crate", "corner", "in_the_way"])
@pytest.mark.parametrize("sensors", [["scan"], ["scan", "depth"]])
def test_a_laser_serves_as_depth_does(name, sensors):
    assert not failing(name, range(2), sensors=sensors)


def test_it_rounds_a_corner_after_a_slow_walker_at_the_default_limits():
    walls = [((-1, 0.7), (3.3, 0.7)), ((3.3, 0.7), (3.3, 9))]
    story = Story(person((2, 0), (4, 0), (4, 3.5), speed=0.3), 25.0, walls=walls)
    run = drive(story, Robot(), max_speed=0.5, max_acceleration=0.8, max_turn_rate=1.0)
    assert run.clearance > 0.2 and run.distances[-1] < 1.7 and run.poses[-1, 1] > 1.5


@pytest.mark.parametrize(
    ("side", "camera", "y"),
    [(0.25, 1.2, 0.1), (0.25, 1.2, -0.25), (0.35, 1.0, 0.1), (0.2, 0.9, -0.25)],
)
def test_a_low_box_that_has_left_the_view_still_stops_it(side, camera, y):
    story = replace(AWAY, duration=10.0, others=[Thing("box", side, [(0, 4.5, y)])])
    run = drive(story, Robot(Mount(z=camera)))
    assert run.clearance > 0.3 and run.poses[-1, 0] > 2


@pytest.mark.parametrize("spoil", [lambda image: None, np.zeros_like], ids=["silent", "covered"])
def test_depth_that_fails_stops_it_until_it_is_back(spoil):
    run = drive(AWAY, Robot(), depth=lambda at, image: spoil(image) if 2 < at < 3 else image)
    out = run.between(2.46, 3)
    assert run.commands[run.between(2, 2.3), 0].min() > 1 and not run.commands[out].any()
    assert set(run.states[out]) == {"blocked"} and run.distances[-1] < 2


@pytest.mark.parametrize("how", [{"search_time": 0}, {"search_distance": 0}, {"sensors": []}])
def test_with_a_limit_of_zero_or_no_sensor_it_stops_on_loss(how):
    run = drive(AWAY, Robot(), tracker=vanishing(3, 4), **how)
    assert run.commands[run.between(2.9, 3), 0].min() > 1
    assert not run.commands[run.between(3.1, 4)].any() and run.distances[-1] < 2


def test_it_goes_to_where_they_were_last_seen_and_waits():
    story = Story(person((4, 0), (30, 0), speed=2.0), 8.0)
    run = drive(story, Robot(), tracker=vanishing(1))
    assert run.poses[-1, 0] == pytest.approx(story.target.at(1)[0], abs=0.3)
    assert "searching" in run.states and run.states[-1] == "waiting"


@pytest.mark.parametrize(
    ("limit", "metres"), [({"search_distance": 1}, 1), ({"search_time": 1}, 1.8)]
)
def test_the_search_keeps_to_its_limits(limit, metres):
    run = drive(Story(person((5, 0), (30, 0)), 6.0), Robot(), tracker=vanishing(1), **limit)
    driven = run.poses[-1, 0] - run.poses[run.between(1.06), 0][0]
    assert 0.8 < driven < metres + 0.1 and run.states[-1] == "waiting"


@pytest.mark.parametrize("lost_at", [2.85, 5.0], ids=["as they stop", "later"])
def test_it_keeps_its_distance_from_someone_who_is_lost_but_still_there(lost_at):
    target = Thing("person", 1.7, [(0.5, 2.2, 0), (2.85, 5, 0), (8, 5, 0), (10, 5, 2.4)])
    run = drive(Story(target, 12.0), Robot(), tracker=vanishing(lost_at))
    assert run.distances[run.between(0, 8)].min() > 1.0 and run.poses[-1, 0] > 4.5


@pytest.mark.parametrize("seed", range(5))
def test_it_keeps_its_distance_from_someone_who_stops_just_round_the_corner(seed):
    walls = [((-1, 0.7), (5.3, 0.7)), ((5.3, 0.7), (5.3, 9))]
    story = Story(person((2.2, 0), (6, 0), (6, 1)), 8.0, walls=walls)
    run = drive(story, Robot.varied(np.random.default_rng(seed)), seed)
    assert run.distances.min() > 1.2 and run.states[-1] == "following"


def test_it_goes_round_a_second_corner_that_it_did_not_see_them_turn():
    inner = [(-1, 0.7), (5.3, 0.7), (5.3, 3.7), (12, 3.7)]
    outer = [(-1, -0.7), (6.7, -0.7), (6.7, 2.3), (12, 2.3)]
    walls = [*pairwise(inner), *pairwise(outer)]
    run = drive(Story(person((2.2, 0), (6, 0), (6, 3), (11, 3)), 15.0, walls=walls), Robot())
    assert run.clearance > 0.2 and run.distances[-1] < 1.8


def test_it_does_not_search_where_its_sensor_does_not_look():
    story = Story(person((1, 3), (-3, 3)), 6.0)
    run = drive(story, Robot(Mount(yaw=math.radians(80))), tracker=vanishing(0.3))
    assert math.hypot(*run.poses[-1, :2]) < 0.05


def test_with_no_speed_it_only_faces_the_target():
    run = drive(Story(person((2, 0), (2, 3), speed=0.6), 7.0), Robot(), max_speed=0)
    assert run.poses[-1] == pytest.approx((0, 0, math.atan2(3, 2)), abs=0.03)


@pytest.mark.parametrize("mount", [{"z": 1.0, "pitch": 0.0}, {"z": 1.4, "pitch": 0.3}])
def test_feet_that_a_high_camera_has_glimpsed_do_not_block_it_for_good(mount, monkeypatch):
    varied = Robot.varied
    monkeypatch.setattr(Robot, "varied", lambda rng: varied(rng, **mount))
    assert not failing("cutting_in", [21, 24, 26])


def test_it_does_not_retrace_a_wander_round_it():
    circle = [(1.4 * math.cos(turn), 1.4 * math.sin(turn)) for turn in np.arange(0, 3.2, 0.2)]
    run = drive(Story(person(*circle, (-5, 0), speed=0.6), 15.0), Robot())
    assert run.poses[:, 0].max() < 0.1 and run.distances[-1] < 1.7
