import math
from collections import deque

import numpy as np
import pytest

from boost_tracker import create_tracker
from boost_tracker.control.gimbal import Gimbal, GimbalOptions
from boost_tracker.sources.simulation import RATE, Mount, Scene
from boost_tracker.sources.simulation.story import Story, Thing, walk
from boost_tracker.world.angles import AngleFilter


@pytest.mark.parametrize(("frames_late", "roll"), [(1, 0.0), (3, 0.0), (2, math.pi)])
def test_a_pan_tilt_head_keeps_a_passer_by_in_the_middle(frames_late, roll):
    """Rendered frames, the real tracker and its angles, and joints that lag by 50 ms."""
    story = Story(Thing("person", 1.7, walk([(3.5, -1.2), (3.5, 4)], start=1.5)), 5.0)
    scene, tracker, filtered = Scene(320, 240, story=story), create_tracker(), AngleFilter()
    options = GimbalOptions(reverse_pan=bool(roll), reverse_tilt=not roll)
    gimbal, joints, speeds, errors = Gimbal(), np.zeros(2), np.zeros(2), []
    commands = deque([(0.0, 0.0)] * frames_late)
    for seconds in np.arange(0, story.duration, 1 / RATE):
        scene.optical = Mount(z=1.4, roll=roll, pitch=joints[1], yaw=joints[0]).matrix
        view = scene.view(seconds)
        box = tracker.update(view.pixels).box if seconds else tracker.init(view.pixels, view.box)
        angles = filtered.seen(scene.camera.bearing(*box.centre, (320, 240)), None, seconds)
        commands.append(gimbal.command(angles[:2], angles[2:], seconds, options))
        speeds += (commands.popleft() - speeds) * (1 - math.exp(-1 / RATE / 0.05))
        joints += speeds / RATE
        errors.append(math.acos(scene.camera.bearing(*view.box.centre, (320, 240))[2]))
    assert errors[0] > math.radians(19) and joints[0] > 0.7
    assert max(errors[RATE:]) < math.radians(6) and max(errors[4 * RATE :]) < math.radians(1.5)


def test_it_keeps_to_its_speed_and_stops_for_nonsense():
    assert Gimbal().command((1, 1), (0, 0), 0.0, GimbalOptions()) == [2.0, -2.0]
    assert Gimbal().command((math.nan, 1), (0, 0), 0.0, GimbalOptions()) == [0.0, 0.0]
