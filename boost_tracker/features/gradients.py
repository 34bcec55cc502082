"""Gradient-orientation channels, pooled over cells and normalised for contrast."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import inlined, kernel, reads

Floats = NDArray[np.float32]

CELL = 4
"""Pixels along the side of a cell."""
ORIENTATIONS = 6
FLOOR = 6.0
"""Edge strength that counts as noise, so that a plain area is not stretched to full contrast."""
CAP = 0.5
"""The most that one orientation of a cell counts, so that no single edge decides a match."""


@inlined
def _gradient(grey: NDArray[np.uint8], y: int, gx: Floats, gy: Floats, norm: Floats) -> None:
    """One row's gradient and its length. The first and last columns are left alone."""
    up, down = max(y - 1, 0), min(y + 1, len(grey) - 1)
    for x in range(grey.shape[1] - 2):
        dx = np.float32(grey[y, x + 2]) - np.float32(grey[y, x])
        dy = np.float32(grey[down, x + 1]) - np.float32(grey[up, x + 1])
        gx[x + 1], gy[x + 1], norm[x + 1] = dx, dy, math.sqrt(dx * dx + dy * dy)


@inlined
def _pool_across(rows: Floats, out: Floats) -> None:
    """Finish a row of cells for each channel, with a triangle two cells wide."""
    for channel in range(len(out)):
        for j in range(out.shape[1]):
            total = np.float32(0)
            for x in range(2 * CELL):
                total += np.float32(1 - abs(x + 0.5 - CELL) / CELL) * rows[channel, CELL * j + x]
            out[channel, j] = total


@kernel(types.void(reads(types.uint8, 2), types.int64, types.float32[:, :, ::1]))
def _pool(grey: NDArray[np.uint8], orientations: int, out: Floats) -> None:
    """Fill `out[row, :2 * orientations, column]`: edge strength by orientation, then signed.

    Each orientation responds to a lobe of directions that ends at its neighbours. Unlike
    binning, that needs no arctangent and no scattered writes, so every loop vectorises.
    """
    height, width = grey.shape
    gradient = np.zeros((3, width), np.float32)
    gx, gy, norm = gradient[0], gradient[1], gradient[2]
    sums = np.zeros((2, 2 * orientations, width + CELL), np.float32)
    edge = np.float32(math.cos(math.pi / orientations))
    angles = np.arange(orientations) * (math.pi / orientations)
    cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    for band in range(height // CELL + 1):
        above, below = sums[band % 2], sums[1 - band % 2]
        below[:] = 0
        top = band * CELL - CELL // 2
        for y in range(max(top, 0), min(top + CELL, height)):
            _gradient(grey, y, gx, gy, norm)
            lower = np.float32((y - top + 0.5) / CELL)
            upper = np.float32(1) - lower
            for k in range(orientations):
                cosine, sine = cosines[k], sines[k]
                for x in range(width):
                    along = gx[x] * cosine + gy[x] * sine
                    strength = max(abs(along) - edge * norm[x], np.float32(0))
                    signed = strength if along > 0 else -strength
                    above[k, x + CELL // 2] += upper * strength
                    below[k, x + CELL // 2] += lower * strength
                    above[k + orientations, x + CELL // 2] += upper * signed
                    below[k + orientations, x + CELL // 2] += lower * signed
        if band:
            _pool_across(above, out[band - 1, : 2 * orientations])


@kernel(types.void(types.float32[:, :, ::1], types.int64, types.float32, types.float32))
def _normalise(cells: Floats, orientations: int, floor: float, cap: float) -> None:
    """Divide by the edge energy of the 3×3 cells around, plus `floor`, and cap the result."""
    rows, _, columns = cells.shape
    energy = np.zeros((rows, columns + 2), np.float32)
    for i in range(rows):
        for k in range(orientations):
            for j in range(columns):
                energy[i, j + 1] += cells[i, k, j] * cells[i, k, j]
        energy[i, 0], energy[i, columns + 1] = energy[i, 1], energy[i, columns]
    gain = np.empty(columns, np.float32)
    for i in range(rows):
        up, down = max(i - 1, 0), min(i + 1, rows - 1)
        for j in range(columns):
            total = np.float32(0)
            for d in range(3):
                column = energy[up, j + d] + np.float32(2) * energy[i, j + d] + energy[down, j + d]
                total += np.float32((2 - abs(d - 1)) / 16) * column
            gain[j] = np.float32(1) / math.sqrt(total + floor * floor)
        for k in range(2 * orientations):
            for j in range(columns):
                cells[i, k, j] = min(max(cells[i, k, j] * gain[j], -cap), cap)


def gradient_channels(grey: NDArray[np.uint8], spare: int = 0) -> Floats:
    """[row, channel, column] for each cell, with `spare` more channels left for the caller."""
    rows, columns = len(grey) // CELL, grey.shape[1] // CELL
    cells = np.empty((rows, 2 * ORIENTATIONS + spare, columns), np.float32)
    _pool(grey, ORIENTATIONS, cells)
    _normalise(cells, ORIENTATIONS, FLOOR, CAP)
    return cells
