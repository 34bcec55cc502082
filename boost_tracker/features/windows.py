"""Blocks of detection windows, and their pixels.

A block is resampled so that each of its windows is `CELLS` cells a side, whatever its size and
shape in the frame. Neighbours are one cell apart, so one model fits every window, and the cost
follows the number of windows alone.
"""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.haar import haar_planes
from boost_tracker.features.integral import integral_images
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

CELLS = 16
MARGIN = 2
"""Cells of surround on each side of a window, where the target's outline shows."""
SPAN = CELLS + 2 * MARGIN
SMALLEST_SIDE = 4.0
"""Pixels. Smaller windows hold too little to recognise, and there are too many of them."""


class Windows(NamedTuple):
    """Rows and columns of windows of one size. `first` is the one at the top left."""

    first: Box
    rows: int
    columns: int

    @classmethod
    def around(cls, box: Box, reach: int) -> "Windows":
        """The box and its shifts by up to `reach` cells each way."""
        return cls(cls(box, 1, 1).box(-reach, -reach), 2 * reach + 1, 2 * reach + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def box(self, row: float, column: float) -> Box:
        """One window, or a place between windows."""
        x, y, w, h = self.first
        return Box(x + column * w / CELLS, y + row * h / CELLS, w, h)

    def every(self, stride: int = 1) -> NDArray[np.bool_]:
        """A mask of the windows in every `stride`-th row and column."""
        mask = np.zeros(self.shape, bool)
        mask[::stride, ::stride] = True
        return mask

    def centres(self) -> Box:
        """The region that a map with one value for each window's centre covers."""
        x, y = self.box(-0.5, -0.5).centre
        return Box(x, y, self.columns * self.first.w / CELLS, self.rows * self.first.h / CELLS)

    def distances(self, other: Box) -> NDArray[np.float64]:
        """From each window's centre to a box's, in cells."""
        (x, y), (to_x, to_y) = self.first.centre, other.centre
        across = np.arange(self.columns) - (to_x - x) * CELLS / self.first.w
        down = np.arange(self.rows) - (to_y - y) * CELLS / self.first.h
        distances: NDArray[np.float64] = np.sqrt((down * down)[:, None] + across * across)
        return distances

    def overlaps(self, other: Box) -> NDArray[np.float64]:
        """Each window's intersection over union with a box."""
        x, y, w, h = self.first
        left = x + np.arange(self.columns) * (w / CELLS)
        top = y + np.arange(self.rows) * (h / CELLS)
        across = np.minimum(left + w, other.x + other.w) - np.maximum(left, other.x)
        down = np.minimum(top + h, other.y + other.h) - np.maximum(top, other.y)
        shared = np.maximum(down, 0)[:, None] * np.maximum(across, 0)
        overlaps: NDArray[np.float64] = shared / (w * h + other.area - shared)
        return overlaps


class Scan:
    """The pixels under a block of windows, two by two for each cell.

    Window (row, column) starts at cell (row + MARGIN, column + MARGIN).
    """

    def __init__(self, frame: Frame, windows: Windows) -> None:
        self.windows = windows
        x, y, w, h = windows.box(-MARGIN, -MARGIN)
        across, down = windows.columns + SPAN - 1, windows.rows + SPAN - 1
        region = Box(x, y, w * across / CELLS, h * down / CELLS)
        self.pixels = frame.crop(region, 2 * across, 2 * down)

    @classmethod
    def of(cls, frame: Frame, box: Box) -> "Scan":
        """The scan of one window."""
        return cls(frame, Windows(box, 1, 1))

    @cached_property
    def cells(self) -> NDArray[np.uint8]:
        """The mean BGR of each cell."""
        half = cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return np.asarray(half, np.uint8)

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        """The mean grey of each cell."""
        return np.asarray(cv2.cvtColor(self.cells, cv2.COLOR_BGR2GRAY), np.uint8)

    @cached_property
    def sums(self) -> NDArray[np.int32]:
        """The integral images that Haar features read."""
        return integral_images(haar_planes(self.pixels))


def fitted(box: Box, frame: Frame) -> Box:
    """The nearest box that is centred in the frame, no larger than it and not too small to scan."""
    x, y = box.centre
    w, h = min(box.w, frame.width), min(box.h, frame.height)
    x, y = min(max(x, 0), frame.width), min(max(y, 0), frame.height)
    return Box.around(x, y, max(w, SMALLEST_SIDE), max(h, SMALLEST_SIDE))


def peak(scores: NDArray[Any]) -> tuple[int, int]:
    """The row and column of the best window."""
    return divmod(int(scores.argmax()), scores.shape[1])


def vertex(before: float, at: float, after: float) -> float:
    """Where a parabola through three scores one step apart is highest, from -1 to 1."""
    bend = 2 * at - before - after
    if bend <= abs(after - before) / 2:
        return float(after > before) - float(after < before)
    return (after - before) / (2 * bend)
