"""The overlay and the confidence image. Neither is made while nobody subscribes."""

import os
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from numpy.typing import NDArray
from rclpy.context import Context
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.imaging.compressed import as_jpeg
from boost_tracker.imaging.drawing import Mark, draw_overlay
from boost_tracker.imaging.frame import Frame
from boost_tracker.ros.common.fast_dds import PROFILE_VARIABLE
from boost_tracker.ros.common.parameters import given_parameters
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.tracker.clicks import Corner
from boost_tracker.targets.confidence import highest_confidence
from boost_tracker.targets.target import Target
from boost_tracker.targets.targets import Targets

JPEG_QUALITY = 80
SHARED_BYTES = 512 * 1024
"""The shared memory that Fast DDS gives a participant, unless a profile says otherwise."""


class DebugImages:
    """Publishes through a DDS participant of its own.

    A participant's publishers share 512 kB of memory by default. One raw image would overwrite the
    detections sent just before it, and they would be repaired only up to seconds later.
    """

    def __init__(self, node: Node, problems: Problems) -> None:
        self._problems, self._overlay_bytes = problems, 0
        context = Context()
        context.init(initialize_logging=False)
        given = given_parameters(node).items()
        self._sender = Node(
            f"{node.get_name()}_debug",
            namespace=node.get_namespace(),
            context=context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter(k, value=v) for k, v in given if k.startswith("qos_")],
        )

        def topic(kind: type, name: str) -> Publisher:
            return publisher(self._sender, kind, node.resolve_topic_name(f"~/debug/{name}"), 2)

        self._bridge = CvBridge()
        self._confidence, self._overlay = topic(Image, "confidence"), topic(Image, "overlay")
        self._compressed = topic(CompressedImage, "overlay/compressed")

    def close(self) -> None:
        self._sender.destroy_node()
        self._sender.context.shutdown()

    @property
    def wanted(self) -> bool:
        return _watched(self._confidence, self._overlay, self._compressed)

    def check(self) -> None:
        """Warn of a viewer that will lose raw overlays, as rqt does. Call it once a second."""
        sent, self._overlay_bytes = self._overlay_bytes, 0
        if sent > SHARED_BYTES and PROFILE_VARIABLE not in os.environ:
            topic = self._overlay.topic_name
            viewers = self._sender.get_subscriptions_info_by_topic(topic)
            if ReliabilityPolicy.BEST_EFFORT in {each.qos_profile.reliability for each in viewers}:
                self._problems.report(
                    "viewer",
                    f"A best-effort viewer may lose many frames of {topic}: "
                    f"view {topic}/compressed, or launch with large_images:=true",
                )

    def publish(self, header: Any, frame: Frame, targets: Targets, corner: Corner | None) -> None:
        """After a first click, the overlay holds still on that click's frame."""
        self._publish_confidence(header, frame, targets)
        if not _watched(self._overlay, self._compressed):
            return
        if corner is not None:
            held = draw_overlay(corner.frame.pixels, [], corner.point)
            self._send_overlay(corner.cached.message.header, held)
        else:
            shown = [target for target in targets.all.values() if not target.backlog]
            marks = [_mark(target, target is targets.primary) for target in shown]
            self._send_overlay(header, draw_overlay(frame.pixels, marks))

    def _publish_confidence(self, header: Any, frame: Frame, targets: Targets) -> None:
        if _watched(self._confidence):
            highest = highest_confidence(targets, frame.size)
            _send(self._confidence, self._bridge.cv2_to_imgmsg(highest, "mono8"), header)

    def _send_overlay(self, header: Any, canvas: NDArray[np.uint8]) -> None:
        if _watched(self._overlay):
            self._overlay_bytes = canvas.nbytes
            _send(self._overlay, self._bridge.cv2_to_imgmsg(canvas, "bgr8"), header)
        if _watched(self._compressed):
            jpeg = CompressedImage(format="bgr8; jpeg compressed bgr8")
            jpeg.data.frombytes(as_jpeg(canvas, JPEG_QUALITY))
            _send(self._compressed, jpeg, header)


def _mark(target: Target, primary: bool) -> Mark:
    position = target.location and target.location.position
    return Mark(target.id, target.box, target.result.score, primary, position and position.point[2])


def _watched(*publishers: Publisher) -> bool:
    return any(each.get_subscription_count() for each in publishers)


def _send(topic: Publisher, message: Any, header: Any) -> None:
    message.header = header
    topic.publish(message)
