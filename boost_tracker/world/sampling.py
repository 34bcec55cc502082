"""A grid of samples over a box, so that the cost does not follow the box's size or the image's."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box

NEAREST, FARTHEST = 0.02, 65.0
"""Metres. Anything else is a hole; some drivers write 65,535 mm for "no return"."""


class Grid(NamedTuple):
    """The columns and rows of the samples, as shares of the frame. Some may lie outside 0 to 1."""

    across: NDArray[Any]
    down: NDArray[Any]

    @classmethod
    def over(cls, box: Box, size: tuple[int, int], side: int) -> "Grid":
        """`side` × `side` samples of a box, in a frame of this width and height."""
        steps = np.arange(0.5 / side, 1, 1 / side)
        return cls((box.x + box.w * steps) / size[0], (box.y + box.h * steps) / size[1])

    @property
    def in_frame(self) -> NDArray[np.bool_]:
        return self.within(Box(0, 0, 1, 1), (1, 1))

    def within(self, box: Box, size: tuple[int, int]) -> NDArray[np.bool_]:
        """Which samples lie in a box, in a frame of this width and height."""
        x, y, w, h = box.scaled(1 / size[0], 1 / size[1])
        rows, columns = abs(self.down - (y + h / 2)) < h / 2, abs(self.across - (x + w / 2)) < w / 2
        inside: NDArray[np.bool_] = rows[:, None] & columns
        return inside

    def sample(self, image: NDArray[Any]) -> NDArray[Any]:
        """Nearest pixels, never a blend: that would invent depths between two surfaces."""
        height, width = image.shape[:2]
        rows = np.minimum(np.maximum(self.down * height, 0), height - 1).astype(np.intp)
        columns = np.minimum(np.maximum(self.across * width, 0), width - 1).astype(np.intp)
        sampled: NDArray[Any] = image.take(rows, 0).take(columns, 1)
        return sampled

    def metres(self, depth: NDArray[Any]) -> NDArray[np.float32]:
        """The samples of a depth image, with 0 for a hole."""
        metres = self.sample(depth).astype(np.float32)
        if depth.dtype == np.uint16:
            metres /= 1000
        metres[~((metres > NEAREST) & (metres < FARTHEST))] = 0
        return metres
