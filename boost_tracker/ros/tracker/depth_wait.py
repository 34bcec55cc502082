"""Holding a frame back for its depth, while the node goes on with its other work."""

import time
from collections.abc import Callable

from rclpy.node import Node

from boost_tracker.ros.common.running import steady_timer
from boost_tracker.ros.tracker.depth_schedule import MAX_WAIT, DepthSchedule
from boost_tracker.targets.frame_cache import CachedFrame


class DepthWait:
    """A frame whose depth is due goes on when that comes, or the next frame, or after MAX_WAIT."""

    def __init__(
        self, node: Node, on_frame: Callable[[CachedFrame], None], take_depth: Callable[[], None]
    ) -> None:
        """`take_depth` passes each queued depth image to `add_depth`."""
        self._on_frame, self._take_depth = on_frame, take_depth
        self._schedule = DepthSchedule()
        self._held: CachedFrame | None = None
        self._timer = steady_timer(node, MAX_WAIT, self.release)
        self._timer.cancel()

    def add_frame(self, frame: CachedFrame, needs_depth: bool) -> None:
        self.release()
        self._schedule.add_frame(frame.stamp, frame.arrival)
        self._take_depth()
        if needs_depth and self._schedule.due:
            self._held = frame
            self._timer.reset()
        else:
            self._on_frame(frame)

    def add_depth(self, stamp: float) -> None:
        self._schedule.add_depth(stamp, time.monotonic())
        if self._held is not None and not self._schedule.due:
            self.release()

    def release(self) -> None:
        """Pass on the frame that waits, if one does."""
        if self._held is not None:
            held, self._held = self._held, None
            self._timer.cancel()
            self._on_frame(held)
