"""A transform buffer that fills itself from /tf and /tf_static."""

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from boost_tracker.ros.common import qos
from boost_tracker.ros.common.running import steady_timer
from boost_tracker.world.transforms import Transform, TransformBuffer

QUEUE = 400
"""Messages that may wait between two readings."""
READ_SECONDS = 0.25
"""The longest time between two readings."""


class _Unwatched(ReentrantCallbackGroup):
    """Keeps a subscription out of the executor's wait set, so that its messages only queue."""

    def can_execute(self, entity: Any) -> bool:
        return False


class TransformListener(TransformBuffer):
    """Reads the queued messages, still serialized, before each lookup.

    Waking rclpy's executor and building a message's objects each cost more than all the rest.
    """

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        self._subscriptions = {
            True: self._subscribe("/tf_static", DurabilityPolicy.TRANSIENT_LOCAL),
            False: self._subscribe("/tf", DurabilityPolicy.VOLATILE),
        }
        self._timer = steady_timer(node, READ_SECONDS, self._read)

    def __contains__(self, frame: str) -> bool:
        if not super().__contains__(frame):
            self._read()
        return super().__contains__(frame)

    def lookup(
        self, target: str, source: str, stamp: float | None, ahead: float = 0.0
    ) -> Transform:
        self._read()
        return super().lookup(target, source, stamp, ahead)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])

    def _subscribe(self, topic: str, durability: DurabilityPolicy) -> Any:
        """Reliable, as tf2's listener is."""
        return self._node.create_subscription(
            TFMessage,
            topic,
            lambda _: None,
            QoSProfile(depth=QUEUE, durability=durability),
            callback_group=_Unwatched(),
            event_callbacks=qos.SubscriptionEventCallbacks(use_default_callbacks=False),  # type: ignore[attr-defined]
        )

    def _read(self) -> None:
        for static, subscription in self._subscriptions.items():
            with (handle := subscription.handle):
                for _ in range(QUEUE):
                    if not (taken := handle.take_message(TFMessage, True)):
                        break
                    try:
                        self.add_serialized(taken[0], static)
                    except ValueError as error:
                        self._node.get_logger().warning(str(error), throttle_duration_sec=5)
