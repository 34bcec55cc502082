"""Whether enough of the target shows for its box to be reported.

The presence model asks whether a box is on the target, and rightly stays sure of one that is half
behind a tree or half out of the picture. But such a box is a poor measurement, so the score is that
probability times this one.
"""

import math

from boost_tracker.geometry import Box

SECONDS = 0.1
"""The time constant with which the peak's shortfall is smoothed."""
SHORTFALL, SHORTFALL_SPREAD = 0.62, 0.08
"""The log ratio of the fast filter's usual peak to its present one that gives even odds."""
IN_VIEW, IN_VIEW_SPREAD = 0.55, 0.04
"""The share of the box inside the frame that does."""


class Visibility:
    def __init__(self) -> None:
        self._shortfall = 0.0

    def of(self, shortfall: float, box: Box, size: tuple[int, int], seconds: float) -> float:
        """The chance, for a followed target in a frame of this size."""
        self._shortfall += -math.expm1(-seconds / SECONDS) * (shortfall - self._shortfall)
        in_view = box.clipped(*size).area / box.area
        margins = (
            (SHORTFALL - self._shortfall) / SHORTFALL_SPREAD,
            (in_view - IN_VIEW) / IN_VIEW_SPREAD,
        )
        return math.prod(0.5 + 0.5 * math.tanh(margin / 2) for margin in margins)
