"""Which colours are the target's, and which its surroundings', as in Staple."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.chroma import BINS, GREYS
from boost_tracker.features.pixels import colour_likelihood, count_colours
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.common.pixel_boosting.labels import label_pixels
from boost_tracker.trackers.fusion.experts.base import Expert, Lesson, Vote
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import MAP, Candidate, SearchPatch

Floats = NDArray[np.float32]

INSIDE = 0.9
"""The part of a box that is taken to be the target, in its sides."""
RING = 1.8
"""The surroundings that it is compared with, in the same."""
RING_WEIGHT = 0.8
"""How much the target's colours around a box count against it."""
OWN_RATE = 0.01
"""The share of the long-term histogram that each update renews."""
EVERY, RATE = 2, 0.05
"""Frames between updates of the counts, and the share that each renews."""


@kernel(types.float32[:, ::1](reads(types.float32, 2), types.float64, types.float64))
def box_means(values: Floats, width: float, height: float) -> Floats:
    """The mean of the box around each pixel, with odd sides; beyond the border, values are 0.

    It is 1.5 to 2 times as fast as `cv2.blur`, which in OpenCV 5 also wakes a thread pool.
    """
    rows, columns = values.shape
    across, down = int(width / 2), int(height / 2)
    share = np.float32(1 / ((2 * across + 1) * (2 * down + 1)))
    out = np.empty((rows, columns), np.float32)
    strip = np.zeros(columns + 2 * across + 1, np.float32)
    inner, ahead = strip[across + 1 :], strip[2 * across + 1 :]
    for entering in range(rows + down):
        row = entering - down
        if entering < rows:
            for x in range(columns):
                inner[x] += values[entering, x]
        if row > down:
            for x in range(columns):
                inner[x] -= values[row - down - 1, x]
        if row >= 0:
            total = np.float32(0)
            for x in range(across):
                total += inner[x]
            for x in range(columns):
                total += ahead[x] - strip[x]
                out[row, x] = share * total
    return out


@kernel(
    types.UniTuple(types.float64, 2)(
        reads(types.uint16, 1), reads(types.float32, 1), *[types.int64] * 4
    )
)
def _bhattacharyya(
    bins: NDArray[np.uint16], own: Floats, row: int, column: int, down: int, across: int
) -> tuple[float, float]:
    """How like `own` the histogram about a pixel is: with brightness, and with hues alone."""
    counts, total = np.zeros(BINS, np.float32), np.float32(0)
    for i in range(max(row - down, 0), min(row + down + 1, MAP)):
        for j in range(max(column - across, 0), min(column + across + 1, MAP)):
            weight = np.float32(2.1 - ((i - row) / down) ** 2 - ((j - column) / across) ** 2)
            counts[bins[i * MAP + j]] += weight
            total += weight
    whole = hues = np.float32(0)
    for i in range(BINS):
        whole += np.sqrt(counts[i] * own[i])
    for hue in range(BINS // GREYS):
        seen = known = np.float32(0)
        for i in range(hue, BINS, BINS // GREYS):
            seen, known = seen + counts[i], known + own[i]
        hues += np.sqrt(seen * known)
    return float(whole) / math.sqrt(total), float(hues) / math.sqrt(total)


def box_levels(likelihood: Floats, width: float, height: float) -> tuple[Floats, Floats]:
    """The mean of a map in the box around each pixel, and in that box with its ring."""
    width, height = INSIDE * width, INSIDE * height
    return box_means(likelihood, width, height), box_means(likelihood, RING * width, RING * height)


class ColourCounts(Expert):
    """Running counts of colours in the box and around it."""

    CUES = COLOUR_CUES = "colour inside", "colour contrast", "colour histogram", "colour hues"

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        super().__init__(marked, options)
        self._counts = np.zeros((BINS, 2), np.float32)
        self._frames = 0.0
        self._count(marked, 1.0)
        self._own, self._views = self._distinctive(), 1

    def likelihood(self, bins: NDArray[np.uint16], columns: int) -> Floats:
        """For each pixel: from 1 for a colour of the target alone to −1 for the reverse."""
        values = np.empty(len(bins), np.float32)
        colour_likelihood(bins, self._counts, values)
        return values.reshape(-1, columns)

    def votes(self, patch: SearchPatch) -> Iterable[Vote]:
        likelihood = patch.maps["colour"] = self.likelihood(patch.bins, MAP)
        inside, around = box_levels(likelihood, 2 * patch.target[0], 2 * patch.target[1])
        patch.maps["colour levels"] = inside, around
        share = self.options.colour_share / 2
        return (share, inside), (-share * RING_WEIGHT, around)

    def cues(self, candidate: Candidate) -> Sequence[float]:
        patch = candidate.patch
        maps = patch.maps
        inside, around = (levels.item(candidate.at) for levels in maps["colour levels"])
        width, height = patch.target
        matches = _bhattacharyya(patch.bins, self._own, *candidate.at, int(height), int(width))
        return inside, inside - around, *(math.log(match + 0.1) for match in matches)

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        self._frames += lesson.frames
        if self._frames >= EVERY:
            self._count(target, RATE * self._frames / EVERY)
            self._frames = 0.0
            if lesson.settled:
                self._views += 1
                self._own += np.float32(max(OWN_RATE, 1 / self._views)) * (
                    self._distinctive() - self._own
                )

    def _distinctive(self) -> Floats:
        """The target's histogram, less the colours that are as common around it. It sums to 1."""
        target, around = self._counts.T
        own: Floats = np.maximum(target - around, np.float32(0.02) * target)
        own /= own.sum() + np.float32(1e-6)
        return own

    def _count(self, target: Candidate, rate: float) -> None:
        patch = target.patch
        labels, weights = label_pixels(MAP, *patch.in_map(target.pose), *patch.visible, True)
        self._counts *= np.float32(1 - rate)
        count_colours(patch.bins, labels, weights * np.float32(rate), self._counts)
