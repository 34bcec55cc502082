"""Two clicks on the overlay, as the opposite corners of a box."""

import math
import time
from typing import Any, NamedTuple

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.ros.tracker.marking import Marking, MarkRequest
from boost_tracker.targets.frame_cache import CachedFrame

CLICK_SECONDS = 5.0
"""A lone click expires after this long."""
DOUBLE_CLICK_PIXELS = 3.0
"""A second click this near the first is the same corner again."""
_NO_BOX = MarkRequest("click", Box(0, 0, 0, 0))


class Corner(NamedTuple):
    """A first click, and the frame on which the overlay holds still for the second."""

    point: tuple[float, float]
    cached: CachedFrame
    frame: Frame
    expires: float


class Clicks:
    """A pair of clicks is one request.

    Attributes:
        first: A first click, while it waits for the second.
    """

    def __init__(self, camera: CameraInput, marking: Marking, logger: Any) -> None:
        self.first: Corner | None = None
        self._camera, self._marking, self._log = camera, marking, logger

    def add(self, x: float, y: float, stamp: float = 0.0) -> None:
        """A click in the frame's pixels. The stamp, if any, is that of the frame clicked on."""
        self.expire()
        if not self._camera.cache.frames:
            self._marking.refuse(_NO_BOX, "no frame has come")
        elif not (math.isfinite(x) and math.isfinite(y)):
            self._marking.refuse(_NO_BOX, f"the click is at ({x}, {y})")
        elif (first := self.first) is None:
            self._begin(x, y, stamp)
        elif math.dist(first.point, (x, y)) <= DOUBLE_CLICK_PIXELS:
            self._log.info("That is the first corner again; click the opposite one")
        else:
            self.first = None
            (x0, y0), (x1, y1) = first.point, _inside(x, y, first.frame)
            box = Box(min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0))
            self._marking.start(MarkRequest("click", box), first.cached)

    def expire(self) -> None:
        """Call regularly."""
        if self.first is not None and time.monotonic() > self.first.expires:
            self.cancel(f"No second click came within {CLICK_SECONDS:g} s")

    def cancel(self, reason: str) -> None:
        if self.first is not None:
            self.first = None
            self._marking.refuse(_NO_BOX, reason)

    def _begin(self, x: float, y: float, stamp: float) -> None:
        frames = self._camera.cache.frames
        cached = next((each for each in frames if each.stamp == stamp), frames[-1])
        try:
            frame = self._camera.decoded(cached)
        except ValueError as error:
            self._marking.refuse(_NO_BOX, f"the frame is bad: {error}")
            return
        self.first = Corner(_inside(x, y, frame), cached, frame, time.monotonic() + CLICK_SECONDS)
        self._log.info(f"First corner at ({x:g}, {y:g}); click the opposite one")


def _inside(x: float, y: float, frame: Frame) -> tuple[float, float]:
    return min(max(x, 0), frame.width), min(max(y, 0), frame.height)
