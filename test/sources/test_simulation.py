import math
from dataclasses import replace

import numpy as np
import pytest

from boost_tracker.sources.simulation import RATE, Mount, Pose2, Scene, footage
from boost_tracker.sources.simulation.story import Story, Thing, walk


def test_the_same_seed_gives_the_same_view():
    a, b, other = (Scene(160, 120, seed).view(3.0).pixels for seed in (0, 0, 1))
    assert (a == b).all() and (a != other).any()


@pytest.mark.parametrize("pose", [Pose2(), Pose2(0.5, -0.4, 0.5), Pose2(4.0, 0.3, math.pi)])
def test_box_depth_and_calibration_agree_on_where_the_target_stands(pose):
    scene = Scene(320, 240)
    view = scene.view(0.0, pose)
    u, v = view.box.centre
    x, _, z = scene.camera.point(u, v, view.depth[int(v), int(u)] / 1000, (320, 240))
    assert (z, -x) == pytest.approx(pose.sees(2.0, 0.0), abs=0.01)
    assert view.distance == pytest.approx(math.hypot(x, z), abs=0.01)


def test_the_light_changes_and_the_target_hides_for_two_seconds_and_returns():
    views = list(footage(14 * RATE, 80, 60))
    hidden = np.flatnonzero([view.box is None for view in views])
    assert 1.7 * RATE < len(hidden) == np.ptp(hidden) + 1 and views[-1].box
    assert views[7 * RATE].pixels.mean() < 0.75 * views[0].pixels.mean()


def test_a_camera_that_looks_away_or_leaves_the_hall_sees_no_target():
    scene = Scene(80, 60)
    assert scene.view(0.0, Pose2(yaw=2.0)).box is scene.view(0.0, Pose2(x=500.0)).box is None


WALKER = Story(Thing("person", 1.7, walk([(3.0, 0.2), (9.0, 0.2)])), 5.0)


@pytest.mark.parametrize(
    "mount",
    [Mount(), Mount(0.2, -0.1, 1.2, 0.1, 0.3, 0.35), Mount(z=0.3, roll=math.pi, pitch=-0.2)],
)
def test_on_any_mount_depth_leads_back_to_the_floor_and_the_walker(mount):
    scene, pose = Scene(160, 120, story=WALKER, mount=mount), Pose2(0.5, 0.0, -0.1)
    view, camera = scene.view(0.5, pose), scene.camera
    v, u = np.nonzero((view.depth > 0) & (view.depth < 8000))
    z = view.depth[v, u] / 1000
    rays = [(u - camera.cx) / camera.fx * z, (v - camera.cy) / camera.fy * z, z, np.ones(len(z))]
    x, y, height, _ = pose.matrix @ mount.matrix @ rays
    body = np.hypot(x - view.position[0], y - view.position[1]) < 0.28
    assert view.position == pytest.approx((3.6, 0.2, 0.85)) and body.sum() > 300
    assert np.abs(height[~body]).max() < 0.002
    left, top, width, tall = view.box
    on = body & (height > 0.01)
    assert left <= u[on].min() + 1 and u[on].max() <= left + width
    assert top <= v[on].min() + 1 and v[on].max() <= top + tall


def test_walls_and_boxes_hide_the_walker_and_echo_the_laser():
    story = replace(WALKER, walls=[((2, 1), (2, -1))], others=[Thing("box", 0.5, [(0, 0, 2)])])
    scene = Scene(80, 60, story=story)
    view = scene.view(0.0)
    assert view.box is None and view.depth[20, 40] == 2000
    assert scene.scan(0.0, Pose2(), np.radians([0, 90, 180])) == pytest.approx([2, 1.75, np.inf])
    assert story.clearance(0.0, (0.0, 1.0)) == pytest.approx(0.75)


def test_depth_noise_grows_with_the_square_of_the_range():
    for metres in (2, 4):
        story = replace(WALKER, target=Thing("toy", 1, [(0, -1, 0)]))
        story = replace(story, walls=[((metres, 9), (metres, -9))])
        depth = Scene(160, 120, story=story, depth_noise=0.004).view(0.0).depth[20:60] / 1000
        assert depth[depth > 0].std() == pytest.approx(0.004 * metres**2, rel=0.15)
        assert 0.01 < (depth == 0).mean() < 0.03
