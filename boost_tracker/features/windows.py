"""Blocks of detection windows, and their pixels.

A block is resampled so that each of its windows is `CELLS` cells a side, whatever its size and
shape in the frame. Neighbours are one cell apart, so one model fits every window, and the cost
follows the number of windows alone.
"""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.haar import haar_planes
from boost_tracker.features.integral import integral_images
from boost_tracker.geometry import Box, iou
from boost_tracker.imaging.crop import Crop
from boost_tracker.imaging.frame import Frame

CELLS = 16
MARGIN = 2
"""Cells of surround on each side of a window, where the target's outline shows."""
SPAN = CELLS + 2 * MARGIN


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

    def ious(self, other: Box) -> NDArray[np.float64]:
        """Each window's IoU with a box."""
        x, y, w, h = self.first
        left = x + np.arange(self.columns) * (w / CELLS)
        top = y + np.arange(self.rows) * (h / CELLS)
        return iou((left, top[:, None], w, h), other)


class Scan(Crop):
    """The pixels under a block of windows, two by two for each cell.

    Window (row, column) starts at cell (row + MARGIN, column + MARGIN).
    """

    def __init__(self, frame: Frame, windows: Windows) -> None:
        self.windows = windows
        x, y, w, h = windows.box(-MARGIN, -MARGIN)
        across, down = windows.columns + SPAN - 1, windows.rows + SPAN - 1
        region = Box(x, y, w * across / CELLS, h * down / CELLS)
        super().__init__(frame, region, 2 * across, 2 * down)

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
