"""The surroundings of a box, resampled to a fixed grid of cells and described."""

import math
from functools import cached_property

import cv2
import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.chroma import chroma_bins, chroma_channels
from boost_tracker.features.gradients import CELL, gradient_channels
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.fourier import Fourier

Floats = NDArray[np.float32]

GRID = 32
"""Cells along the side of a view."""
MAP = 2 * GRID
"""Responses and colours are read at twice the cells' resolution."""
BAND = 12
"""Frequencies kept each way. The label has 7% of its amplitude left at the last."""
TARGET_CELLS = 9.5
"""The side of a square target, in cells."""
KEPT_ASPECT, MOST_STRETCH = 0.6, 1 / 0.6
"""A thin box is drawn squarer than it is, since it needs detail across as well as along."""


def places(count: int, span: float) -> NDArray[np.float64]:
    """The centres of `count` equal parts of a span that is centred on zero."""
    return (np.arange(count, dtype=np.float64) + 0.5) * (span / count) - span / 2


def tapered(count: int, taper: float) -> Floats:
    """A square window that falls from 1 to 0 over the outer `taper` of each half (Tukey's)."""
    line = 0.5 + 0.5 * np.cos(np.pi * np.clip((abs(places(count, 2)) - 1 + taper) / taper, 0, 1))
    return np.outer(line, line).astype(np.float32)


CELLS = Fourier(places(GRID, GRID), places(GRID, GRID), GRID, BAND)
FINE = Fourier(places(MAP, GRID), places(MAP, GRID), GRID, BAND)
_WINDOW = tapered(GRID, 0.4)


def target_cells(box: Box) -> tuple[float, float]:
    """The width and height, in cells, that a marked box has in all its views."""
    stretch = min(max((box.w / box.h) ** (KEPT_ASPECT / 2), 1 / MOST_STRETCH), MOST_STRETCH)
    return TARGET_CELLS * stretch, TARGET_CELLS / stretch


@kernel(types.void(types.float32[:, :, ::1], reads(types.float32, 2)))
def _centre_and_fade(cells: Floats, window: Floats) -> None:
    """Take each channel's mean out and apply the window, so that the border makes no edge."""
    rows, channels, columns = cells.shape
    sums, total = np.zeros((channels, columns), np.float32), np.float32(0)
    for i in range(rows):
        for j in range(columns):
            total += window[i, j]
        for k in range(channels):
            for j in range(columns):
                sums[k, j] += cells[i, k, j] * window[i, j]
    for k in range(channels):
        mean = np.float32(0)
        for j in range(columns):
            mean += sums[k, j] / total
        for i in range(rows):
            for j in range(columns):
                cells[i, k, j] = (cells[i, k, j] - mean) * window[i, j]


def _halved(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    half = len(pixels) // 2
    return np.asarray(cv2.resize(pixels, (half, half), interpolation=cv2.INTER_AREA), np.uint8)


class View:
    """A crop with a box at its centre. Places in it are in cells from that centre.

    Attributes:
        grey: The crop, CELL pixels a cell.
        colour: The crop as BGR, MAP pixels a side.
        cells: Gradient and colour channels, [row, channel, column].
    """

    def __init__(self, frame: Frame, box: Box, target: tuple[float, float]) -> None:
        self.box, self.target = box, target
        self.region = box.grown(GRID / target[0], GRID / target[1])
        self._bounds = frame.bounds
        pixels = frame.crop(self.region, GRID * CELL, GRID * CELL)
        self.grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        self.colour = _halved(pixels)
        self.bins = chroma_bins(self.colour)
        self.cells = gradient_channels(self.grey, spare=3)
        chroma_channels(_halved(self.colour), self.cells)
        _centre_and_fade(self.cells, _WINDOW)
        self.spectrum = CELLS.forward(self.cells)

    @cached_property
    def visible(self) -> Box:
        """The frame, in the pixels of `colour`."""
        x, y, w, h = self.region
        return self._bounds._replace(x=-x, y=-y).scaled(MAP / w, MAP / h)

    def in_map(self, x: float, y: float) -> Box:
        """The box with its centre at a place, in the pixels of `colour`."""
        return Box.around(GRID + x * 2, GRID + y * 2, self.target[0] * 2, self.target[1] * 2)

    def in_frame(self, x: float, y: float) -> Box:
        """The box with its centre at a place, in the frame's pixels."""
        left, top, w, h = self.box
        return Box(left + x * w / self.target[0], top + y * h / self.target[1], w, h)

    def place_of(self, box: Box) -> tuple[float, float]:
        """Where the centre of a box of the frame is."""
        (x, y), (to_x, to_y) = self.box.centre, box.centre
        return (to_x - x) * GRID / self.region.w, (to_y - y) * GRID / self.region.h

    def strength_at(self, x: float, y: float) -> float:
        """How much of the picture the window leaves at a place, from 0 to 1."""
        row, column = math.floor(y + GRID / 2), math.floor(x + GRID / 2)
        return float(_WINDOW[row, column]) if 0 <= row < GRID and 0 <= column < GRID else 0.0
