"""The target's scale, aspect and angle, each from a filter over warped tiles, as in DSST."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.gradients import CELL, gradient_channels
from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.line_filter import LineFilter
from boost_tracker.trackers.fusion.experts.base import Expert, Lesson
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import GRID, Candidate, places, tapered

Pixels = NDArray[np.uint8]
Doubles = NDArray[np.float64]

TILES = 5
"""For each filter."""
STEP, TURN_STEP = 0.08, 0.12
"""From one tile to the next: the logarithm of the change of size, and the radians."""
SIDE, CONTEXT = 32, 1.5
"""A tile's pixels a side, and its size in sides of the box."""
RATE, ANCHOR = 0.02, 0.25
"""How fast the filters learn, and how much they learn the marked frame beside that."""
ASPECT_GAIN = 0.7
"""The share of a measured change of aspect that is believed."""
ASPECT_PULL, TURN_PULL = 0.012, 0.02
"""How fast the marked aspect returns, and a small angle goes."""
RIGID = 0.5
"""The response from which a turn is believed. A target that bends gives less, and false turns."""
SMALL_TURN = 0.5
"""Radians. Most targets stay upright, so an angle of this order is more likely drift."""


@kernel(types.uint8[:, ::1](reads(types.uint8, 2), reads(types.float64, 3), *[types.float64] * 3))
def _cut(grey: Pixels, axes: Doubles, x: float, y: float, aspect: float) -> Pixels:
    """Square tiles side by side, sampled bilinearly about (x, y) along each one's 2×2 `axes`.

    `aspect` is the width over the height, in the frame, of a pixel of `grey`. This is 1.5 times as
    fast as `cv2.remap` with its maps.
    """
    height, width = grey.shape
    strip = np.empty((SIDE, len(axes) * SIDE), np.uint8)
    flat = grey.reshape(-1)
    first, right, bottom = (
        np.float32(0),
        np.float32(256 * width - 257),
        np.float32(256 * height - 257),
    )
    index = np.empty(SIDE * SIDE, np.uint32)
    shares, corners = np.empty((2, SIDE * SIDE), np.int32), np.empty((4, SIDE * SIDE), np.int32)
    for tile in range(len(axes)):
        a, b = np.float32(axes[tile, 0, 0]), np.float32(axes[tile, 0, 1] / aspect)
        c, d = np.float32(axes[tile, 1, 0] * aspect), np.float32(axes[tile, 1, 1])
        for i in range(SIDE * SIDE):
            u, v = np.float32(i % SIDE - (SIDE - 1) / 2), np.float32(i // SIDE - (SIDE - 1) / 2)
            # In 256ths of a pixel.
            across = np.int32(min(max(256 * (np.float32(x) + a * u + b * v), first), right))
            down = np.int32(min(max(256 * (np.float32(y) + c * u + d * v), first), bottom))
            index[i] = (down >> 8) * width + (across >> 8)
            shares[0, i], shares[1, i] = across & 255, down & 255
        for i in range(SIDE * SIDE):
            at, below = index[i], index[i] + np.uint32(width)
            corners[0, i], corners[1, i] = flat[at], flat[at + np.uint32(1)]
            corners[2, i], corners[3, i] = flat[below], flat[below + np.uint32(1)]
        for row in range(SIDE):
            out = strip[row, tile * SIDE :]
            for j in range(SIDE):
                i = row * SIDE + j
                upper = 256 * corners[0, i] + shares[0, i] * (corners[1, i] - corners[0, i])
                lower = 256 * corners[2, i] + shares[0, i] * (corners[3, i] - corners[2, i])
                out[j] = (256 * upper + shares[1, i] * (lower - upper) + 32768) >> 16
    return strip


@kernel(types.float32[:, ::1](reads(types.float32, 3), reads(types.float32, 2)))
def _by_tile(cells: NDArray[np.float32], window: NDArray[np.float32]) -> NDArray[np.float32]:
    """A strip of square tiles as [tile, feature], with the window applied to each."""
    side, channels, columns = cells.shape
    out = np.empty((columns // side, side * channels * side), np.float32)
    for tile in range(len(out)):
        for i in range(side):
            for k in range(channels):
                source, start = np.uint64(tile * side), np.uint64((i * channels + k) * side)
                for j in range(np.uint64(side)):
                    out[tile, start + j] = cells[i, k, source + j] * window[i, j]
    return out


class SizeFilters(Expert):
    """Tells how much larger, wider and more turned the target is than the pose of a patch."""

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        super().__init__(marked, options)
        self._aspect, self._frames = marked.pose.w / marked.pose.h, 0
        steps, zeros = places(TILES, TILES), np.zeros(TILES)
        zooms, turns = np.exp(STEP * steps), np.exp(1j * TURN_STEP * steps)
        warps = [
            [[zooms, zeros], [zeros, zooms]],
            [[zooms, zeros], [zeros, 1 / zooms]],
            [[turns.real, -turns.imag], [turns.imag, turns.real]],
        ]
        sides = np.array(marked.patch.target) * (CONTEXT * CELL / SIDE)
        self._axes = np.ascontiguousarray(
            np.moveaxis(np.array(warps), 3, 1).reshape(-1, 2, 2) * sides
        )
        self._window = tapered(SIDE // CELL, 0.5)
        self._filters = [LineFilter(row) for row in self._describe(marked)]

    def refine(self, target: Candidate) -> None:
        rows, pose = self._describe(target), target.pose
        scale, aspect, turn = (f.shift(row) for f, row in zip(self._filters, rows, strict=True))
        drift = math.log(pose.w / pose.h / self._aspect) / 2
        aspect = ASPECT_GAIN * aspect - ASPECT_PULL * drift / STEP
        tilt = math.remainder(pose.angle, math.tau)
        turn *= min(target.response / RIGID, 1.0) ** 2
        turn -= TURN_PULL * tilt * math.exp(-((tilt / SMALL_TURN) ** 2)) / TURN_STEP
        target.pose = pose.changed(
            0, 0, STEP * (scale + aspect), STEP * (scale - aspect), TURN_STEP * turn
        )

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        """The tiles that were cut last are learned as showing the target's final pose."""
        pose, cut = target.pose, target.patch.pose
        wider, higher = math.log(pose.w / cut.w) / STEP, math.log(pose.h / cut.h) / STEP
        shifts = (wider + higher) / 2, (wider - higher) / 2, (pose.angle - cut.angle) / TURN_STEP
        self._frames += 1
        for line, shift in zip(self._filters, shifts, strict=True):
            line.learn(shift, RATE * lesson.frames)
            if self._frames % 4 == 0:
                line.recall_first(4 * ANCHOR * RATE * lesson.frames)

    def recall(self, view: Candidate) -> None:
        for line, row in zip(self._filters, self._describe(view), strict=True):
            line.shift(row)
        super().recall(view)

    def _describe(self, candidate: Candidate) -> NDArray[np.float32]:
        """[filter, tile, feature]"""
        patch = candidate.patch
        x, y = (candidate.x + GRID / 2) * CELL - 0.5, (candidate.y + GRID / 2) * CELL - 0.5
        cells = gradient_channels(
            _cut(patch.grey, self._axes, x, y, patch.region.w / patch.region.h)
        )
        return _by_tile(cells, self._window).reshape(3, TILES, -1)
