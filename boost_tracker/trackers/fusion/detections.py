"""A detector's boxes, which come late and seldom. They say where things are, never who."""

import math
from collections import deque

from boost_tracker.geometry import Box
from boost_tracker.trackers.common.context import Context
from boost_tracker.trackers.fusion.pose import Pose

HISTORY = 256
"""Frames for which the target's box is kept, to be compared with a late detection."""
MATCH_IOU = 0.25
"""From which a detection is on the target."""
GAIN = 0.5
"""How far each matched detection moves the correction, since a detector's boxes are noisy."""
SECONDS = 3.0
"""The time constant with which a correction fades."""
QUEUE = 16
"""The most detections that wait to be examined."""


class Detections:
    """Matches detections to where the target was on their frame.

    Attributes:
        unmatched: The latest detections of other things, the nearest to the target first.
    """

    def __init__(self) -> None:
        self.unmatched: deque[Pose] = deque()
        self._history: deque[tuple[float, Box | None]] = deque(maxlen=HISTORY)
        self._correction = [0.0] * 4

    def take(self, context: Context, now: float, expected: Pose) -> None:
        """Take in the detections that came with this frame, before its target is known."""
        if not context.detections:
            return
        then = now - context.detections_age
        _, target = min(
            [*self._history, (now, self._present(expected))], key=lambda each: abs(each[0] - then)
        )
        boxes = [box for box in context.detections if min(box.w, box.h) > 0]
        matches = [box for box in boxes if target and box.overlap(target) > MATCH_IOU]
        # With two on the target, one is an occluder, and there is no telling which.
        if target and len(matches) == 1:
            own, (match,) = Pose.of(target), matches
            wanted = (
                *own.offset_of(*match.centre),
                math.log(match.w / own.w),
                math.log(match.h / own.h),
            )
            self._correction = [
                a + GAIN * (b - a) for a, b in zip(self._correction, wanted, strict=True)
            ]
        others = sorted((box for box in boxes if box not in matches), key=expected.box.distance)
        self.unmatched = deque(map(Pose.of, others[:QUEUE]))

    def corrected(self, box: Box | None, now: float, seconds: float) -> Box | None:
        """The frame's box of the target, if it has one, as the detector would draw it."""
        self._history.append((now, box))
        kept = math.exp(-seconds / SECONDS) if box else 0.0
        self._correction = [kept * each for each in self._correction]
        return Pose.of(box).changed(*self._correction).box if box and any(self._correction) else box

    def _present(self, expected: Pose) -> Box | None:
        return expected.box if not self._history or self._history[-1][1] else None
