"""Targets in 3D: a bearing from the calibration, and a position from aligned depth."""

import time
from collections import deque
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from numpy.typing import NDArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.tracker.frame_cache import Shot, seconds_of
from boost_tracker.ros.tracker.options import NodeOptions
from boost_tracker.targets.messages import Position
from boost_tracker.targets.targets import Target, Targets
from boost_tracker.world.camera import Camera, Vector, names_rectified
from boost_tracker.world.depth import TargetRange, matching_depth

DEPTH_FRAMES = 8
DEPTH_WAIT = 0.025
"""Seconds. A driver aligns depth after it has sent the colour frame, so depth comes later."""
SAME_EXPOSURE = 0.01
"""Seconds within which a depth image and a frame are a pair."""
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

    def __init__(self, node: Node, problems: Problems) -> None:
        self.options = NodeOptions()
        self.subscriptions: list[MatchedSubscription] = []
        self._node, self._problems = node, problems
        self._info: CameraInfo | None = None
        self._depths: deque[Image] = deque(maxlen=DEPTH_FRAMES)
        self._ranges: WeakKeyDictionary[Target, TargetRange] = WeakKeyDictionary()
        self._last_stamp = self._depth_heard = 0.0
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

    def locate(self, shot: Shot, frame: Frame, targets: Targets) -> dict[str, Location]:
        """What is known of the visible targets in this frame, by id."""
        boxes = {target: target.box for target in targets.all.values() if target.box is not None}
        if not boxes or (camera := self._camera()) is None:
            return {}
        depth = self._depth(shot, frame)
        located = {}
        for target, box in boxes.items():
            try:
                located[target.id] = Location(
                    camera.bearing(*box.centre, frame.size),
                    self._position(camera, target, box, shot, frame, depth),
                )
            except ValueError as error:
                self._problems.report("calibration", f"No bearing or pose: {error}")
        return located

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_depth(self, depth: Image) -> None:
        self._depths.append(depth)
        self._depth_heard = time.monotonic()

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

    def _depth(self, shot: Shot, frame: Frame) -> NDArray[Any] | None:
        if not (self.subscriptions[1].publishers or self._depths):
            return None
        self._await_depth(shot.stamp)
        silence, limit = time.monotonic() - self._depth_heard, self.options.depth_tolerance
        if self._depths and not shot.stamp and silence > limit + UNSTAMPED_SECONDS:
            self._problems.report("depth", f"No pose: depth is stale, by {silence:.1f} s")
            return None
        try:
            return matching_depth(
                self._depths, shot.message.header, frame.size, self.options.depth_tolerance
            )
        except ValueError as error:
            self._problems.report("depth", f"No pose: {error}")
            return None

    def _await_depth(self, stamp: float) -> None:
        """Wait briefly for this frame's own depth, unless the last frame's never came."""
        last, self._last_stamp = self._last_stamp, stamp
        deadline = time.monotonic() + DEPTH_WAIT
        while True:
            for depth in self.subscriptions[1].waiting():
                self._on_depth(depth)
            newest = seconds_of(self._depths[-1].header) + SAME_EXPOSURE if self._depths else 0.0
            if not last <= newest < stamp or time.monotonic() > deadline:
                return
            time.sleep(0.001)

    def _position(
        self,
        camera: Camera,
        target: Target,
        box: Box,
        shot: Shot,
        frame: Frame,
        depth: NDArray[Any] | None,
    ) -> Position | None:
        if depth is None:
            return None
        found = self._ranges.setdefault(target, TargetRange()).update(
            frame.pixels, box, depth, shot.stamp
        )
        if found is None:
            return None
        u, v = box.centre
        pixels = CENTRE_ERROR * box.area**0.5
        return Position(
            camera.point(u, v, found.z, frame.size),
            camera.covariance(u, v, found.z, found.sigma, frame.size, pixels),
        )
