"""Feeds the world model from `camera_info`, `depth` and tf."""

import time
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from boost_tracker.imaging.frame import Frame
from boost_tracker.node_options import NodeOptions
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.common.running import steady_timer
from boost_tracker.ros.common.transforms import TransformListener
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.ros.tracker.world_outputs import WorldOutputs
from boost_tracker.targets.targets import Targets
from boost_tracker.world.depth_images import DEPTH_FRAMES
from boost_tracker.world.transforms import stamp_of
from boost_tracker.world.world import MAX_WAIT, Scene, World

UNSTAMPED_SECONDS = 0.25
"""With no stamps to compare, depth is stale once it arrived this long ago, past the tolerance."""
RETRY_SECONDS = 0.01
"""How often a frame that waits for its transform looks for it. Nothing else waits with it."""


class Locating:
    """With neither calibration nor depth, it publishes nothing and says nothing.

    Attributes:
        subscriptions: To be rematched regularly; empty while closed.
    """

    def __init__(self, node: Node, problems: Problems, camera: CameraInput) -> None:
        """`camera` stamps each depth image as it does the frames, and may hold one for it."""
        self.subscriptions: list[MatchedSubscription] = []
        self._node, self._problems, self._camera = node, problems, camera
        self._options, self._world = NodeOptions(), World()
        self._outputs = WorldOutputs(node)
        self._retry = steady_timer(node, RETRY_SECONDS, self._publish_estimates)
        self._retry.cancel()
        self._targets: Targets | None = None
        self._depth_heard = self._frame_heard = 0.0

    @property
    def summary(self) -> str:
        """For the diagnostics, while nothing is wrong."""
        return self._world.unplaced or "ok"

    def configure(self, options: NodeOptions) -> None:
        transport, self._options = self._options.depth_transport, options
        self._world.options = options
        if self.subscriptions and options.depth_transport != transport:
            self.subscriptions.pop().close()
            self.subscriptions.append(self._depth_subscription())

    def open(self) -> None:
        self._world = world = World(TransformListener(self._node), self._problems.report)
        world.options, world.image_topic = self._options, self._node.resolve_topic_name("image")
        self.subscriptions = [
            MatchedSubscription(
                self._node, CameraInfo, "camera_info", world.add_info, 1, latched=True
            ),
            self._depth_subscription(),
        ]

    def close(self) -> None:
        while self.subscriptions:
            self.subscriptions.pop().close()
        if isinstance(self._world.transforms, TransformListener):
            self._world.transforms.close()
        self._world = World()

    def take_waiting(self) -> None:
        """Read the depth images that the executor has not handed over yet."""
        for subscription in self.subscriptions[1:]:
            for depth in subscription.waiting():
                self._on_depth(depth)

    def scene(self, header: Any, frame: Frame) -> Scene | None:
        """What is known of this frame."""
        if not self.subscriptions:
            return None
        world, (calibration, depth) = self._world, self.subscriptions
        for info in calibration.waiting():
            world.add_info(info)
        world.expects_depth, self._frame_heard = bool(depth.publishers), time.monotonic()
        silence = self._frame_heard - self._depth_heard
        limit = self._options.depth_tolerance + UNSTAMPED_SECONDS
        if self._depth_heard and not stamp_of(header) and silence > limit:
            self._problems.report("depth", f"No pose: depth is stale, by {silence:.1f} s")
            world.depths.messages.clear()
            world.expects_depth = False
        return world.at(header, frame)

    def publish(self, header: Any, targets: Targets) -> None:
        self._targets = targets
        if targets.primary is not None and targets.primary.location is not None:
            self._outputs.publish_location(header, targets.primary.location)
        self._publish_estimates()

    def _publish_estimates(self) -> None:
        if self._targets is not None:
            for header, by_id in self._world.estimates():
                fixed_frame = self._options.fixed_frame
                self._outputs.publish_estimates(header, fixed_frame, by_id, self._targets)
        if self._world.soon_ready and time.monotonic() - self._frame_heard < MAX_WAIT:
            self._retry.reset()
        else:
            self._retry.cancel()

    def _depth_subscription(self) -> MatchedSubscription:
        raw = self._options.depth_transport == "raw"
        kind, suffix = (Image, "") if raw else (CompressedImage, "/compressedDepth")
        return MatchedSubscription(
            self._node, kind, "depth", self._on_depth, DEPTH_FRAMES, suffix=suffix
        )

    def _on_depth(self, depth: Any) -> None:
        self._camera.stamp_depth(depth.header)
        self._world.add_depth(depth)
        self._depth_heard = time.monotonic()
        self._camera.depth_wait.add_depth(stamp_of(depth.header))
