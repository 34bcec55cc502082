"""`cmd_vel`, in the type that the base takes."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node

from boost_tracker.control.driving import Command
from boost_tracker.ros.common.qos import publisher

_KINDS = {f"geometry_msgs/msg/{kind.__name__}": kind for kind in (Twist, TwistStamped)}


class BaseOutput:
    """Call `rematch` regularly.

    Attributes:
        problem: Why the commands may not reach a base, as of the last `rematch`.
    """

    def __init__(self, node: Node, stamped: bool) -> None:
        self._node, self._topic = node, node.resolve_topic_name("cmd_vel")
        self._publisher: Any = None
        self.problem = ""
        self.rematch(stamped)

    def rematch(self, stamped: bool) -> None:
        """Publish TwistStamped if `stamped`, and otherwise what is subscribed to."""
        found = self._node.get_subscriptions_info_by_topic(self._topic)
        wanted = {_KINDS[each.topic_type] for each in found if each.topic_type in _KINDS}
        kind = self._publisher.msg_type if self._publisher else Twist
        # A recorder or an echo takes the type that is published, so only a base asks for another.
        # One that is left with Twist from before must not turn the choice back.
        if stamped or TwistStamped in wanted:
            kind = TwistStamped
        elif wanted:
            kind = Twist
        if self._publisher is None or kind is not self._publisher.msg_type:
            if self._publisher is not None:
                self._node.destroy_publisher(self._publisher)
            self._publisher = publisher(self._node, kind, "cmd_vel")
        self.problem = ""
        if kind not in wanted:
            self.problem = f"nobody subscribes to {self._topic} as {kind.__name__}"
        if wanted - {kind}:
            self.problem = f"a subscriber of {self._topic} takes Twist, and gets nothing: "
            self.problem += "stamped is true" if stamped else "another takes TwistStamped"

    def send(self, command: Command, frame: str) -> None:
        message = TwistStamped()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.header.frame_id = frame
        message.twist.linear.x, message.twist.angular.z = map(float, command)
        stamped = self._publisher.msg_type is TwistStamped
        self._publisher.publish(message if stamped else message.twist)

    def flush(self) -> None:
        self._publisher.wait_for_all_acked(Duration(seconds=0.5))
