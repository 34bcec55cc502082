"""Results into ROS messages and boxes out of them, for rclpy's classes and rosbags' alike."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boost_tracker.geometry import Box

if TYPE_CHECKING:
    from boost_tracker.trackers.base import Result

Message = Any


class Position(NamedTuple):
    """A point in the camera's optical frame in metres, and the 36 covariances of its pose."""

    point: tuple[float, float, float]
    covariance: Sequence[float]


UNKNOWN = Position((0.0, 0.0, 0.0), (-1.0, *[0.0] * 35))
"""By ROS convention, a first covariance of -1 says that there is no estimate."""


def box_of(detection: Message) -> Box:
    """The upright box around a Detection2D's, which may be rotated."""
    bbox = detection.bbox
    w, h, theta = bbox.size_x, bbox.size_y, bbox.center.theta
    if theta and math.isfinite(theta) and min(w, h) > 0:
        cos, sin = abs(math.cos(theta)), abs(math.sin(theta))
        w, h = w * cos + h * sin, w * sin + h * cos
    return Box.around(bbox.center.position.x, bbox.center.position.y, w, h)


class Messages:
    """Builds messages with every field given, as rosbags needs, and as floats, as rclpy does."""

    def __init__(self, types: Mapping[str, Any]) -> None:
        """`types` maps names such as `geometry_msgs/msg/Point` to classes, as a typestore does."""
        self._types = types

    def point(self, xyz: Iterable[float]) -> Message:
        x, y, z = map(float, xyz)
        return self._types["geometry_msgs/msg/Point"](x=x, y=y, z=z)

    def pose(self, xyz: Iterable[float]) -> Message:
        """A pose at this point. A box says nothing of orientation, so that is the identity."""
        identity = self._types["geometry_msgs/msg/Quaternion"](x=0.0, y=0.0, z=0.0, w=1.0)
        return self._types["geometry_msgs/msg/Pose"](position=self.point(xyz), orientation=identity)

    def detection(
        self,
        header: Message,
        id: str,
        box: Box,
        score: float,
        class_id: str = "",
        position: Position = UNKNOWN,
    ) -> Message:
        """A Detection2D."""
        x, y = map(float, box.centre)
        centre = self._vision("Pose2D", position=self._vision("Point2D", x=x, y=y), theta=0.0)
        result = self._vision(
            "ObjectHypothesisWithPose",
            hypothesis=self._vision("ObjectHypothesis", class_id=class_id, score=float(score)),
            pose=self._types["geometry_msgs/msg/PoseWithCovariance"](
                pose=self.pose(position.point), covariance=np.array(position.covariance, float)
            ),
        )
        bbox = self._vision(
            "BoundingBox2D", center=centre, size_x=float(box.w), size_y=float(box.h)
        )
        return self._vision("Detection2D", header=header, results=[result], bbox=bbox, id=id)

    def detections(self, header: Message, results: Mapping[str, "Result"]) -> Message:
        """A Detection2DArray of the visible ones among these results by id."""
        visible = [
            self.detection(header, id, result.box, result.score)
            for id, result in results.items()
            if result.box is not None
        ]
        return self._vision("Detection2DArray", header=header, detections=visible)

    def _vision(self, name: str, **fields: Any) -> Message:
        return self._types[f"vision_msgs/msg/{name}"](**fields)
