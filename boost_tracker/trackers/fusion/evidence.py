"""How far a sighting can be believed, judged against the target's own history."""

import math
from operator import mul, truediv
from typing import NamedTuple


class Cues(NamedTuple):
    """What is measured at a sighting. Each is positive, and higher on the target."""

    fast: float
    """The fast filter's peak."""
    slow: float
    """The slow filter's."""
    contrast: float
    """How much more the box has the target's colours than its ring does."""
    likeness: float
    """The cosine between its cells and their running mean."""
    distinctness: float
    """The fast filter's peak over the best other one in the view."""
    continuity: float
    """The cosine between its cells and those of the last few frames."""
    colour: float
    """How much the box has the target's colours."""

    def toward(self, other: "Cues", share: float) -> "Cues":
        return Cues(*[a + share * (b - a) for a, b in zip(self, other, strict=True)])


class Verdict(NamedTuple):
    """A sighting's cues, set against the history."""

    match: float = 1.0
    """Near 1 for the target as it usually looks."""
    drop: float = 0.0
    """Near 0 unless something has changed suddenly."""
    strength: float = 1.0
    """The fast filter's peak, as a share of its usual one."""


UNFLATTERED = Cues(0.35, 0.35, 0.8, 0.55, 0.25, 0.55, 0.9)
"""The models fit the marked frame exactly. These shares of its cues are what to expect next."""
TYPICAL = Cues(0.4, 0.35, 0.4, 0.7, 2.2, 0.8, 1.0)
LENIENCE = 0.3
"""How far cues above the typical are discounted: a still scene must not set the standard."""
MATCH = Cues(0.45, 0.3, 0.22, 0.7, 0.15, 0.0, 0.0)
MOST_CREDIT = Cues(1.35, 1.35, 1.105, 1.105, 1.22, 1.0, 1.0)
"""The powers of the cues in a match, and how far above usual each can make up for the others."""
SUDDEN = Cues(4.6, 0.0, 0.0, 0.0, 1.2, 0.0, 2.0)
CONTINUITY = 3.3
"""Logistic weights that tell a target that has just gone from one that has only changed."""
USUAL_RATE, RECENT_RATE = 0.04, 0.4


class History:
    """The target's usual cues, and its recent ones. For so few, NumPy is slower than lists."""

    def __init__(self, marked: Cues) -> None:
        self._frames = 0
        self._usual = Cues(*map(mul, marked, UNFLATTERED))
        # The peaks fall furthest on the second frame, and that must not count as a sudden drop.
        self._recent = Cues(*map(mul, self._usual, Cues(0.7, 1, 1, 1, 0.7, 1, 1)))
        self._set_standard()

    def learn(self, cues: Cues) -> None:
        self._frames += 1
        self._usual = self._usual.toward(cues, max(USUAL_RATE, 1 / (self._frames + 3)))
        self._recent = self._recent.toward(cues, RECENT_RATE)
        self._set_standard()

    def judge(self, cues: Cues) -> Verdict:
        gains = Cues(*map(truediv, cues, self._standard))
        match = math.prod(map(pow, map(min, gains, MOST_CREDIT), MATCH))
        fall = math.prod(map(pow, map(truediv, self._recent, cues), SUDDEN))
        drop = math.log(fall / gains.continuity**CONTINUITY)
        return Verdict(match, drop, cues.fast / self._usual.fast)

    def _set_standard(self) -> None:
        self._standard = [
            usual * (typical / usual) ** LENIENCE if usual > typical else usual
            for usual, typical in zip(self._usual, TYPICAL, strict=True)
        ]
