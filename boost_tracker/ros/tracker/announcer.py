"""What a supervisor reads: `~/events` and `~/state`."""

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import String

from boost_tracker.ros.common.problems import MAX_TEXT
from boost_tracker.ros.common.qos import publisher
from boost_tracker.targets.events import Event

QUEUE = 1000
"""Requests and events that may queue. Any more in one burst would go unanswered."""
_WARNINGS = ("refused", "lost")


class Announcer:
    """Publishes each event, and the primary target's state when it changes.

    Attributes:
        stamp: The newest frame's, in nanoseconds.
    """

    def __init__(self, node: Node, state: Callable[[], str]) -> None:
        self.stamp = 0
        self._log, self._state, self._name = node.get_logger(), state, node.get_name()
        self._events = publisher(node, DiagnosticStatus, "~/events", QUEUE)
        self._states = publisher(node, String, "~/state", 1, latched=True)
        self._published = ""
        self._dropped: list[Event] = []

    def happened(self, event: Event) -> None:
        """An event that answers no request."""
        self._publish(event, "", self.stamp)
        if event.kind == "dropped":
            self._dropped.append(event)

    def answer(self, request: str, event: Event, stamp: int = 0) -> None:
        """The one answer to a request on this topic, with the request's stamp if it has one."""
        self.settle(asked=True)
        self._publish(event, request, stamp or self.stamp)
        if event.kind == "refused":
            named = f" for {event.id!r}" if event.id else ""
            self._log.warning(f"Ignored a request on ~/{request}{named}: {event.reason}"[:MAX_TEXT])
        else:
            self._log.info(str(event)[:MAX_TEXT])

    def settle(self, asked: bool = False) -> None:
        """Call once the targets have finished changing, so that no state in between is shown."""
        for event in self._dropped:
            if asked:
                self._log.info(str(event)[:MAX_TEXT])
            else:
                self._log.warning(str(event)[:MAX_TEXT])
        self._dropped.clear()
        if (state := self._state()) != self._published:
            self._published = state
            self._states.publish(String(data=state))

    def _publish(self, event: Event, request: str, stamp: int) -> None:
        values = {"reason": event.reason, "stamp": str(stamp), "request": request}
        self._events.publish(
            DiagnosticStatus(
                level=DiagnosticStatus.WARN if event.kind in _WARNINGS else DiagnosticStatus.OK,
                name=event.id,
                message=event.kind,
                hardware_id=self._name,
                values=[KeyValue(key=key, value=value) for key, value in values.items()],
            )
        )
