"""Colour quantisation: the histogram bin of each pixel."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads


@kernel(types.uint16[:, ::1](reads(types.uint8, 3), types.int64))
def colour_bins(pixels: NDArray[np.uint8], levels: int) -> NDArray[np.uint16]:
    """(H, W) bins out of `levels`³ for (H, W, 3) BGR, for up to 40 levels a channel."""
    height, width = pixels.shape[:2]
    flat = pixels.reshape(-1)
    bins = np.empty(height * width, np.uint16)
    for i in range(len(bins)):
        blue, green, red = flat[3 * i] * levels, flat[3 * i + 1] * levels, flat[3 * i + 2] * levels
        bins[i] = ((blue >> 8) * levels + (green >> 8)) * levels + (red >> 8)
    return bins.reshape(height, width)
