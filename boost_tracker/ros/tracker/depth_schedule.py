"""Whether a frame should wait for depth. A driver aligns depth after it has sent the colour."""

import statistics
from collections import deque
from collections.abc import Iterable
from itertools import pairwise

MAX_WAIT = 0.025
"""Seconds for which a frame may wait."""
REMEMBERED = 8


class DepthSchedule:
    """Predicts the next depth image from the stamps and delays of the last ones.

    All times are in seconds. Arrivals are on a steady clock.
    """

    def __init__(self) -> None:
        self._frames: deque[tuple[float, float]] = deque(maxlen=REMEMBERED)
        self._depths: deque[float] = deque(maxlen=REMEMBERED)
        self._lags: deque[float] = deque([0.0], maxlen=REMEMBERED)

    def add_frame(self, stamp: float, arrival: float) -> None:
        self._frames.append((stamp, arrival))

    def add_depth(self, stamp: float, arrival: float) -> None:
        self._depths.append(stamp)
        if self._frames:
            frame_stamp, frame_arrival = min(self._frames, key=lambda each: abs(each[0] - stamp))
            ahead = stamp - frame_stamp > self._frame_period() / 2
            self._lags.append(0.0 if ahead else arrival - frame_arrival)

    @property
    def due(self) -> bool:
        """Whether the next depth image belongs to the newest frame, and usually comes in time."""
        if len(self._frames) < 2 or len(self._depths) < 2:
            return False
        expected = self._depths[-1] + _period(self._depths)
        # A depth image belongs to the first frame that is at most half a period before it.
        half, (previous, _), (newest, _) = self._frame_period() / 2, *list(self._frames)[-2:]
        has_its_own = abs(newest - self._depths[-1]) < half
        in_time = statistics.median(self._lags) < MAX_WAIT
        return previous + half < expected <= newest + half and in_time and not has_its_own

    def _frame_period(self) -> float:
        return _period([stamp for stamp, _ in self._frames])


def _period(stamps: Iterable[float]) -> float:
    return statistics.median([later - earlier for earlier, later in pairwise(stamps)] or [0.0])
