import math

import numpy as np
import pytest

from boost_tracker.sources.simulation import RATE, Pose2, Scene, footage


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
