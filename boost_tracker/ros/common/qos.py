"""Publishers and subscriptions whose QoS follows the other side, unless the user overrides it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.subscription import Subscription

from boost_tracker.options import Options, option
from boost_tracker.ros.common.parameters import given_parameters

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks


@dataclass(frozen=True)
class _Overrides(Options):
    """What can be overridden. rclpy's own check of these ends in a traceback."""

    reliability: str = option("reliable", "", choices=("reliable", "best_effort"))
    durability: str = option("volatile", "", choices=("volatile", "transient_local"))
    history: str = option("keep_last", "", choices=("keep_last", "keep_all"))
    depth: int = option(10, "", 1, 10_000)


def publisher(
    node: Node, kind: type, topic: str, depth: int = 10, *, latched: bool = False
) -> Publisher:
    """A reliable publisher, which suits subscribers of either kind.

    With `latched` it is transient local, so that a late subscriber gets its last messages.
    """
    return node.create_publisher(
        kind,
        topic,
        QoSProfile(depth=depth, durability=_durability(latched)),
        # Each default event handler would add to the executor's cost for every frame.
        event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
        qos_overriding_options=_overriding(node, topic, "publisher"),
    )


class MatchedSubscription:
    """Reliable while every publisher is, and otherwise best-effort. Call `rematch` regularly.

    Best-effort would connect to both kinds, but it loses large messages that reliable delivers.

    Attributes:
        topic: The name after remapping.
        senders: The full names of the publishers' nodes at the last `rematch`.
        since: When there was last no publisher, in seconds on the steady clock.
        lost: Messages that the transport has reported lost, with `count_lost`.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[..., None],
        depth: int = 10,
        *,
        suffix: str = "",
        latched: bool = False,
        count_lost: bool = False,
        with_info: bool = False,
    ) -> None:
        """With `latched`, a message that was published once, before this began, is received.

        With `with_info`, the callback also takes rclpy's message info, which is empty on Humble.
        """
        # As in image_transport, the base is remapped before the suffix is added.
        self._name = node.resolve_topic_name(topic) + suffix if suffix else topic
        self.topic: str = node.resolve_topic_name(self._name)
        self.senders: list[str] = []
        self.since, self.lost = time.monotonic(), 0
        self._node, self._kind, self._callback, self._depth = node, kind, callback, depth
        if with_info and not hasattr(Subscription, "CallbackType"):
            self._callback = lambda message: callback(message, {})
        self._latched = latched
        self._events = SubscriptionEventCallbacks(
            message_lost=self._on_lost if count_lost else None, use_default_callbacks=False
        )
        self._matched = True, False
        self._subscription: Any = None
        self.rematch()

    @property
    def publishers(self) -> int:
        return len(self.senders)

    @property
    def best_effort(self) -> bool:
        return bool(self._subscription.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT)

    def rematch(self) -> None:
        """Subscribe anew if the publishers have changed their kind."""
        found = self._node.get_publishers_info_by_topic(self._name)
        self.senders = [f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in found]
        if not found:
            self.since = time.monotonic()
        offers = [each.qos_profile for each in found]
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        durabilities = {offer.durability for offer in offers}
        kept = self._latched and durabilities == {DurabilityPolicy.TRANSIENT_LOCAL}
        if self._subscription is not None and self._matched == (reliable, kept):
            return
        self._matched = reliable, kept
        self.close()
        self._subscription = self._node.create_subscription(
            self._kind,
            self._name,
            self._callback,
            QoSProfile(
                depth=self._depth,
                reliability=ReliabilityPolicy.RELIABLE
                if reliable
                else ReliabilityPolicy.BEST_EFFORT,
                durability=_durability(kept),
            ),
            event_callbacks=self._events,
            qos_overriding_options=_overriding(self._node, self._name, "subscription"),
        )

    def waiting(self) -> list[Any]:
        """Take the queued messages, oldest first. The executor hands over only one at a time."""
        return [message for message, _ in self.waiting_with_info()]

    def waiting_with_info(self) -> list[tuple[Any, Mapping[str, Any]]]:
        messages: list[tuple[Any, Mapping[str, Any]]] = []
        with (handle := self._subscription.handle):
            while len(messages) < self._depth and (taken := handle.take_message(self._kind, False)):
                messages.append(taken)
        return messages

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _on_lost(self, event: Any) -> None:
        self.lost += event.total_count_change


def _durability(latched: bool) -> DurabilityPolicy:
    return DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE


def _overriding(node: Node, topic: str, entity: str) -> QoSOverridingOptions:
    """The policies that `qos_overrides.<topic>.<entity>.<policy>` parameters set.

    rclpy freezes each policy that it is offered at its first value, so it is offered only these.
    """
    prefix = f"qos_overrides.{node.resolve_topic_name(topic)}.{entity}."
    given = {k.removeprefix(prefix): v for k, v in given_parameters(node).items() if prefix in k}
    _Overrides.from_values(given, prefix)
    return QoSOverridingOptions([QoSPolicyKind[policy.upper()] for policy in given])
