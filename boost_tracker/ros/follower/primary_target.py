"""Tells a lock what becomes of the tracker's primary target."""

from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import String
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.control.target_lock import TargetLock
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.common.running import steady_timer
from boost_tracker.world.transforms import stamp_of

TRACKER = "boost_tracker"
_OVERTAKEN = 0.2
"""Seconds. Topics are not ordered among themselves, so a frame can come this far after a later."""
_UNPAIRED = 32
"""Frames that may wait for their odometry, or the other way round."""


class PrimaryTarget:
    """Hands on each frame in order, and the odometry of those that the node has accepted.

    Odometry has no id, and goes on by prediction. Its stamp says which sighting it is of.
    """

    def __init__(
        self,
        node: Node,
        lock: TargetLock,
        on_sighting: Callable[[Detection2D], bool],
        on_miss: Callable[[Any], object],
        on_odometry: Callable[[Odometry, Detection2D], object],
    ) -> None:
        """`on_sighting` says whether it wants the odometry. `on_miss` takes the frame's header."""
        self._node, self._lock = node, lock
        self._on_sighting, self._on_miss, self._on_pair = on_sighting, on_miss, on_odometry
        self._id, self._state, self._newest = "", "", 0.0
        self._trackers: set[bytes] = set()
        self._accepted: dict[float, Detection2D] = {}
        self._odometry: dict[float, Odometry] = {}
        self._inputs = [
            # First, so that these are handled before a new target that is sent just after them.
            MatchedSubscription(node, String, f"{TRACKER}/target_replaced", self._on_replaced),
            MatchedSubscription(node, DiagnosticStatus, f"{TRACKER}/events", self._on_event, 100),
            MatchedSubscription(node, String, f"{TRACKER}/state", self._on_state, latched=True),
            MatchedSubscription(node, Detection2D, f"{TRACKER}/target", self._on_target, 1),
            MatchedSubscription(node, Detection2DArray, f"{TRACKER}/detections", self._on_all, 1),
            MatchedSubscription(node, Odometry, f"{TRACKER}/target_odometry", self._on_odometry),
        ]
        steady_timer(node, 0.5, self._rematch)

    def _rematch(self) -> None:
        for each in self._inputs:
            each.rematch()

    def _on_replaced(self, old: String) -> None:
        self._lock.forget(f"the target {old.data!r} was replaced by another object", old.data)

    def _on_event(self, event: DiagnosticStatus) -> None:
        if event.message == "dropped":
            self._lock.forget(f"the target {event.name!r} was dropped", event.name)

    def _on_state(self, state: String) -> None:
        # The first is a latched one, which may be older than the sightings that have come.
        if state.data == "none" and self._state not in ("", "none"):
            self._lock.forget("the target was dropped, or the tracker was restarted")
        elif state.data in ("occluded", "lost"):
            self._lock.expect()
        self._state = state.data

    def _on_all(self, array: Detection2DArray) -> None:
        if all(each.id != self._id for each in array.detections) and self._in_order(array.header):
            self._on_miss(array.header)

    def _on_target(self, target: Detection2D) -> None:
        self._check_tracker()
        if self._in_order(target.header):
            self._id = target.id
            if self._on_sighting(target):
                self._keep(self._accepted, target)

    def _on_odometry(self, odometry: Odometry) -> None:
        self._keep(self._odometry, odometry)

    def _keep(self, waiting: dict[float, Any], message: Any) -> None:
        waiting[stamp := stamp_of(message.header)] = message
        if stamp in self._odometry and stamp in self._accepted:
            self._on_pair(self._odometry.pop(stamp), self._accepted.pop(stamp))
        elif len(waiting) > _UNPAIRED:
            del waiting[next(iter(waiting))]

    def _in_order(self, header: Any) -> bool:
        if 0 < self._newest - stamp_of(header) < _OVERTAKEN:
            return False
        self._newest = stamp_of(header)
        return True

    def _check_tracker(self) -> None:
        """Each run of a tracker numbers its targets anew, so an id means nothing outside it."""
        topic = f"{TRACKER}/target"
        now = {bytes(each.endpoint_gid) for each in self._node.get_publishers_info_by_topic(topic)}
        if self._trackers and not now <= self._trackers:
            self._lock.forget(f"another tracker, or a restarted one, publishes {topic}")
        self._trackers = now or self._trackers


def score_of(target: Detection2D) -> float:
    """1 if none was given, which leaves the field at 0."""
    return float(target.results[0].hypothesis.score or 1.0) if target.results else 1.0


def point_of(target: Detection2D) -> tuple[float, float, float] | None:
    """Its measured position in the optical frame, if it has one."""
    for result in target.results[:1]:
        point = result.pose.pose.position
        if result.pose.covariance[0] >= 0 and point.z > 0:
            return point.x, point.y, point.z
    return None
