"""The results of each frame, as messages."""

from importlib import import_module
from typing import Any
from weakref import ref

from rclpy.node import Node
from std_msgs.msg import String
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.limits import MAX_TARGETS
from boost_tracker.ros.common.qos import publisher
from boost_tracker.targets.messages import UNKNOWN, Messages
from boost_tracker.targets.target import Target
from boost_tracker.targets.targets import SAME_OBJECT, Targets


class RosTypes(dict[str, Any]):
    """rclpy's message classes by name, as a typestore has rosbags'."""

    def __missing__(self, name: str) -> Any:
        package, _, kind = name.rpartition("/")
        self[name] = getattr(import_module(package.replace("/", ".")), kind)
        return self[name]


class Outputs:
    def __init__(self, node: Node) -> None:
        self._messages = Messages(RosTypes())
        self._detections = publisher(node, Detection2DArray, "~/detections")
        self._detection = publisher(node, Detection2D, "~/detection", 2 * MAX_TARGETS)
        self._target = publisher(node, Detection2D, "~/target")
        self._replaced = publisher(node, String, "~/target_replaced")
        self._last_primary: tuple[ref[Target], str, Box] | None = None

    def publish(self, header: Any, targets: Targets) -> None:
        """The array goes first, even when it is empty: it says that the frame was processed."""
        detections = {
            id: self._messages.detection(
                header,
                id,
                target.box,
                target.result.score,
                target.class_id,
                (target.location and target.location.position) or UNKNOWN,
            )
            for id, target in targets.all.items()
            if target.box is not None
        }
        self._detections.publish(Detection2DArray(header=header, detections=[*detections.values()]))
        if (primary := targets.primary) is not None and primary.box is not None:
            self._announce_if_replaced(primary, primary.box)
            self._target.publish(detections[primary.id])
        for detection in detections.values():
            self._detection.publish(detection)

    def _announce_if_replaced(self, primary: Target, box: Box) -> None:
        """Where the id stays, `~/target` itself cannot show that it is now another object."""
        if self._last_primary is not None:
            target, id, last = self._last_primary
            if target() is not primary and (id != primary.id or last.overlap(box) < SAME_OBJECT):
                self._replaced.publish(String(data=id))
        self._last_primary = ref(primary), primary.id, box
