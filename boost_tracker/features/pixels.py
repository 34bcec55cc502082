"""What a classifier of pixels is told about each one."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import inlined, kernel, reads

Floats = NDArray[np.float32]


@kernel(types.void(reads(types.uint8, 3), types.float32[:, ::1]))
def colour_features(pixels: NDArray[np.uint8], out: Floats) -> None:
    """Fill 3 rows with blue, green and red, from −1 to 1; and, of 9, the rest with products."""
    flat = pixels.reshape(-1)
    for channel in range(3):
        values = out[channel]
        for i in range(len(values)):
            values[i] = np.float32(flat[3 * i + channel]) * np.float32(1 / 128) - np.float32(1)
    if len(out) == 9:
        for a in range(3):
            for b in range(a + 1):
                first, second, product = out[a], out[b], out[3 + a * (a + 1) // 2 + b]
                for i in range(len(product)):
                    product[i] = first[i] * second[i]


@inlined
def _mean_of_three(values: Floats, step: int, out: Floats) -> None:
    before, middle, after, inner = values, values[step:], values[2 * step :], out[step:]
    for i in range(len(after)):
        inner[i] = (before[i] + middle[i] + after[i]) * np.float32(1 / 3)


@kernel(types.void(reads(types.float32, 2), types.int64, types.float32[:, ::1]))
def edge_features(colours: Floats, width: int, out: Floats) -> None:
    """Fill 4 rows with the edge strength across, down and along both diagonals, over 3×3 pixels.

    The picture is taken as one long row, so the two outermost pixels on each side mean little.
    The square root keeps one strong edge from outweighing a texture.
    """
    count = colours.shape[1]
    grey, across = np.empty(count, np.float32), np.zeros(count, np.float32)
    for i in range(count):
        grey[i] = (colours[0, i] + colours[1, i] + colours[2, i]) * np.float32(1 / 3)
    for direction in range(4):
        step = (1, width, width + 1, width - 1)[direction]
        edges = out[direction]
        edges[:] = 0
        ahead, inner = grey[2 * step :], edges[step:]
        for i in range(len(ahead)):
            inner[i] = math.sqrt(abs(ahead[i] - grey[i]))
        _mean_of_three(edges, 1, across)
        _mean_of_three(across, width, edges)


@kernel(types.void(reads(types.uint16, 1), *[reads(types.float32, 1)] * 2, types.float32[:, ::1]))
def count_colours(bins: NDArray[np.uint16], labels: Floats, weights: Floats, out: Floats) -> None:
    """Add each pixel's weight to its bin: in column 0 for the target, in column 1 otherwise."""
    for i in range(len(bins)):
        out[bins[i], 0 if labels[i] > 0 else 1] += weights[i]


@kernel(types.void(reads(types.uint16, 1), reads(types.float32, 2), types.float32[::1]))
def colour_likelihood(bins: NDArray[np.uint16], counts: Floats, out: Floats) -> None:
    """From 1 for a colour counted only on the target to −1 for the reverse; 0 for a new one."""
    for i in range(len(bins)):
        target, background = counts[bins[i], 0], counts[bins[i], 1]
        out[i] = (target - background) / (target + background + np.float32(0.1))
