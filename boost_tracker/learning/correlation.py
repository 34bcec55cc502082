"""A least-squares learner trained on every shift of its samples at once.

It is Parag's adaptive linear regressor, kept as running sums P and s, with one small system for
each spatial frequency. Confining the weights to the target couples the frequencies, so they are
solved together by conjugate gradients, continued from the last solution.
"""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.fourier import Fourier

Floats = NDArray[np.float32]
_IN2, _IN3 = reads(types.float32, 2), reads(types.float32, 3)
_OUT3 = types.float32[:, :, ::1]

SOLVED = 1e-10
"""A squared residual that is only rounding."""


@kernel(types.void(_OUT3, _OUT3, _IN3, _IN2, types.float32, types.float32))
def _accumulate(p: Floats, s: Floats, x: Floats, label: Floats, keep: float, add: float) -> None:
    """P = keep P + add x xᴴ, as its lower triangle, and s = keep s + add x label*."""
    pair = 0
    for c in range(x.shape[1]):
        for f in range(x.shape[2]):
            re, im = add * x[0, c, f], add * x[1, c, f]
            s[0, c, f] = keep * s[0, c, f] + re * label[0, f] + im * label[1, f]
            s[1, c, f] = keep * s[1, c, f] + im * label[0, f] - re * label[1, f]
        for d in range(c + 1):
            for f in range(x.shape[2]):
                re, im = add * x[0, c, f], add * x[1, c, f]
                p[pair, 0, f] = keep * p[pair, 0, f] + re * x[0, d, f] + im * x[1, d, f]
                p[pair, 1, f] = keep * p[pair, 1, f] + im * x[0, d, f] - re * x[1, d, f]
            pair += 1


@kernel(_OUT3(_IN3, _IN3))
def _times(p: Floats, w: Floats) -> Floats:
    """P w at each frequency."""
    out = np.zeros(w.shape, np.float32)
    own = np.empty((2, w.shape[2]), np.float32)
    pair = 0
    for c in range(w.shape[1]):
        own[:] = 0
        for d in range(c):
            for f in range(w.shape[2]):
                re, im = p[pair, 0, f], p[pair, 1, f]
                own[0, f] += re * w[0, d, f] - im * w[1, d, f]
                own[1, f] += re * w[1, d, f] + im * w[0, d, f]
            for f in range(w.shape[2]):
                re, im = p[pair, 0, f], p[pair, 1, f]
                out[0, d, f] += re * w[0, c, f] + im * w[1, c, f]
                out[1, d, f] += re * w[1, c, f] - im * w[0, c, f]
            pair += 1
        for part in range(2):
            for f in range(w.shape[2]):
                out[part, c, f] = own[part, f] + p[pair, 0, f] * w[part, c, f]
        pair += 1
    return out


@kernel(_OUT3(_IN3, _IN3))
def _correlate(w: Floats, x: Floats) -> Floats:
    """wᴴ x at each frequency, as a spectrum of one channel."""
    out = np.zeros((2, 1, w.shape[2]), np.float32)
    for c in range(w.shape[1]):
        for f in range(w.shape[2]):
            out[0, 0, f] += w[0, c, f] * x[0, c, f] + w[1, c, f] * x[1, c, f]
            out[1, 0, f] += w[0, c, f] * x[1, c, f] - w[1, c, f] * x[0, c, f]
    return out


@kernel(types.float64(*[_OUT3] * 4, *[_IN3] * 3, types.float64))
def _descend(
    weights: Floats,
    spectrum: Floats,
    residual: Floats,
    direction: Floats,
    its_spectrum: Floats,
    its_product: Floats,
    ridge: Floats,
    energy: float,
) -> float:
    """One conjugate gradient, given the direction's spectrum and its product with P.

    Updates the first four arrays, and returns the new `energy`, the squared residual.
    """
    w, r, d = weights.reshape(-1), residual.reshape(-1), direction.reshape(-1)
    product, penalty = its_product.reshape(-1), ridge.reshape(-1)
    curvature = after = np.float32(0)
    for i in range(len(d)):
        curvature += d[i] * (product[i] + penalty[i] * d[i])
    length = np.float32(energy / curvature)
    for i in range(len(d)):
        w[i] += length * d[i]
        r[i] -= length * (product[i] + penalty[i] * d[i])
        after += r[i] * r[i]
    kept = np.float32(after / energy)
    for i in range(len(d)):
        d[i] = r[i] + kept * d[i]
    total, step = spectrum.reshape(-1), its_spectrum.reshape(-1)
    for i in range(len(total)):
        total[i] += length * step[i]
    return float(after)


@kernel(types.float64(_OUT3, _IN3, _IN3))
def _penalise(residual: Floats, weights: Floats, ridge: Floats) -> float:
    """Take ridge × weights from the residual, and return its squared length."""
    r, w, penalty = residual.reshape(-1), weights.reshape(-1), ridge.reshape(-1)
    energy = np.float32(0)
    for i in range(len(r)):
        r[i] -= penalty[i] * w[i]
        energy += r[i] * r[i]
    return float(energy)


class CorrelationFilter:
    """Weights on a small support, fitted to running sums over the spectra of samples.

    Attributes:
        weights: [row, channel, column], at the places of the support.
    """

    def __init__(self, support: Fourier, ridge: Floats) -> None:
        """`ridge` is the penalty on each squared weight, and has the shape of the weights."""
        self._support, self._ridge = support, ridge
        self.weights = np.zeros_like(ridge)
        self._spectrum = support.forward(self.weights)
        _, channels, frequencies = self._spectrum.shape
        self._p = np.zeros((channels * (channels + 1) // 2, 2, frequencies), np.float32)
        self._s = np.zeros_like(self._spectrum)

    def add(self, sample: Floats, label: Floats, keep: float, weight: float) -> None:
        """Scale the sums by `keep`, and add a sample that should give the response `label`."""
        _accumulate(self._p, self._s, sample, label, keep, weight)

    def solve(self, steps: int) -> None:
        """Move the weights toward (P + ridge)⁻¹s by this many conjugate gradients."""
        residual = self._support.backward(self._s - _times(self._p, self._spectrum))
        energy = _penalise(residual, self.weights, self._ridge)
        direction = residual.copy()
        state = self.weights, self._spectrum, residual, direction
        for _ in range(steps):
            if energy < SOLVED:
                break
            spectrum = self._support.forward(direction)
            product = self._support.backward(_times(self._p, spectrum))
            energy = _descend(*state, spectrum, product, self._ridge, energy)

    def respond(self, sample: Floats) -> Floats:
        """The spectrum of the response at every shift of a sample."""
        return _correlate(self._spectrum, sample)
