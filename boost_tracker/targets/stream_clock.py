"""Time in a stream whose camera may pause, and whose clock may be set while it runs."""

import statistics
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from boost_tracker.trackers.common.frame_clock import DEFAULT_INTERVAL

PAUSE_SECONDS = 2.0
"""A gap between frames is a pause when it is longer than this..."""
PAUSE_INTERVALS = 4
"""...and than this many of the camera's usual intervals, so that a slow camera never pauses."""
REMEMBERED_INTERVALS = 5


class Moment(NamedTuple):
    """A frame's stamp and the time of its arrival, in seconds. Either may stand still or jump."""

    stamp: float = 0.0
    clock: float = 0.0


UNTIMED = Moment()


class StreamClock:
    """Tells running time from pauses and from steps of the clock.

    A gap in the stamps alone is a clock that was set forward. A gap in the arrivals alone is a bag
    that was paused. Only a gap in both is time in which the world went on unseen.

    Attributes:
        elapsed: Seconds in which frames arrived. A gap counts as one usual interval.
        paused: Whether a pause came before the latest frame.
    """

    def __init__(self, start: Moment | None = None) -> None:
        """`start` is the latest frame's moment, if there has been one."""
        self.elapsed, self.paused = 0.0, False
        self._last, self._stepped = start, 0.0
        self._intervals = deque([DEFAULT_INTERVAL], maxlen=REMEMBERED_INTERVALS)
        self._waits = deque([DEFAULT_INTERVAL], maxlen=REMEMBERED_INTERVALS)

    @property
    def longest_wait(self) -> float:
        """Seconds without an arrival after which the camera counts as silent."""
        return _longest_gap(self._waits)

    def stamp(self, moment: Moment) -> float:
        """The stamp to give a tracker: the frame's own, less the steps of the clock so far."""
        return moment.stamp - self._stepped

    def tick(self, now: Moment) -> None:
        """Go on to the next frame."""
        last, self._last = self._last or now, now
        by_stamp, by_clock = now.stamp - last.stamp, now.clock - last.clock
        usual, longest = statistics.median(self._intervals), _longest_gap(self._intervals)
        interval = by_stamp if by_stamp > 0 else by_clock if by_clock > 0 else usual
        self.paused = min(interval, by_clock) > longest
        self.elapsed += interval if interval <= longest else usual
        if by_stamp > longest and not self.paused:
            self._stepped += by_stamp - usual
        self._intervals.append(interval)
        self._waits.append(by_clock)


def _longest_gap(intervals: Iterable[float]) -> float:
    return max(PAUSE_SECONDS, PAUSE_INTERVALS * statistics.median(intervals))
