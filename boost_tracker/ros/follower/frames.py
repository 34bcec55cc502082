"""Where the base and its sensors are, from tf."""

from typing import Any

import numpy as np
from rclpy.node import Node

from boost_tracker.control.pose import Matrix, Pose2
from boost_tracker.ros.common.transforms import TransformListener
from boost_tracker.world.transforms import TransformError, stamp_of

_AHEAD = 0.4
"""Seconds by which tf is extrapolated. Past that it has stopped."""


class Frames:
    """A stamp of zero asks for the latest.

    Attributes:
        base: The base's frame.
        fixed: The frame of the target's odometry.
        problem: Why the last `pose` was None.
    """

    def __init__(self, node: Node, base: str) -> None:
        self.base, self.fixed, self.problem = base, "odom", ""
        self._transforms = TransformListener(node)

    def pose(self, stamp: float) -> Pose2 | None:
        """The base's, in the fixed frame."""
        try:
            pose, self.problem = Pose2.of(self._lookup(self.fixed, self.base, stamp)), ""
        except TransformError as error:
            pose, self.problem = None, str(error)
        return pose

    def mount(self, header: Any) -> Matrix:
        """From a message's frame to the base's; TransformError if tf does not know it."""
        return self._lookup(self.base, header.frame_id, stamp_of(header))

    def _lookup(self, target: str, source: str, stamp: float) -> Matrix:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self._transforms.lookup(
            target, source, stamp or None, _AHEAD
        )
        return matrix
