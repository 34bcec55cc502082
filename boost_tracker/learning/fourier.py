"""Fourier transforms of small grids, as matrix products.

Only low frequencies are wanted, and weights fill only a corner of their grid, so the matrices are
small, and can sample the result at any places. Against SciPy's FFT, a patch's transform is 1.3
times as fast and the solver's round trip 4 times, which is about a tenth of a frame.
"""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads

Floats = NDArray[np.float32]
Places = NDArray[np.float64]
_IN2, _IN3 = reads(types.float32, 2), reads(types.float32, 3)
_OUT2, _OUT3 = types.float32[:, ::1], types.float32[:, :, ::1]


@kernel(_OUT2(_IN2, _IN2))
def product(a: Floats, b: Floats) -> Floats:
    """a @ b, for an even number of rows. BLAS would start threads, or be a slow reference build."""
    out = np.zeros((len(a), b.shape[1]), np.float32)
    for pair in range(len(a) // 2):
        i = 2 * pair
        for block in range(len(b) // 4):
            k = 4 * block
            a0, a1, a2, a3 = a[i, k], a[i, k + 1], a[i, k + 2], a[i, k + 3]
            c0, c1, c2, c3 = a[i + 1, k], a[i + 1, k + 1], a[i + 1, k + 2], a[i + 1, k + 3]
            for j in range(b.shape[1]):
                b0, b1, b2, b3 = b[k, j], b[k + 1, j], b[k + 2, j], b[k + 3, j]
                out[i, j] += a0 * b0 + a1 * b1 + a2 * b2 + a3 * b3
                out[i + 1, j] += c0 * b0 + c1 * b1 + c2 * b2 + c3 * b3
        for k in range(len(b) // 4 * 4, len(b)):
            a0, c0 = a[i, k], a[i + 1, k]
            for j in range(b.shape[1]):
                out[i, j] += a0 * b[k, j]
                out[i + 1, j] += c0 * b[k, j]
    return out


@kernel(_OUT3(_IN3, _IN2, _IN2))
def _forward(cells: Floats, down: Floats, across: Floats) -> Floats:
    """[row, channel, column] to [real or imaginary, channel, frequency]."""
    rows, channels, columns = cells.shape
    ky, kx = len(down) // 2, len(across) // 2
    half = product(down, cells.reshape(rows, channels * columns))
    turned = np.empty((2 * columns, channels * ky), np.float32)
    for part in range(2):
        for c in range(channels):
            for x in range(columns):
                for v in range(ky):
                    turned[part * columns + x, c * ky + v] = half[part * ky + v, c * columns + x]
    whole = product(across, turned)
    out = np.empty((2, channels, kx * ky), np.float32)
    for part in range(2):
        for c in range(channels):
            for u in range(kx):
                for v in range(ky):
                    out[part, c, u * ky + v] = whole[part * kx + u, c * ky + v]
    return out


@kernel(_OUT3(_IN3, _IN2, _IN2))
def _backward(spectrum: Floats, down: Floats, across: Floats) -> Floats:
    """The transpose of `_forward`, given its matrices transposed."""
    channels, rows, columns = spectrum.shape[1], len(down), len(across) // 2
    ky, kx = down.shape[1] // 2, across.shape[1] // 2
    whole = np.empty((2 * kx, channels * ky), np.float32)
    for part in range(2):
        for c in range(channels):
            for u in range(kx):
                for v in range(ky):
                    whole[part * kx + u, c * ky + v] = spectrum[part, c, u * ky + v]
    turned = product(across, whole)
    half = np.empty((2 * ky, channels * columns), np.float32)
    for part in range(2):
        for c in range(channels):
            for v in range(ky):
                for x in range(columns):
                    half[part * ky + v, c * columns + x] = turned[part * columns + x, c * ky + v]
    return product(down, half).reshape(rows, channels, columns)


@kernel(_OUT2(*[reads(types.float64, 1)] * 2, *[types.float64] * 3))
def _gaussian(across: Places, down: Places, x: float, y: float, sigma: float) -> Floats:
    out = np.empty((2, len(across) * len(down)), np.float32)
    spread = -0.5 * sigma * sigma
    column = np.empty(len(down), np.complex128)
    for v in range(len(down)):
        column[v] = 2 * np.pi * sigma * sigma * np.exp(down[v] * complex(spread * down[v], -y))
    for u in range(len(across)):
        factor = np.exp(across[u] * complex(spread * across[u], -x))
        for v in range(len(down)):
            value = factor * column[v]
            out[0, u * len(down) + v], out[1, u * len(down) + v] = value.real, value.imag
    return out


class Fourier:
    """Between values at given places on a square period, and the period's low frequencies.

    Values are [row, channel, column]; spectra are [real or imaginary, channel, frequency].
    `backward` inverts `forward` on a whole period that has no frequency from `band` up.
    """

    def __init__(self, rows: Places, columns: Places, period: int, band: int) -> None:
        """There is an even number of `rows`."""
        step = 2 * np.pi / period
        self._down_rates = step * np.arange(band)
        self._across_rates = step * np.arange(-band, band)
        angles = np.outer(self._down_rates, rows)
        down = np.vstack([np.cos(angles), -np.sin(angles)])
        angles = np.outer(self._across_rates, columns)
        across = np.block([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]])
        # A real signal needs half of the frequencies; all but the first row stand for two.
        shares = np.tile(np.where(self._down_rates, 2, 1), 2) / period**2
        self._forward = [np.ascontiguousarray(m, np.float32) for m in (down, across)]
        self._backward = [np.ascontiguousarray(m, np.float32) for m in (down.T * shares, across.T)]

    def forward(self, values: Floats) -> Floats:
        return _forward(values, *self._forward)

    def backward(self, spectrum: Floats) -> Floats:
        return _backward(spectrum, *self._backward)

    def gaussian(self, x: float, y: float, sigma: float) -> Floats:
        """The [real or imaginary, frequency] spectrum of a peak of height 1 at (x, y)."""
        return _gaussian(self._across_rates, self._down_rates, x, y, sigma)
