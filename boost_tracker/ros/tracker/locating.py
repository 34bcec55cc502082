"""Targets in 3D: a bearing from the calibration, and a position from aligned depth."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from geometry_msgs.msg import PointStamped, PoseStamped
from numpy.typing import NDArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.node_options import NodeOptions
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription, publisher
from boost_tracker.ros.common.stamps import seconds_of
from boost_tracker.ros.tracker.outputs import RosTypes
from boost_tracker.targets.messages import Messages, Position
from boost_tracker.targets.target import Target
from boost_tracker.targets.targets import Targets
from boost_tracker.trackers.base import Result
from boost_tracker.trackers.common.context import NO_CONTEXT, Context
from boost_tracker.world.camera import Camera, Vector, names_rectified
from boost_tracker.world.depth import TargetRange, matching_depth

DEPTH_FRAMES = 8
UNSTAMPED_SECONDS = 0.25
"""With no stamps to compare, depth is stale once it arrived this long ago, past the tolerance."""
CENTRE_ERROR = 0.1
"""The standard deviation of a box's centre, as a share of its side."""


class Location(NamedTuple):
    bearing: Vector | None = None
    position: Position | None = None


class Locating:
    """Listens to `camera_info` and `depth`. With neither, it costs nothing and says nothing.

    Attributes:
        subscriptions: To be rematched regularly; empty while closed.
    """

    def __init__(self, node: Node, problems: Problems, on_depth: Callable[[float], None]) -> None:
        self._tell_of_depth, self._messages = on_depth, Messages(RosTypes())
        self._pose = publisher(node, PoseStamped, "~/target_pose")
        self._bearing = publisher(node, PointStamped, "~/target_bearing")
        self.options = NodeOptions()
        self.subscriptions: list[MatchedSubscription] = []
        self._node, self._problems = node, problems
        self._info: CameraInfo | None = None
        self._depths: deque[Image] = deque(maxlen=DEPTH_FRAMES)
        self._ranges: WeakKeyDictionary[Target, TargetRange] = WeakKeyDictionary()
        self._depth_heard = 0.0
        self._named_rectified = False

    def open(self) -> None:
        self._named_rectified = names_rectified(self._node.resolve_topic_name("image"))
        self.subscriptions = [
            MatchedSubscription(
                self._node, CameraInfo, "camera_info", self._on_info, 1, latched=True
            ),
            MatchedSubscription(self._node, Image, "depth", self._on_depth, DEPTH_FRAMES),
        ]

    def close(self) -> None:
        while self.subscriptions:
            self.subscriptions.pop().close()
        self._info = None
        self._depths.clear()

    def scene(self, header: Any, frame: Frame) -> "Locating | None":
        """What is known of this frame."""
        if (camera := self._camera()) is None:
            return None
        self._now = camera, seconds_of(header), frame, self._depth(header, frame)
        return self

    def context(self, target: Target) -> Context:
        return NO_CONTEXT

    def locate(self, target: Target, result: Result) -> Location:
        camera, stamp, frame, depth = self._now
        if (box := result.box) is None:
            return Location()
        try:
            return Location(
                camera.bearing(*box.centre, frame.size),
                self._position(camera, target, box, stamp, frame, depth),
            )
        except ValueError as error:
            self._problems.report("calibration", f"No bearing or pose: {error}")
            return Location()

    def publish(self, header: Any, targets: Targets) -> None:
        bearing, position = (targets.primary and targets.primary.location) or Location()
        if bearing is not None:
            self._bearing.publish(PointStamped(header=header, point=self._messages.point(bearing)))
        if position is not None:
            self._pose.publish(PoseStamped(header=header, pose=self._messages.pose(position.point)))

    def take_waiting(self) -> None:
        for each in self.subscriptions[1:]:
            for depth in each.waiting():
                self._on_depth(depth)

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_depth(self, depth: Image) -> None:
        self._depths.append(depth)
        self._depth_heard = time.monotonic()
        self._tell_of_depth(seconds_of(depth.header))

    def _camera(self) -> Camera | None:
        for info in self.subscriptions[0].waiting():
            self._info = info
        if self._info is None:
            if self._depths:
                topic = self.subscriptions[0].topic
                self._problems.report("calibration", f"No pose: there is depth, but no {topic}")
            return None
        mode = self.options.rectified
        try:
            return Camera.from_info(
                self._info, self._named_rectified if mode == "auto" else mode == "rectified"
            )
        except ValueError as error:
            self._problems.report("calibration", f"No bearing or pose: {error}")
            return None

    def _depth(self, header: Any, frame: Frame) -> NDArray[Any] | None:
        if not (self.subscriptions[1].publishers or self._depths):
            return None
        silence, limit = time.monotonic() - self._depth_heard, self.options.depth_tolerance
        if self._depths and not seconds_of(header) and silence > limit + UNSTAMPED_SECONDS:
            self._problems.report("depth", f"No pose: depth is stale, by {silence:.1f} s")
            return None
        try:
            return matching_depth(self._depths, header, frame.size, self.options.depth_tolerance)
        except ValueError as error:
            self._problems.report("depth", f"No pose: {error}")
            return None

    def _position(
        self,
        camera: Camera,
        target: Target,
        box: Box,
        stamp: float,
        frame: Frame,
        depth: NDArray[Any] | None,
    ) -> Position | None:
        if depth is None:
            return None
        found = self._ranges.setdefault(target, TargetRange()).update(
            frame.pixels, box, depth, stamp
        )
        if found is None:
            return None
        u, v = box.centre
        pixels = CENTRE_ERROR * box.area**0.5
        return Position(
            camera.point(u, v, found.z, frame.size),
            camera.covariance(u, v, found.z, found.sigma, frame.size, pixels),
        )
