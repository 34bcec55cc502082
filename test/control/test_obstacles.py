import math

import numpy as np
import pytest

from boost_tracker.control.depth_reading import DepthReading
from boost_tracker.control.following import Follower
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pursuit import Sighting
from boost_tracker.control.scan_reading import ScanReading
from boost_tracker.sources.simulation import Mount, Pose2, Scene
from boost_tracker.sources.simulation.story import Story, Thing

NOBODY = Thing("person", 1.7, [(0, -9, 0)])
BEAMS = np.linspace(-math.pi, math.pi, 360)


def depth_of(*things, mount=Mount(), error=0.0, spoil=lambda depth: depth):  # noqa: B008
    scene = Scene(320, 240, 0, Story(NOBODY, 1, things), mount, 0.004)
    thought = mount._replace(pitch=mount.pitch + error).matrix
    return DepthReading(spoil(scene.view(0, colour=False).depth), scene.camera, thought)


def scan_with(*places, mount=Mount(z=0.0)):  # noqa: B008
    ranges = np.full(len(BEAMS), np.inf)
    for x, y in places:
        ranges[np.abs(BEAMS - math.atan2(y, x)).argmin()] = math.hypot(x, y)
    flat = mount.matrix @ np.linalg.inv(Mount(z=0.0).matrix)
    return ScanReading(ranges, BEAMS, flat)


def shown(*readings, bearing=0.0, distance=4.0, **options):
    """The follower and its command, a second after the last of these readings began to repeat."""
    follower = Follower(FollowerOptions(**options))
    follower.enable(True, 0.0)
    for tick in range(50):
        follower.see(Sighting("1", bearing, (1, 1), distance), tick / 50)
        follower.sense("sensor", readings[min(tick, len(readings) - 1)], Pose2(), 0.0, tick / 50)
        command = follower.command(tick / 50, Pose2())
    return follower, command


def box(x, y=0.0, side=0.5):
    return Thing("box", side, [(0, x + side / 2, y)])


@pytest.mark.parametrize("seed", range(12))
def test_the_floor_is_no_obstacle_on_any_mount_even_one_that_is_two_degrees_off(seed):
    rng = np.random.default_rng(seed)
    mount = Mount(0.1, 0, rng.uniform(0.15, 1.6), rng.uniform(-3.2, 3.2), rng.uniform(0, 0.9), 0.3)
    follower, command = shown(depth_of(mount=mount, error=rng.choice([-1, 1]) * math.radians(2)))
    assert not len(follower.obstacles.points) and command.forward == 0.5


@pytest.mark.parametrize("hole", [0.0, np.nan, np.inf, -np.inf])
def test_depth_in_metres_with_any_kind_of_hole_and_speckles_shows_only_the_box(hole):
    def spoil(depth):
        chance = np.random.default_rng(0).random(depth.shape)
        metres = np.where(chance > 0.99, (chance - 0.99) * 400, depth / 1000)
        return np.where(chance < 0.3, hole, metres).astype(np.float32)

    assert shown(depth_of(spoil=spoil))[1].forward == 0.5
    assert shown(depth_of(box(0.55), spoil=spoil))[0].state == "blocked"


def test_something_too_near_to_measure_is_still_there_but_a_far_background_is_no_obstacle():
    def within(near, far):
        return lambda depth: np.where((depth > near) & (depth < far), depth, 0).astype(np.uint16)

    crate = box(0.55, side=0.6)
    assert shown(depth_of(crate), depth_of(crate, spoil=within(700, 65000)))[0].state == "blocked"
    assert shown(depth_of(crate), depth_of(spoil=within(0, 6000)))[0].state == "following"


@pytest.mark.parametrize(
    ("place", "options", "blocked"),
    [
        ((0.5, 0.2), {}, True),
        ((0.5, 0.35), {}, False),
        ((0.5, 0.35), {"robot_width": 0.8}, True),
        ((0.9, 0.0), {}, False),
        ((0.9, 0.0), {"robot_length": 1.3}, True),
        ((0.9, 0.0), {"obstacle_gap": 0.7}, True),
        ((0.2, 0.1), {}, False),  # a part of the robot
        ((-0.5, 0.0), {}, False),
    ],
)
def test_only_what_is_in_the_corridor_blocks(place, options, blocked):
    follower, command = shown(scan_with(place), **options)
    assert (follower.state == "blocked") == (command.forward == 0) == blocked


def test_a_laser_may_be_upside_down_or_tilted_at_the_floor():
    upside_down = Mount(y=0.3, z=0.2, roll=math.pi)
    assert shown(scan_with((0.5, 0.3), mount=upside_down))[0].state == "blocked"
    assert not len(shown(scan_with((1, 0), mount=Mount(z=0.3, pitch=0.3)))[0].obstacles.points)


def test_it_passes_under_what_is_higher_than_it():
    def above(depth):
        depth[:40] = 1000  # from 0.85 m up
        return depth

    assert len(shown(depth_of(spoil=above))[0].obstacles.points)
    assert not len(shown(depth_of(spoil=above), robot_height=0.8)[0].obstacles.points)


def test_it_does_not_back_into_what_the_laser_sees():
    near = {"distance": 0.8, "max_reverse_speed": 0.3}
    assert shown(scan_with(), **near)[1].forward < -0.2
    follower, command = shown(scan_with((-0.5, 0)), **near)
    assert command.forward == 0 and follower.state == "blocked"


def test_a_long_robot_does_not_swing_its_end_into_something():
    beside = scan_with((0.5, 0.3))
    assert shown(beside, bearing=1.5, distance=1.5)[1].turn > 0.5
    assert shown(beside, bearing=1.5, distance=1.5, robot_length=1.2)[1].turn == 0
