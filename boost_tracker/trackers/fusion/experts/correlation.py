"""The target's layout: a fast and a slow correlation filter, spatially regularised as in SRDCF."""

import copy
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.correlation import CorrelationFilter
from boost_tracker.learning.fourier import Fourier
from boost_tracker.trackers.fusion.experts.base import RECALLED_FRAMES, Expert, Lesson, Vote
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import (
    BAND,
    CELLS,
    FINE,
    GRID,
    Candidate,
    SearchPatch,
    places,
)
from boost_tracker.trackers.fusion.pose import Pose

Floats = NDArray[np.float32]

LABEL_SIGMA = 0.95
"""In cells."""
RIDGE = 0.3
"""The penalty on a weight at the box's centre."""
RIM_RIDGE = 4.0
"""How many times more it is at an edge."""
FIRST_STEPS, STEPS = 30, 3
"""Conjugate gradients on the marked frame, and at each later solve."""
EAGER_FRAMES = 10
"""The fast filter is solved on each of its first frames, and then on every second one."""
SLOW_EVERY, SLOW_RATE = 6, 0.03
"""Frames between the slow filter's samples, and the share of it that each renews."""
ANCHOR = 0.1
"""The share of the slow memory that is always the marked frame."""
FAST_REJECTION, SLOW_REJECTION = 0.04, 0.02
"""The weight of one view of a distractor, in each memory."""
NOISE = 0.05
"""Added to a response before its logarithm is taken, since one this small means nothing."""


@kernel(types.float64(reads(types.float32, 2), *[types.int64] * 4))
def highest_elsewhere(values: Floats, row: int, column: int, down: int, across: int) -> float:
    """The highest positive value further than `down` or `across` from a place."""
    best = np.zeros(values.shape[1], np.float32)
    for i in range(len(values)):
        reach = across if abs(i - row) <= down else -1
        for j in range(len(best)):
            value = values[i, j]
            best[j] = value if value > best[j] and abs(j - column) > reach else best[j]
    return float(best.max())


class CorrelationFilters(Expert):
    """Two least-squares filters over the same cells, which forget at different rates."""

    CUES = "fast peak", "slow peak", "distinctness"

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        super().__init__(marked, options)
        patch = marked.patch
        width, height = patch.target
        # An even number of cells each way, so that the weights share the patch's grid.
        columns, rows = (places(n, n) for n in (2 * round(width / 2), 2 * round(height / 2)))
        rim = (2 * columns / width) ** 2 + (2 * rows[:, None] / height) ** 2
        ridge = np.repeat(RIDGE * (1 + RIM_RIDGE * rim[:, None] ** 2), patch.cells.shape[1], axis=1)
        self._frames, self._slow_frames, self._slow_samples = 0, 0.0, 0
        self._first = patch.spectrum, CELLS.gaussian(0.0, 0.0, LABEL_SIGMA)
        self._fast = CorrelationFilter(Fourier(rows, columns, GRID, BAND), ridge.astype(np.float32))
        self._fast.add(*self._first, 0.0, 1.0)
        self._fast.solve(FIRST_STEPS)
        self._slow = copy.deepcopy(self._fast)

    def votes(self, patch: SearchPatch) -> Iterable[Vote]:
        fast = patch.maps["fast"] = FINE.backward(self._fast.respond(patch.spectrum))[:, 0]
        slow = patch.maps["slow"] = FINE.backward(self._slow.respond(patch.spectrum))[:, 0]
        share, slow_share = 1 - self.options.colour_share, self.options.slow_share
        return (share * (1 - slow_share), fast), (share * slow_share, slow)

    def cues(self, candidate: Candidate) -> Sequence[float]:
        patch, at = candidate.patch, candidate.at
        fast, (width, height) = patch.maps["fast"], patch.target
        other = highest_elsewhere(fast, *at, int(height), int(width))
        peaks = fast.item(at), patch.maps["slow"].item(at), other
        own, slow, other = (math.log(max(peak, 0.0) + NOISE) for peak in peaks)
        return own, slow, own - other

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        """Each memory is a plain mean until it has seen as many frames as it holds."""
        self._frames += 1
        self._slow_frames += lesson.frames
        spectrum = target.patch.spectrum
        label = CELLS.gaussian(*target.patch.place_of(target.pose), LABEL_SIGMA)
        rate = max(
            self.options.learning_rate * lesson.frames, min(lesson.frames, 1) / (self._frames + 3)
        )
        self._fast.add(spectrum, label, 1 - rate, rate)
        if self._frames % 2 or self._frames < EAGER_FRAMES:
            self._fast.solve(STEPS)
        # The slow filter takes the frames on which the fast one is not solved, to spread the work.
        if self._frames % 2 == 0 and self._slow_frames >= SLOW_EVERY and lesson.settled:
            self._slow_frames, self._slow_samples = 0.0, self._slow_samples + 1
            rate = max(SLOW_RATE, 1 / (self._slow_samples + 2))
            self._slow.add(spectrum, label, 1 - rate, rate * (1 - ANCHOR))
            self._slow.add(*self._first, 1.0, rate * ANCHOR)
            self._slow.solve(STEPS)

    def recall(self, view: Candidate) -> None:
        """Both filters become the mean of all the views."""
        self._slow_samples += 1
        self._frames += int(RECALLED_FRAMES)
        rate, label = 1 / (self._slow_samples + 1), CELLS.gaussian(0.0, 0.0, LABEL_SIGMA)
        for each in self._fast, self._slow:
            each.add(view.patch.spectrum, label, 1 - rate, rate)
            each.solve(2 * STEPS)

    def reject(self, distractor: Candidate, target: Pose) -> None:
        patch = distractor.patch
        place = patch.place_of(target)
        label = CELLS.gaussian(*place, LABEL_SIGMA) * np.float32(patch.strength_at(*place))
        self._fast.add(patch.spectrum, label, 1.0, FAST_REJECTION)
        self._slow.add(patch.spectrum, label, 1.0, SLOW_REJECTION)
