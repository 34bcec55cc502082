"""Brightness and two opponent colours, which change little with the strength of the light."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import inlined, kernel, reads

GREYS, HUES = 8, 15
"""Bins of brightness, and of each colour. The second is odd, so that grey is mid-bin."""
BINS = GREYS * HUES * HUES


@inlined
def _opponents(blue: int, green: int, red: int, softness: float) -> tuple[float, float, float]:
    """Brightness from 0 to 1; red against green and yellow against blue, between −1 and 1.

    A colour reaches a half where its difference is `softness` of the brightness. The constant
    keeps the noise of dark pixels from becoming colour.
    """
    b, g, r = np.float32(blue), np.float32(green), np.float32(red)
    u, v = r - g, np.float32(0.5) * (r + g) - b
    scale = np.float32(softness) * (b + g + r + np.float32(100))
    light = (b + g + r) * np.float32(1 / 766)
    return light, u / (abs(u) + scale), v / (abs(v) + scale)  # type: ignore[return-value]


@kernel(types.uint16[::1](reads(types.uint8, 3)))
def chroma_bins(pixels: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """Each BGR pixel's bin out of BINS, row by row."""
    flat = pixels.reshape(-1)
    bins = np.empty(len(flat) // 3, np.uint16)
    half = np.float32(HUES / 2)
    for i in range(len(bins)):
        light, u, v = _opponents(flat[3 * i], flat[3 * i + 1], flat[3 * i + 2], 0.15)
        row = np.int32(light * np.float32(GREYS)) * HUES + np.int32(half + half * u)
        bins[i] = row * HUES + np.int32(half + half * v)
    return bins


@kernel(types.void(reads(types.uint8, 3), types.float32[:, :, ::1]))
def chroma_channels(pixels: NDArray[np.uint8], cells: NDArray[np.float32]) -> None:
    """Fill the last three channels of `cells[row, channel, column]` from one BGR pixel a cell."""
    first = cells.shape[1] - 3
    for i in range(len(cells)):
        row = pixels[i].reshape(-1)
        for j in range(cells.shape[2]):
            light, u, v = _opponents(row[3 * j], row[3 * j + 1], row[3 * j + 2], 0.1)
            cells[i, first, j], cells[i, first + 1, j], cells[i, first + 2, j] = light, u, v
