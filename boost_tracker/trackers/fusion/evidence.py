"""How far a sighting can be believed, judged against the target's own history."""

import math
from typing import NamedTuple

import numpy as np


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


class Verdict(NamedTuple):
    """A sighting's cues, set against the history."""

    match: float = 1.0
    """Near 1 for the target as it usually looks."""
    drop: float = 0.0
    """Near 0 unless something has changed suddenly."""
    strength: float = 1.0
    """The fast filter's peak, as a share of its usual one."""


UNFLATTERED = np.array(Cues(0.35, 0.35, 0.8, 0.55, 0.25, 0.55, 0.9))
"""The models fit the marked frame exactly. These shares of its cues are what to expect next."""
TYPICAL = np.log(Cues(0.4, 0.35, 0.4, 0.7, 2.2, 0.8, 1.0))
LENIENCE = 0.3
"""How far cues above the typical are discounted: a still scene must not set the standard."""
MATCH = np.array(Cues(0.45, 0.3, 0.22, 0.7, 0.15, 0.0, 0.0))
MOST_CREDIT = np.array(Cues(0.3, 0.3, 0.1, 0.1, 0.2, 0.0, 0.0))
"""The powers of the cues in a match, and how far above usual each can make up for the others."""
SUDDEN = np.array(Cues(4.6, 0.0, 0.0, 0.0, 1.2, 0.0, 2.0))
CONTINUITY = 3.3
"""Logistic weights that tell a target that has just gone from one that has only changed."""
USUAL_RATE, RECENT_RATE = 0.04, 0.4


class History:
    """The target's usual cues, and its recent ones."""

    def __init__(self, marked: Cues) -> None:
        self._frames = 0
        self._usual = np.array(marked) * UNFLATTERED
        # The peaks fall furthest on the second frame, and that must not count as a sudden drop.
        self._recent = self._usual * np.array(Cues(0.7, 1, 1, 1, 0.7, 1, 1))
        self._set_standard()

    def learn(self, cues: Cues) -> None:
        self._frames += 1
        values = np.array(cues)
        self._usual += max(USUAL_RATE, 1 / (self._frames + 3)) * (values - self._usual)
        self._recent += RECENT_RATE * (values - self._recent)
        self._set_standard()

    def judge(self, cues: Cues) -> Verdict:
        logs = np.log(cues)
        gains = logs - self._standard
        match = math.exp(MATCH @ np.minimum(gains, MOST_CREDIT))
        drop = SUDDEN @ (np.log(self._recent) - logs) - CONTINUITY * Cues(*gains).continuity
        return Verdict(match, float(drop), cues.fast / float(self._usual[0]))

    def _set_standard(self) -> None:
        usual = np.log(self._usual)
        self._standard = usual - LENIENCE * np.maximum(usual - TYPICAL, 0)
