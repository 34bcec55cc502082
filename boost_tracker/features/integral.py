"""Integral images: the sum of any rectangle from four reads (Viola and Jones)."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads


@kernel(types.int32[:, :, ::1](reads(types.int32, 3)))
def integral_images(planes: NDArray[np.int32]) -> NDArray[np.int32]:
    """For each plane, entry (y, x) is the sum of the values above row y and left of column x.

    Totals may wrap around. A rectangle's sum, taken in 32 bits, is exact whenever it fits in them.
    """
    depth, height, width = planes.shape
    sums = np.zeros((depth, height + 1, width + 1), np.int32)
    for plane in range(depth):
        for y in range(height):
            values, above, row = planes[plane, y], sums[plane, y, 1:], sums[plane, y + 1, 1:]
            total = 0
            for x in range(width):
                total += values[x]
                row[x] = above[x] + total
    return sums
