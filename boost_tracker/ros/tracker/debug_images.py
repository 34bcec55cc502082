"""The overlay and the confidence image. Neither is made while nobody subscribes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from numpy.typing import NDArray
from rclpy.context import Context
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.imaging.compressed import as_jpeg
from boost_tracker.imaging.drawing import Mark, draw_overlay
from boost_tracker.imaging.frame import Frame
from boost_tracker.ros.common.parameters import given_parameters
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.tracker.locating import Location
from boost_tracker.targets.targets import Targets

JPEG_QUALITY = 80


class DebugImages:
    """Publishes through a DDS participant of its own.

    A participant's publishers share 512 kB of memory by default. One raw image would overwrite the
    detections sent just before it, and they would be repaired only up to seconds later.
    """

    def __init__(self, node: Node) -> None:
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

    def publish_confidence(self, header: Any, frame: Frame, targets: Targets) -> None:
        """Each pixel has the highest confidence of any target."""
        if _watched(self._confidence):
            highest = np.zeros((frame.height, frame.width), np.uint8)
            for target in targets.all.values():
                values = target.tracker.confidence_map()
                if not target.backlog and values.shape == highest.shape:
                    np.maximum(highest, values, out=highest)
            _send(self._confidence, self._bridge.cv2_to_imgmsg(highest, "mono8"), header)

    def publish_overlay(
        self, header: Any, frame: Frame, targets: Targets, located: Mapping[str, Location]
    ) -> None:
        if _watched(self._overlay, self._compressed):
            distances = {id: at.position.point[2] for id, at in located.items() if at.position}
            marks = [
                Mark(id, t.box, t.result.score, t is targets.primary, distances.get(id))
                for id, t in targets.all.items()
                if not t.backlog
            ]
            self._send_overlay(header, draw_overlay(frame.pixels, marks))

    def publish_held(self, header: Any, frame: Frame, click: tuple[float, float]) -> None:
        """The frame of a first click, in place of the overlay."""
        if _watched(self._overlay, self._compressed):
            self._send_overlay(header, draw_overlay(frame.pixels, [], click))

    def _send_overlay(self, header: Any, canvas: NDArray[np.uint8]) -> None:
        if _watched(self._overlay):
            _send(self._overlay, self._bridge.cv2_to_imgmsg(canvas, "bgr8"), header)
        if _watched(self._compressed):
            jpeg = CompressedImage(format="bgr8; jpeg compressed bgr8")
            jpeg.data.frombytes(as_jpeg(canvas, JPEG_QUALITY))
            _send(self._compressed, jpeg, header)


def _watched(*publishers: Publisher) -> bool:
    return any(each.get_subscription_count() for each in publishers)


def _send(topic: Publisher, message: Any, header: Any) -> None:
    message.header = header
    topic.publish(message)
