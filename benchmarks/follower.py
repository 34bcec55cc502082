"""The follower's work for a depth image and for a command, against turning depth into points."""

from argparse import Namespace

import cv2
import numpy as np

from benchmarks import clips
from benchmarks.timing import Tables, figure, median_ms
from boost_tracker.control.depth_reading import DepthReading
from boost_tracker.control.following import Follower
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pursuit import Sighting
from boost_tracker.sources.simulation import Pose2, Scene
from boost_tracker.sources.simulation.story import TOUR


def follower(arguments: Namespace) -> Tables:
    cv2.setNumThreads(1)
    yield (
        "Median ms in the follower, beside a wall and behind a person",
        ["depth", "OpenCV's point cloud", "finding obstacles", "ratio", "a command"],
        [[clips.name_of(size), *_timed(size)] for size in (clips.VGA, clips.FULL_HD)],
    )


def _timed(size: clips.Size) -> list[str]:
    scene, pose = Scene(*size, story=TOUR, depth_noise=0.004), Pose2()
    depth, law = scene.view(0.0, colour=False).depth, Follower(FollowerOptions())
    law.enable(True, 0.0)
    law.see(Sighting("1", 0.0, (1, 1), 2.4), 0.0)

    def sense() -> None:
        law.sense("depth", DepthReading(depth, scene.camera, scene.optical), pose, 0.0, 0.0)

    floor = median_ms(cv2.reprojectImageTo3D, depth.view(np.int16), np.eye(4))
    ours = median_ms(sense)
    return [figure(each) for each in (floor, ours, ours / floor, median_ms(law.command, 0.0, pose))]
