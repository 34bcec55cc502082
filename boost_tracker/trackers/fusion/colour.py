"""Which colours are the target's, and which its surroundings'."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.chroma import BINS
from boost_tracker.features.pixels import colour_likelihood, count_colours
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.common.pixel_boosting.labels import label_pixels
from boost_tracker.trackers.fusion.view import MAP, View

Floats = NDArray[np.float32]

RING = 1.8
"""The surroundings that a box is compared with, in its sides."""


@kernel(types.float32[:, ::1](reads(types.float32, 2), types.float64, types.float64))
def box_means(values: Floats, width: float, height: float) -> Floats:
    """The mean of the box around each pixel, with odd sides; beyond the border, values are 0.

    OpenCV 5's own box filter wakes its thread pool, which costs more than the work.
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


class ColourModel:
    """Running counts of colours in the box and around it."""

    def __init__(self, first: View) -> None:
        self._counts = np.zeros((BINS, 2), np.float32)
        self.learn(first, 0.0, 0.0, 1.0)

    def learn(self, view: View, x: float, y: float, rate: float) -> None:
        labels, weights = label_pixels(MAP, *view.in_map(x, y), *view.visible, True)
        self._counts *= np.float32(1 - rate)
        count_colours(view.bins, labels, weights * np.float32(rate), self._counts)

    def levels(
        self, bins: NDArray[np.uint16], columns: int, width: float, height: float
    ) -> tuple[Floats, Floats]:
        """For a box around each pixel: how much it has the target's colours, from −1 to 1.

        The second map is the same for the box and its ring together.
        """
        likelihood = np.empty(len(bins), np.float32)
        colour_likelihood(bins, self._counts, likelihood)
        image = likelihood.reshape(-1, columns)
        inside = box_means(image, 0.9 * width, 0.9 * height)
        return inside, box_means(image, 0.9 * RING * width, 0.9 * RING * height)
