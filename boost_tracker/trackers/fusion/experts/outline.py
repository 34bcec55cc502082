"""Where the target ends: a fitted regression from the pixel maps to each edge of the box."""

import json
import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.fusion.experts.base import Expert
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import MAP, Candidate, SearchPatch
from boost_tracker.trackers.fusion.pose import Pose

Doubles = NDArray[np.float64]

COEFFICIENTS = Path(__file__).with_name("outline.json")
STEPS = 10
"""A profile has this many values, from the box's centre to half a side beyond an edge."""
MARKED_SHARE = 0.6
"""How much of the regression's disagreement with the marked box is taken as the user's wish."""
MOST = 0.4
"""The largest correction of an edge, in sides of the box."""
SHIFT_GAIN, SIZE_GAIN = 0.15, 0.25
"""The shares of a correction that the next frame starts from."""
REPORTED_GAIN = 0.3
"""The further share that is only reported, and so cannot build on itself."""
NOISE = 0.08
"""Corrections of size of this order, and of place of half of it, are mostly not fed back."""
PULL = 0.05
"""How much of the way back to the marked size is added, against a drift onto a part."""
LEAK, KEPT = 0.3, 0.985
"""A box that has grown teaches the maps that its margin is target, and would grow for ever. So this
share of the recent corrections counts against the next, and this share of them lasts a frame."""


@kernel(types.void(reads(types.float32, 2), *[types.float64] * 4, types.float64[:, :]))
def _profiles(
    values: NDArray[np.float32], x: float, y: float, w: float, h: float, out: Doubles
) -> None:
    """Fill a row for the left, right, top and bottom: a map's mean and maximum along that edge."""
    line = np.empty((2, MAP), np.float32)
    for axis in range(2):
        centre, side, start, span = (x + w / 2, w, y, h) if axis == 0 else (y + h / 2, h, x, w)
        first = min(max(int(start + 0.5), 0), MAP - 1)
        end = min(max(int(start + span + 0.5), first + 1), MAP)
        for j in range(MAP):
            total, most = np.float32(0), np.float32(-1)
            for i in range(first, end):
                value = values[i, j] if axis == 0 else values[j, i]
                total, most = total + value, max(most, value)
            line[0, j], line[1, j] = total / (end - first), most
        for edge in range(2):
            for step in range(STEPS):
                place = centre + (2 * edge - 1) * side * (step + 0.5) / STEPS - 0.5
                place = min(max(place, 0.0), MAP - 1.001)
                j = int(place)
                for kind in range(2):
                    value = line[kind, j] + (place - j) * (line[kind, j + 1] - line[kind, j])
                    out[2 * axis + edge, kind * STEPS + step] = value


def profiles(patch: SearchPatch, pose: Pose) -> Doubles:
    """[edge, input]: the profiles of the colour map and of the pixel classifier's, and 1."""
    out, box, colour = np.ones((4, 4 * STEPS + 1)), patch.in_map(pose), patch.maps["colour"]
    for i, values in enumerate((colour, patch.maps.get("pixels", colour))):
        _profiles(cv2.blur(values, (3, 3)), *box, out[:, 2 * STEPS * i :])  # type: ignore[arg-type]
    return out


@cache
def fitted_weights() -> Doubles:
    return np.array(json.loads(COEFFICIENTS.read_text("utf-8")))


class Outline(Expert):
    """The size filters measure only changes of size, and so drift. This measures size itself.

    Attributes:
        marked: What is taken from each frame's profiles.
        weights: Of the regression.
    """

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        super().__init__(marked, options)
        self.marked = MARKED_SHARE * profiles(marked.patch, marked.pose)
        self.weights = fitted_weights()
        self._side, self._grown, self._widened = marked.pose.side, 0.0, 0.0

    def refine(self, target: Candidate) -> None:
        edges = ((profiles(target.patch, target.pose) - self.marked) @ self.weights).tolist()
        left, right, top, bottom = (min(max(edge, -MOST), MOST) for edge in edges)
        across, down, wider, higher = (
            (right - left) / 2,
            (bottom - top) / 2,
            left + right,
            top + bottom,
        )
        homeward = PULL * math.log(self._side / target.pose.side)
        size = SIZE_GAIN * _beyond((wider + higher) / 2 - LEAK * self._grown + homeward, NOISE)
        aspect = SIZE_GAIN * _beyond((wider - higher) / 2 - LEAK * self._widened, NOISE)
        self._grown, self._widened = KEPT * (self._grown + size), KEPT * (self._widened + aspect)
        x, y = (SHIFT_GAIN * _beyond(shift, NOISE / 2) for shift in (across, down))
        target.pose = target.pose.changed(x, y, size + aspect, size - aspect)
        target.correction = [REPORTED_GAIN * each for each in (across, down, wider, higher)]


def _beyond(value: float, noise: float) -> float:
    """Most of a value that is above the noise, and little of one below it."""
    return value * (value / math.hypot(value, noise)) ** 2
