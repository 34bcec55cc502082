"""The time that motion is measured in."""

import time
from typing import Any

from rclpy.node import Node

from boost_tracker.world.transforms import stamp_of

_MAX_DELAY = 0.5
"""Seconds. Where any stamp is trusted, an older one is taken to be of another clock."""


class MotionClock:
    """Steady seconds, at the pace of /clock where the node follows that."""

    def __init__(self, node: Node) -> None:
        self._clock: Any = node.get_clock()
        self._wall = self._moved_at = time.monotonic()
        self._stamp = self._now = 0.0

    def now(self) -> float:
        wall, stamp = time.monotonic(), self.stamp()
        simulated = self._clock.ros_time_is_active and self._stamp > 0
        step = max(stamp - self._stamp, 0.0) if simulated else wall - self._wall
        self._now, self._wall, self._stamp = self._now + step, wall, stamp
        self._moved_at = wall if step else self._moved_at
        return self._now

    def stamp(self) -> float:
        """The node's own time, as in headers."""
        return float(self._clock.now().nanoseconds * 1e-9)

    def paused_for(self) -> float:
        """Seconds on the wall clock for which /clock has stood still."""
        return time.monotonic() - self._moved_at

    def age(self, header: Any, limit: float) -> float:
        """Seconds since a stamp, or 0 if unknown. ValueError past `limit`, unless that is 0."""
        age = self.stamp() - stamp if (stamp := stamp_of(header)) else 0.0
        if 0 < limit < abs(age):
            raise ValueError(
                f"its stamp is {age:.2f} s old, past max_age ({limit:g} s). Check the delay, the "
                "clocks and use_sim_time. If a camera's driver stamps its frames early, as usb_cam "
                "does, set the tracker's stamp_on_arrival"
            )
        return age if 0 < age <= (limit or _MAX_DELAY) else 0.0
