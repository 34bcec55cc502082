"""The overlay and the confidence image. Neither is made while nobody subscribes."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from cv_bridge import CvBridge
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.imaging.drawing import Mark, draw_overlay
from boost_tracker.imaging.frame import Frame
from boost_tracker.ros.locating import Location
from boost_tracker.ros.qos import publisher
from boost_tracker.targets import Targets

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 80]


class DebugImages:
    def __init__(self, node: Node) -> None:
        self._bridge = CvBridge()
        self._confidence = publisher(node, Image, "~/debug/confidence", 2)
        self._overlay = publisher(node, Image, "~/debug/overlay", 2)
        self._compressed = publisher(node, CompressedImage, "~/debug/overlay/compressed", 2)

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
            jpeg.data.frombytes(cv2.imencode(".jpg", canvas, _JPEG)[1].tobytes())
            _send(self._compressed, jpeg, header)


def _watched(*publishers: Publisher) -> bool:
    return any(each.get_subscription_count() for each in publishers)


def _send(topic: Publisher, message: Any, header: Any) -> None:
    message.header = header
    topic.publish(message)
