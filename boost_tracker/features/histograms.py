"""Colour histograms weighted toward the middle of a box (Comaniciu, Ramesh and Meer)."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads

_BOX = [types.float64] * 4


@kernel(types.void(reads(types.uint16, 2), *_BOX, types.float32[::1]))
def kernel_histogram(
    bins: NDArray[np.uint16], x: float, y: float, w: float, h: float, out: NDArray[np.float32]
) -> None:
    """Fill `out`, one entry a bin, with the histogram of the ellipse in a box.

    A pixel counts by the Epanechnikov profile, 1 − r². The histogram sums to 1, or is all zero
    when the ellipse holds no pixel's centre.
    """
    out[:] = 0
    total = 0.0
    for row in range(max(int(y), 0), min(int(y + h) + 1, bins.shape[0])):
        down = (2 * (row + 0.5 - y) / h - 1) ** 2
        for column in range(max(int(x), 0), min(int(x + w) + 1, bins.shape[1])):
            weight = 1 - down - (2 * (column + 0.5 - x) / w - 1) ** 2
            if weight > 0:
                out[bins[row, column]] += weight
                total += weight
    if total > 0:
        share = np.float32(1 / total)
        for i in range(len(out)):
            out[i] *= share


@kernel(types.float64(reads(types.float32, 1), reads(types.float32, 1)))
def bhattacharyya(p: NDArray[np.float32], q: NDArray[np.float32]) -> float:
    """ρ = Σ √(p·q) of two histograms: 1 when they are equal, 0 when they share no bin."""
    total = np.float32(0)
    for i in range(len(p)):
        total += np.sqrt(p[i] * q[i])
    return min(float(total), 1.0)
