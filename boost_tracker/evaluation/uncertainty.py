"""How far a figure would move with other labels of the same footage: 95% intervals.

Neighbouring frames fail together, so the unit is a block of consecutive labels, and the interval
is Student's over the blocks. With many sequences, each is one block.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boost_tracker.evaluation.metrics import Floats, Tally, share

BLOCKS = 10
"""Blocks in all, at least. More would be too short to be independent; fewer widen the interval."""


class Estimate(NamedTuple):
    """A value, and half the width of its interval: infinite if there are too few labels."""

    value: float
    margin: float

    @property
    def beyond_noise(self) -> bool:
        """For a difference, whether its interval leaves out zero."""
        return abs(self.value) > self.margin

    def as_share(self) -> str:
        return "{:.3f} [{:.3f}, {:.3f}]".format(self.value, *self.interval(0.0))

    def as_difference(self) -> str:
        return "{:+.3f} [{:+.3f}, {:+.3f}]".format(self.value, *self.interval(-1.0))

    def interval(self, lowest: float) -> tuple[float, float]:
        """Both ends, within what is possible: from `lowest` to 1."""
        return max(self.value - self.margin, lowest), min(self.value + self.margin, 1.0)


def estimate(tallies: Sequence[Tally], minus: Sequence[Tally] | None = None) -> Estimate:
    """A figure's mean over sequences, or its paired difference from another tracker's.

    Each takes one tally for each sequence. Sequences that do not define the figure are left out.
    """
    groups = zip(*([tallies] if minus is None else [tallies, minus]), strict=True)
    defined = [group for group in groups if not any(math.isnan(share(t)) for t in group)]
    if not defined:
        return Estimate(math.nan, math.inf)
    blocks = [_block_values(group, math.ceil(BLOCKS / len(defined))) for group in defined]
    value = float(np.mean([values.mean() for values in blocks]))
    freedom = sum(map(len, blocks)) - 1
    if freedom < 2:
        return Estimate(value, math.inf)
    deviations = np.concatenate([(values - value) / len(values) for values in blocks]) / len(blocks)
    error = math.sqrt(float(deviations @ deviations) * (freedom + 1) / freedom)
    return Estimate(value, _student(freedom) * error)


def _block_values(group: Sequence[Tally], count: int) -> Floats:
    """What each block says of the first tally's share less the second's. Their mean is exact."""
    rows = np.flatnonzero(sum(tally[:, 1] for tally in group))
    blocks = np.array_split(rows, min(count, len(rows)))
    values = np.zeros(len(blocks))
    for sign, tally in zip((1, -1), group, strict=False):
        parts, wholes = np.array([tally[block].sum(axis=0) for block in blocks]).T
        # A ratio's linear part (the delta method), which holds for a block whose whole is zero too.
        values += sign * (share(tally) + (parts - share(tally) * wholes) / wholes.mean())
    return values


def _student(freedom: int) -> float:
    """The 97.5% quantile of Student's t, within 1% (Abramowitz and Stegun, 26.7.5)."""
    return float(np.polyval([1.592, 2.556, 2.823, 2.372, 1.960], 1 / freedom))
