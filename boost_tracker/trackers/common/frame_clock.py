"""A tracker's time, from stamps that may be missing, stand still or step back."""

import math
import numbers

DEFAULT_INTERVAL = 1 / 30
"""Seconds between frames that have no stamps."""
SMOOTHING = 0.1
"""How far the usual interval moves toward each new one."""


class FrameClock:
    """Counts seconds from the marked frame. A stamp that does not advance is one usual frame.

    Attributes:
        now: Seconds from the marked frame to this one.
        interval: Seconds from the last frame to this one.
        stamp: This frame's own stamp, if it has one.
    """

    def __init__(self, stamp: float | None = None) -> None:
        self.stamp = _checked(stamp)
        self.now = 0.0
        self.interval = self._usual = DEFAULT_INTERVAL
        self._measured = 0

    def tick(self, stamp: float | None) -> None:
        """Go on to the next frame."""
        last, self.stamp = self.stamp, _checked(stamp)
        if last is None or self.stamp is None or self.stamp <= last:
            self.interval = self._usual
        else:
            self.interval = self.stamp - last
            self._measured += 1
            # A pause says nothing of the camera's rate, so it counts as two frames at most.
            counted = self.interval if self._measured == 1 else min(self.interval, 2 * self._usual)
            self._usual += max(SMOOTHING, 1 / self._measured) * (counted - self._usual)
        self.now += self.interval


def _checked(stamp: float | None) -> float | None:
    if stamp is None:
        return None
    if not isinstance(stamp, numbers.Real) or not math.isfinite(stamp):
        raise ValueError(f"a stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)
