"""Where the targets are, as messages: bearing, pose, angles, odometry and tf frames."""

from collections.abc import Mapping
from typing import Any

from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.tracker.outputs import RosTypes
from boost_tracker.targets.messages import Messages, frame_of
from boost_tracker.targets.targets import Targets
from boost_tracker.world.location import Estimate, Location

TF_DEPTH = 100
"""The queue of tf2's own broadcaster."""


class WorldOutputs:
    def __init__(self, node: Node) -> None:
        self._messages, self._name = Messages(RosTypes()), node.get_fully_qualified_name()
        self._pose = publisher(node, PoseStamped, "~/target_pose")
        self._bearing = publisher(node, PointStamped, "~/target_bearing")
        self._angles = publisher(node, JointState, "~/target_angles")
        self._odometry = publisher(node, Odometry, "~/target_odometry")
        self._tf = publisher(node, TFMessage, "/tf", TF_DEPTH)

    def publish_location(self, header: Any, location: Location) -> None:
        """Of the primary target."""
        messages, (bearing, position, angles) = self._messages, location
        if bearing is not None:
            self._bearing.publish(PointStamped(header=header, point=messages.point(bearing)))
        if position is not None:
            self._pose.publish(PoseStamped(header=header, pose=messages.pose(position.point)))
        if angles is not None:
            self._angles.publish(messages.angles(header, angles))

    def publish_estimates(
        self, header: Any, fixed_frame: str, by_id: Mapping[str, Estimate], targets: Targets
    ) -> None:
        """A target that was dropped while its frame waited for tf is left out."""
        if (primary := targets.primary) is not None and primary.id in by_id:
            frame = frame_of(self._name, primary.id)
            self._odometry.publish(
                self._messages.odometry(header, fixed_frame, frame, by_id[primary.id])
            )
        if by_frame := {frame_of(self._name, id): by_id[id] for id in by_id if id in targets.all}:
            self._tf.publish(self._messages.transforms(header, fixed_frame, by_frame))
