"""The target's scale and aspect, each from a filter over patches cut at a range of them."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.gradients import CELL, gradient_channels
from boost_tracker.geometry import Box
from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.line_filter import LineFilter
from boost_tracker.trackers.fusion.view import GRID, View, places, tapered

Pixels = NDArray[np.uint8]
Doubles = NDArray[np.float64]

PATCHES, STEP = 7, 0.065
"""Patches for each filter, and the logarithm of the change from one to the next."""
SIDE, CONTEXT = 32, 1.5
"""A patch's pixels a side, and its size in sides of the box."""
RATE, ANCHOR = 0.02, 0.25
"""How fast the filters learn, and how much they learn the marked frame beside that."""
ASPECT_GAIN, ASPECT_PULL = 0.7, 0.012
"""The share of a change of aspect that is believed, and how fast the marked aspect returns."""


@kernel(types.uint8[:, ::1](reads(types.uint8, 2), *[reads(types.float64, 2), types.float64] * 2))
def _cut(grey: Pixels, across: Doubles, x: float, down: Doubles, y: float) -> Pixels:
    """Square patches side by side, sampled bilinearly at x + `across[patch]` and y + `down[patch]`.

    Their rows and columns are straight, which `cv2.remap` cannot make use of.
    """
    (patches, side), (height, width) = across.shape, grey.shape
    strip = np.empty((side, patches * side), np.uint8)
    line = np.empty(width, np.float32)
    lefts, shares = np.empty(side, np.uint32), np.empty(side, np.float32)
    for patch in range(patches):
        for j in range(side):
            place = min(max(x + across[patch, j], 0.0), width - 1.001)
            lefts[j], shares[j] = int(place), place - int(place)
        for i in range(side):
            place = min(max(y + down[patch, i], 0.0), height - 1.001)
            top, share = int(place), np.float32(place - int(place))
            for k in range(width):
                upper, lower = np.float32(grey[top, k]), np.float32(grey[top + 1, k])
                line[k] = upper + share * (lower - upper) + np.float32(0.5)
            out = strip[i, patch * side :]
            for j in range(side):
                left, right = line[lefts[j]], line[lefts[j] + np.uint32(1)]
                out[j] = np.int32(left + shares[j] * (right - left))
    return strip


@kernel(types.float32[:, ::1](reads(types.float32, 3), reads(types.float32, 2)))
def _by_patch(cells: NDArray[np.float32], window: NDArray[np.float32]) -> NDArray[np.float32]:
    """A strip of square patches as [patch, feature], with the window applied to each."""
    side, channels, columns = cells.shape
    out = np.empty((columns // side, side * channels * side), np.float32)
    for patch in range(len(out)):
        for i in range(side):
            for k in range(channels):
                source, start = np.uint64(patch * side), np.uint64((i * channels + k) * side)
                for j in range(np.uint64(side)):
                    out[patch, start + j] = cells[i, k, source + j] * window[i, j]
    return out


class SizeModel:
    """Tells how much larger, and how much wider, the target is than the box of a view."""

    def __init__(self, first: View) -> None:
        self._aspect, self._frames = first.box.w / first.box.h, 0
        zooms = np.exp(STEP * places(PATCHES, PATCHES))
        line = places(SIDE, CONTEXT * CELL)
        self._across = np.outer(np.r_[zooms, zooms], line * first.target[0]).astype(np.float64)
        self._down = np.outer(np.r_[zooms, 1 / zooms], line * first.target[1]).astype(np.float64)
        self._window = tapered(SIDE // CELL, 0.5)
        self._filters = [LineFilter(row) for row in self._describe(first, 0.0, 0.0)]

    def scale(self, view: View, x: float, y: float) -> float:
        """How many times larger the target at a place is than the view's box."""
        return math.exp(STEP * self._filters[0].shift(self._describe(view, x, y)[0]))

    def follow(self, view: View, x: float, y: float) -> Box:
        """The box that fits the target at a place. It is learned as the right one."""
        rows = self._describe(view, x, y)
        scale, aspect = (line.shift(row) for line, row in zip(self._filters, rows, strict=True))
        drift = math.log(view.box.w / view.box.h / self._aspect) / 2
        aspect = ASPECT_GAIN * aspect - ASPECT_PULL * drift / STEP
        self._frames += 1
        for line, shift in zip(self._filters, (scale, aspect), strict=True):
            line.learn(shift, RATE)
            if self._frames % 4 == 0:
                line.recall_first(4 * ANCHOR * RATE)
        across, down = math.exp(STEP * (scale + aspect)), math.exp(STEP * (scale - aspect))
        return view.in_frame(x, y).grown(across, down)

    def _describe(self, view: View, x: float, y: float) -> NDArray[np.float32]:
        """[filter, patch, feature]"""
        x, y = (x + GRID / 2) * CELL - 0.5, (y + GRID / 2) * CELL - 0.5
        cells = gradient_channels(_cut(view.grey, self._across, x, self._down, y))
        return _by_patch(cells, self._window).reshape(2, PATCHES, -1)
