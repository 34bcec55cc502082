"""Anti-aliased crops whose cost follows the size of the output, not of the frame."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import inlined, kernel, reads

TAPS = 3
"""Source pixels blended along each axis. The average is exact up to a reduction of two."""


@inlined
def _taps(
    start: float, step: float, count: int, limit: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    """For each output pixel along an axis, its source pixels and their weights out of 256."""
    index = np.empty((count, TAPS), np.uint32)
    weight = np.empty((count, TAPS), np.uint16)
    width = max(step, 1.0)
    for i in range(count):
        left = min(max(start + (i + 0.5) * step, -width), limit + width) - width / 2
        first = math.floor(left)
        covered = 0
        for tap in range(TAPS):
            if width <= TAPS - 1:
                source, share = first + tap, min((first + tap + 1 - left) / width, 1.0)
            else:
                source, share = math.floor(left + (tap + 0.5) * width / TAPS), (tap + 1) / TAPS
            index[i, tap] = min(max(source, 0), limit - 1)
            weight[i, tap] = int(share * 256 + 0.5) - covered
            covered += weight[i, tap]
    return index, weight


@kernel(types.void(reads(types.uint8, 3), *[types.float64] * 4, types.uint8[:, :, ::1]))
def resample(
    pixels: NDArray[np.uint8], x: float, y: float, w: float, h: float, out: NDArray[np.uint8]
) -> None:
    """Fill the BGR `out` from a region of 1- or 3-channel `pixels`, repeating their border."""
    height, width, depth = pixels.shape
    rows, row_weights = _taps(y, h / out.shape[0], out.shape[0], height)
    columns, weights = _taps(x, w / out.shape[1], out.shape[1], width)
    first, last = int(columns[0, 0]) * depth, (int(columns[-1, -1]) + 1) * depth
    flat = pixels.reshape(height, width * depth)
    line = np.empty(last - first, np.uint16)
    for j in range(len(columns)):
        for tap in range(TAPS):
            columns[j, tap] = columns[j, tap] * depth - first
    channel = np.uint32(depth // 3)
    for i in range(len(rows)):
        top, middle = flat[rows[i, 0], first:last], flat[rows[i, 1], first:last]
        bottom = flat[rows[i, 2], first:last]
        u, v, t = row_weights[i, 0], row_weights[i, 1], row_weights[i, 2]
        for k in range(len(line)):
            line[k] = u * top[k] + v * middle[k] + t * bottom[k]
        for j in range(len(columns)):
            a, b, c = columns[j, 0], columns[j, 1], columns[j, 2]
            p, q, r = weights[j, 0], weights[j, 1], weights[j, 2]
            out[i, j, 0] = (p * line[a] + q * line[b] + r * line[c] + 32768) >> 16
            a, b, c = a + channel, b + channel, c + channel
            out[i, j, 1] = (p * line[a] + q * line[b] + r * line[c] + 32768) >> 16
            a, b, c = a + channel, b + channel, c + channel
            out[i, j, 2] = (p * line[a] + q * line[b] + r * line[c] + 32768) >> 16
