"""Who the target is: its HOG, brightness and colour against a gallery and against distractors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.gradients import ORIENTATIONS
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.fusion.experts.base import RECALLED_FRAMES, Expert, Lesson
from boost_tracker.trackers.fusion.gallery import FIRST, LAST, MEAN, Gallery, block_distances
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import GRID, Candidate
from boost_tracker.trackers.fusion.pose import Pose

Floats = NDArray[np.float32]

SIDE = 8
"""A descriptor samples the box at this many places each way."""
HOG = 2 * ORIENTATIONS
QUARTER = SIDE * SIDE // 4
BLOCKS = np.cumsum([0, *[HOG * QUARTER] * 4, SIDE * SIDE, 2 * SIDE * SIDE])
"""Where a descriptor's blocks start: HOG of each quarter of the box, brightness, and colour."""
SUMMARY = 3 * 8 + 4 * ORIENTATIONS
"""The values after them, for the boosted learner: colours of 4×2 parts, and HOG of quarters."""


@kernel(types.float32[::1](reads(types.float32, 3), *[types.float64] * 4))
def _describe(cells: Floats, x: float, y: float, width: float, height: float) -> Floats:
    """A box's cells, sampled bilinearly. HOG and brightness get zero mean and unit length."""
    out = np.zeros(SIDE * SIDE * (HOG + 3) + SUMMARY, np.float32)
    half, places = SIDE // 2, SIDE * SIDE
    for i in range(SIDE):
        row = min(max(y + GRID / 2 - 0.5 + ((i + 0.5) / SIDE - 0.5) * height, 0.0), GRID - 1.001)
        top, down = int(row), np.float32(row - int(row))
        for j in range(SIDE):
            column = x + GRID / 2 - 0.5 + ((j + 0.5) / SIDE - 0.5) * width
            column = min(max(column, 0.0), GRID - 1.001)
            left, across = int(column), np.float32(column - int(column))
            place = (i // half * 2 + j // half) * QUARTER + i % half * half + j % half
            for k in range(HOG + 3):
                a, b = cells[top, k, left], cells[top, k, left + 1]
                c, d = cells[top + 1, k, left], cells[top + 1, k, left + 1]
                upper, lower = a + across * (b - a), c + across * (d - c)
                index = place * HOG + k if k < HOG else k * places + i * SIDE + j
                out[index] = value = upper + down * (lower - upper)
                if k >= HOG:
                    out[-SUMMARY + (k - HOG) * 8 + i // 2 * 2 + j // half] += value / 4
                elif k < ORIENTATIONS:
                    out[-SUMMARY + 24 + k * 4 + place // QUARTER] += value / 4
    unsigned = light = np.float32(0)
    for place in range(places):
        light += out[HOG * places + place] / places
        for k in range(ORIENTATIONS):
            unsigned += out[place * HOG + k] / (places * ORIENTATIONS)
    for place in range(places):
        out[HOG * places + place] -= light
        for k in range(ORIENTATIONS):
            out[place * HOG + k] -= unsigned
    for start, end, floor in (0, HOG, 0.5), (HOG, HOG + 1, 0.01):
        energy = np.float32(floor)
        for i in range(start * places, end * places):
            energy += out[i] * out[i]
        for i in range(start * places, end * places):
            out[i] /= math.sqrt(energy)
    for i in range((HOG + 1) * places, (HOG + 3) * places):
        out[i] /= SIDE
    return out


@kernel(types.float64[::1](reads(types.float32, 2), types.int64))
def _cues(distances: Floats, own: int) -> NDArray[np.float64]:
    """`Identity.CUES` but the last, from the distances to `own` views and then to negatives."""
    shape, light, colour = np.empty((3, len(distances)))
    for i in range(len(distances)):
        shape[i] = distances[i, 0] + distances[i, 1] + distances[i, 2] + distances[i, 3]
        light[i], colour[i] = distances[i, 4], math.log(distances[i, 5] + 0.001)
    best, nearest_other, least_light, least_colour = FIRST, 4.0, 4.0, 4.0
    whole = np.empty(len(distances))
    for i in range(len(distances)):
        whole[i] = shape[i] + 0.5 * light[i] + 4 * distances[i, 5]
        if i >= own:
            nearest_other = min(nearest_other, whole[i])
        elif i >= FIRST:
            best = i if whole[i] < whole[best] else best
            least_light, least_colour = min(least_light, light[i]), min(least_colour, colour[i])
    worst = max(distances[best, 0], distances[best, 1], distances[best, 2], distances[best, 3])
    out = np.empty(11)
    out[0], out[1], out[2], out[3] = shape[LAST], shape[MEAN], shape[FIRST], shape[best]
    out[4], out[5], out[6] = worst, math.sqrt(light[LAST]), math.sqrt(least_light)
    out[7], out[8], out[9] = colour[LAST], colour[FIRST], least_colour
    out[:10] = -out[:10]  # A cue is higher on the target.
    out[10] = math.log((nearest_other + 0.2) / (whole[best] + 0.2))
    return out


class GalleryExpert(Expert, ABC):
    """Keeps a gallery of descriptors. Its last cue is the vote of the gallery's boosted learner.

    Attributes:
        FEATURES: How many values, at a descriptor's end, that learner takes.
    """

    FEATURES: ClassVar[int]

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        """The first negatives are the four boxes beside the marked one."""
        super().__init__(marked, options)
        width, height = marked.patch.target
        beside = (-width, 0), (width, 0), (0, -height), (0, height)
        negatives = [self.describe(replace(marked, x=x, y=y)) for x, y in beside]
        self.gallery = Gallery(self._descriptor(marked), negatives, self.FEATURES)

    @abstractmethod
    def describe(self, candidate: Candidate) -> Floats:
        """The descriptor of the patch's box at the candidate's `x` and `y`."""

    @abstractmethod
    def compare(self, descriptor: Floats) -> Sequence[float]:
        """The other cues."""

    def cues(self, candidate: Candidate) -> Sequence[float]:
        descriptor = self._descriptor(candidate)
        return [*self.compare(descriptor), self.gallery.margin(descriptor)]

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        self.gallery.learn(self._descriptor(target), lesson)

    def recall(self, view: Candidate) -> None:
        self.gallery.learn(self._descriptor(view), Lesson(RECALLED_FRAMES, 0.0, False))
        self.gallery.admit(self._descriptor(view))

    def reject(self, distractor: Candidate, target: Pose) -> None:
        self.gallery.reject(self._descriptor(distractor))

    def _descriptor(self, candidate: Candidate) -> Floats:
        if self not in candidate.notes:
            candidate.notes[self] = self.describe(candidate)
        descriptor: Floats = candidate.notes[self]
        return descriptor


class Identity(GalleryExpert):
    """Compares a candidate's cells with views of the target and of distractors."""

    COLOUR_CUES = "colour to last", "colour to first", "colour to gallery", "boosted identity"
    CUES = (
        *("HOG to last", "HOG to mean", "HOG to first", "HOG to gallery", "worst quarter"),
        *("brightness to last", "brightness to gallery"),
        *("colour to last", "colour to first", "colour to gallery"),
        *("gallery margin", "boosted identity"),
    )
    FEATURES = SUMMARY

    def describe(self, candidate: Candidate) -> Floats:
        return _describe(candidate.patch.cells, candidate.x, candidate.y, *candidate.patch.target)

    def compare(self, descriptor: Floats) -> Sequence[float]:
        distances = block_distances(self.gallery.rows, descriptor, BLOCKS)
        cues: list[float] = _cues(distances, self.gallery.own).tolist()
        return cues
