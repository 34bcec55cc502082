"""What is told to the user: the best estimate of the box, and the chance that it is right.

Nothing here feeds back into the models, so a correction cannot build on itself.
"""

import math

from boost_tracker.geometry import Box
from boost_tracker.trackers.base import Result
from boost_tracker.trackers.fusion.appearance import Sighting

SECOND_SHARE, SHARE_SLOPE = 0.55, 0.7
"""The companion's part in the box when the filter has no peak, and how it falls with the peak."""
LEAD, SIZE_RATE = 1.5, 0.2
"""The size filters lag, so the size is carried on by this much of its lead over its recent mean."""
LEVEL_RATE, STRENGTH_RATE, AGREEMENT_RATE = 0.3, 0.2, 0.1
"""How fast the running match, the running peak and the agreement with the companion move."""
STRENGTH_WEIGHT = 0.63
"""The presence is at most this times the running peak. A look-alike that passes in front has the
target's colours and outline, and only the fast filter tells that it is something else."""
AGREEMENT_WEIGHT, COLOUR_WEIGHT = 0.4, 0.6
"""How much agreement with the companion, and the target's colours, make up for a poor match."""


class Reporter:
    """Smooths what is known of the target over the last few frames."""

    def __init__(self, marked: Box) -> None:
        self._aspect = marked.w / marked.h
        self._level, self._agreement, self._presence = 0.0, 0.8, 1.0
        self._strength = 0.0
        self._recent: Box | None = None

    def interrupt(self) -> None:
        """The target was not seen: its size before says nothing of how it changes after."""
        self._recent = None

    def weigh(self, found: Sighting, second: Box | None) -> float:
        """The presence: a match in which the last few frames, colour and the companion count."""
        overlap = second.overlap(found.box) if second else 0.0
        self._level += LEVEL_RATE * (math.log(found.match) - self._level)
        self._agreement += AGREEMENT_RATE * (overlap - self._agreement)
        colour = COLOUR_WEIGHT * math.log(found.cues.colour / 0.8)
        self._presence = math.exp(self._level + colour + AGREEMENT_WEIGHT * (overlap - 0.7))
        self._strength += STRENGTH_RATE * (math.log(found.verdict.strength) - self._strength)
        return min(self._presence, STRENGTH_WEIGHT * math.exp(self._strength))

    def result(self, found: Sighting, box: Box, second: Box | None) -> Result:
        """The filters' box, corrected by the companion's as far as they are unsure."""
        self._recent = recent = (self._recent or box).toward(box, 1.0, SIZE_RATE)
        across, down = (box.w / recent.w) ** LEAD, (box.h / recent.h) ** LEAD
        if second:
            share = max(SECOND_SHARE - SHARE_SLOPE * found.cues.fast, 0.03)
            box = box.toward(second, share, share)
        return Result(box.grown(across, down), self._score(found, box))

    def _score(self, found: Sighting, box: Box) -> float:
        """The chance of an overlap above 0.5, by a logistic fit to the tuning sequences.

        A box is less often right when its aspect has changed, or when it is a few pixels wide.
        """
        logit = (
            -3.21
            + 1.67 * math.log(found.cues.slow)
            + 4.15 * self._agreement
            + 0.47 * math.log(min(self._presence, 1.0))
            - 2.82 * abs(math.log(box.w / box.h / self._aspect))
            + 1.11 * math.log(min(max(math.sqrt(box.area), 15.0), 80.0))
        )
        return 0.5 + 0.5 * math.tanh(logit / 2)
