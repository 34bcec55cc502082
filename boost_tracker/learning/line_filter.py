"""A correlation filter along one dimension, such as size (after Danelljan et al.'s DSST)."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.fourier import product

Floats = NDArray[np.float32]
_IN = reads(types.float32, 2)

RIDGE = 0.01
SIGMA = 1.0
"""The width of the label, in steps between samples."""
REACH, FINENESS = 3, 20
"""Shifts are sought this many steps each way, at this many places a step."""


@kernel(types.int64(_IN, _IN, reads(types.float32, 1), _IN))
def _best_shift(sample: Floats, mean: Floats, energy: Floats, backward: Floats) -> int:
    """The column of `backward` at which meanᴴ sample / energy, transformed by it, is highest."""
    count = len(energy)
    response = np.zeros(backward.shape[1])
    for k in range(count):
        re = im = np.float32(0)
        for d in range(sample.shape[1]):
            re += mean[k, d] * sample[k, d] + mean[count + k, d] * sample[count + k, d]
            im += mean[k, d] * sample[count + k, d] - mean[count + k, d] * sample[k, d]
        gain = 1 / (energy[k] + RIDGE)
        for i in range(len(response)):
            response[i] += gain * re * backward[k, i] + gain * im * backward[count + k, i]
    return int(response.argmax())


@kernel(types.void(_IN, types.float32[:, ::1], types.float32[::1], types.float64, types.float32))
def _blend(sample: Floats, mean: Floats, energy: Floats, turn: float, rate: float) -> None:
    """Move both running means toward a sample whose k-th frequency is turned by k × `turn`."""
    count, keep = len(energy), np.float32(1) - rate
    for k in range(count):
        cosine, sine = np.float32(rate * math.cos(k * turn)), np.float32(rate * math.sin(k * turn))
        total = np.float32(0)
        for d in range(sample.shape[1]):
            re, im = sample[k, d], sample[count + k, d]
            mean[k, d] = keep * mean[k, d] + cosine * re - sine * im
            mean[count + k, d] = keep * mean[count + k, d] + cosine * im + sine * re
            total += re * re + im * im
        energy[k] = keep * energy[k] + rate * total


class LineFilter:
    """Tells how far a row of samples, [step, feature], is shifted from the rows it has learned."""

    def __init__(self, first: Floats) -> None:
        """Learn a row that is centred, and has an odd number of steps."""
        period = len(first) + 1
        steps = np.arange(1, period) - period / 2
        self._turn = 2 * np.pi / period
        rates = self._turn * np.arange(period // 2)
        angles, window = np.outer(rates, steps), np.cos(np.pi * steps / period) ** 2
        self._forward = (np.vstack([np.cos(angles), -np.sin(angles)]) * window).astype(np.float32)
        # Smallest first, so that a response with no peak gives no shift.
        shifts = np.arange(-REACH * FINENESS, REACH * FINENESS + 1) / FINENESS
        self._shifts = shifts[np.argsort(abs(shifts), kind="stable")]
        angles, label = np.outer(self._shifts, rates), np.exp(-0.5 * (SIGMA * rates) ** 2)
        backward = np.hstack([np.cos(angles) * label, -np.sin(angles) * label])
        self._backward = np.ascontiguousarray(backward.T, np.float32)
        self._first = self._last = product(self._forward, first)
        self._mean, self._energy = np.zeros_like(self._first), np.zeros(len(rates), np.float32)
        self.recall_first(1.0)

    def shift(self, row: Floats) -> float:
        """The step, counted from the middle, at which the row best matches."""
        self._last = product(self._forward, row)
        best = _best_shift(self._last, self._mean, self._energy, self._backward)
        return float(self._shifts[best])

    def learn(self, shift: float, rate: float) -> None:
        """Learn the row that was last given to `shift`, as having its centre at this step."""
        _blend(self._last, self._mean, self._energy, self._turn * shift, rate)

    def recall_first(self, rate: float) -> None:
        """Learn the first row again."""
        _blend(self._first, self._mean, self._energy, 0.0, rate)
