"""A simulated hall, seen by an RGB-D camera that can be driven through it.

The world has x forward and y to the left of the robot's start, and z up, in metres.
"""

import math
from collections.abc import Iterator

from boost_tracker.control.pose import Pose2
from boost_tracker.sources.simulation.scene import RATE, Mount, Scene, View

__all__ = ["RATE", "Mount", "Pose2", "Scene", "View", "footage"]


def footage(frames: int, width: int = 320, height: int = 240, seed: int = 0) -> Iterator[View]:
    """The first frames of the toy's story, from a camera that knows the route and keeps up."""
    scene, pose = Scene(width, height, seed), Pose2()
    for index in range(frames):
        yield scene.view(index / RATE, pose)
        ahead, left = pose.sees(*scene.story.target.at(index / RATE))
        pose = pose.driven(max(ahead - 1.7, 0.0), math.atan2(left, ahead), 1 / RATE)
