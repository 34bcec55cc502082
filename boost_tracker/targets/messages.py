"""Results into ROS messages and boxes out of them, for rclpy's classes and rosbags' alike."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np

from boost_tracker.geometry import Box
from boost_tracker.world.location import UNKNOWN_ANGLE, Angles, Estimate
from boost_tracker.world.location import Position as Position

if TYPE_CHECKING:
    from boost_tracker.trackers.base import Result

Message = Any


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


def frame_of(node: str, id: str) -> str:
    """A target's tf frame, under the node's full name. The id is escaped as in a URL."""
    return f"{node.lstrip('/')}/{quote(id, safe='')}"


class Messages:
    """Builds messages with every field given, as rosbags needs, and as floats, as rclpy does."""

    def __init__(self, types: Mapping[str, Any]) -> None:
        """`types` maps names such as `geometry_msgs/msg/Point` to classes, as a typestore does."""
        self._types = types

    def point(self, xyz: Iterable[float]) -> Message:
        return self._xyz("Point", xyz)

    def pose(self, xyz: Iterable[float]) -> Message:
        """A pose at this point. A box says nothing of orientation, so that is the identity."""
        return self._geometry("Pose", position=self.point(xyz), orientation=self._unturned())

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
            pose=self._geometry(
                "PoseWithCovariance",
                pose=self.pose(position.point),
                covariance=np.array(position.covariance, float),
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

    def angles(self, header: Message, angles: Angles) -> Message:
        """A JointState of `pan` and `tilt`."""
        return self._types["sensor_msgs/msg/JointState"](
            header=header,
            name=["pan", "tilt"],
            position=self._floats(angles[:2]),
            velocity=self._floats(angles[2:]),
            effort=self._floats(()),
        )

    def odometry(
        self, header: Message, fixed_frame: str, frame: str, estimate: Estimate
    ) -> Message:
        """An Odometry with the stamp of this header. `frame` has the axes of `fixed_frame`."""
        covariances = np.tile(UNKNOWN_ANGLE * np.eye(6), (2, 1, 1))
        covariances[:, :3, :3] = estimate.covariance[:3, :3], estimate.covariance[3:, 3:]
        of_pose, of_twist = covariances.reshape(2, -1)
        pose, linear = self.pose(estimate.position), self._xyz("Vector3", estimate.velocity)
        twist = self._geometry("Twist", linear=linear, angular=self._xyz("Vector3", (0, 0, 0)))
        return self._types["nav_msgs/msg/Odometry"](
            header=self._in_frame(header, fixed_frame),
            child_frame_id=frame,
            pose=self._geometry("PoseWithCovariance", pose=pose, covariance=of_pose),
            twist=self._geometry("TwistWithCovariance", twist=twist, covariance=of_twist),
        )

    def transforms(
        self, header: Message, fixed_frame: str, by_frame: Mapping[str, Estimate]
    ) -> Message:
        """A TFMessage with the stamp of this header, and a child of `fixed_frame` for each."""
        transforms = [
            self._geometry(
                "TransformStamped",
                header=self._in_frame(header, fixed_frame),
                child_frame_id=frame,
                transform=self._geometry(
                    "Transform",
                    translation=self._xyz("Vector3", estimate.position),
                    rotation=self._unturned(),
                ),
            )
            for frame, estimate in by_frame.items()
        ]
        return self._types["tf2_msgs/msg/TFMessage"](transforms=transforms)

    def _in_frame(self, header: Message, frame: str) -> Message:
        return self._types["std_msgs/msg/Header"](stamp=header.stamp, frame_id=frame.lstrip("/"))

    def _floats(self, values: Iterable[float]) -> Any:
        """A float64[] field: an array for rosbags (its classes have `__msgtype__`), or a list."""
        numbers = np.array([*values], float)
        stored = hasattr(self._types["std_msgs/msg/Header"], "__msgtype__")
        return numbers if stored else numbers.tolist()

    def _xyz(self, name: str, xyz: Iterable[float]) -> Message:
        x, y, z = map(float, xyz)
        return self._geometry(name, x=x, y=y, z=z)

    def _unturned(self) -> Message:
        return self._geometry("Quaternion", x=0.0, y=0.0, z=0.0, w=1.0)

    def _geometry(self, name: str, **fields: Any) -> Message:
        return self._types[f"geometry_msgs/msg/{name}"](**fields)

    def _vision(self, name: str, **fields: Any) -> Message:
        return self._types[f"vision_msgs/msg/{name}"](**fields)
