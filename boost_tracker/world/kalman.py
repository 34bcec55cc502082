"""A target's position and velocity, by a Kalman filter with interacting multiple models (IMM)."""

import math
from collections import deque
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boost_tracker.world.silhouette import Measurement

MODELS = np.array([(0.001, 0.01), (0.003, 0.8), (3.0, 0.0)])
"""Each model's white acceleration (m²/s³) and white jerk (m²/s⁵): steady, turning and swerving."""
ACCELERATION_TIME = 1.0
"""Seconds in which an acceleration dies away, as in Singer's model."""
SHARES = np.array([0.6, 0.39, 0.01])
"""How much of the time each model holds."""
SWITCHES = 0.3
"""How often in a second the target changes from one model to another."""
VERTICAL = 0.1
"""The share of that acceleration along the fixed frame's z: most things keep their height."""
FIRST_SPEED = 10.0
"""The standard deviation of a new target's velocity, in m/s."""
FIRST_NOISE = 0.004
"""A measurement's standard deviation as a share of the range, until it has been measured."""
LEAST_NOISE = 0.0005
NOISE_MEMORY = 20
"""The measurements over which the noise is averaged."""
BIAS = np.array([0.004, 0.02, 0.012])
"""The error that no averaging removes, as a share of the range, the width and the height."""
OUTLIER = 30.0
"""The squared Mahalanobis distance past which no model explains a measurement."""

_AXES = np.diag([1.0, 1.0, VERTICAL])
_EYE = np.eye(3)


class MotionFilter:
    """Smooths a steady walk, and still follows a turn within a few measurements.

    It measures the sensor's noise as it goes, so that one setting serves every depth camera.

    Attributes:
        stamp: Of the last measurement that was used, in seconds.
    """

    def __init__(self, first: Measurement, stamp: float) -> None:
        self._noise = np.full(3, FIRST_NOISE**2)
        self._noise_samples = 2
        self.stamp, self._doubted = stamp, False
        self._start(first, np.zeros(3), stamp)

    def predict(self, stamp: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Position and velocity (6,) at a time, and their covariance (6, 6). Changes nothing."""
        weights, states, covariances = self._advanced(stamp - self.stamp)
        mean, covariance = _merged(weights[:, None], states, covariances)
        covariance[0, :3, :3] += self._bias
        return mean[0, :6], covariance[0, :6, :6]

    def correct(self, measured: Measurement, stamp: float) -> None:
        """Use a measurement that is later than the last. Two outliers in a row start anew."""
        weights, states, covariances = self._advanced(stamp - self.stamp)
        innovations = (measured.point - states[:, :3])[..., None]
        spread = covariances[:, :3, :3] + self._covariance(measured)
        inverse = np.linalg.inv(spread)
        distances = (innovations * (inverse @ innovations)).sum(axis=(1, 2))
        self._learn_noise(measured, stamp)
        if distances.min() > OUTLIER:
            if self._doubted:
                self._start(measured, weights @ states[:, 3:6], stamp)
            else:
                self._doubted = True
            return
        gains = covariances[:, :, :3] @ inverse
        self._states = states + (gains @ innovations)[..., 0]
        self._covariances = covariances - gains @ spread @ gains.transpose(0, 2, 1)
        weights = weights * np.exp(-distances / 2) / np.sqrt(np.linalg.det(spread))
        self._weights = weights / weights.sum()
        self._bias = _along(measured, (BIAS * measured.size) ** 2 + measured.bias**2)
        self.stamp, self._doubted = stamp, False

    def _start(self, measured: Measurement, velocity: NDArray[np.float64], stamp: float) -> None:
        count, covariance = len(MODELS), np.diag(np.repeat([0, FIRST_SPEED**2, 1.0], 3))
        covariance[:3, :3] = self._covariance(measured)
        self._weights = SHARES
        self._states = np.tile([*measured.point, *velocity, 0, 0, 0], (count, 1))
        self._covariances = np.tile(covariance, (count, 1, 1))
        self._bias = _along(measured, (BIAS * measured.size) ** 2)
        self._recent = deque([(stamp, measured.point)], maxlen=3)
        self.stamp, self._doubted = stamp, False

    def _advanced(self, seconds: float) -> tuple[NDArray[np.float64], ...]:
        """Each model's weight, state and covariance, mixed and then moved on by this long."""
        count, span = len(MODELS), abs(seconds)
        changed = 1 - np.exp(-SWITCHES * max(span, 1e-3))
        joint = self._weights[:, None] * (np.eye(count) * (1 - changed) + changed * SHARES)
        weights = joint.sum(axis=0)
        states, covariances = _merged(joint / weights, self._states, self._covariances)
        step, noise = _dynamics(round(seconds, 3))
        covariances = step @ covariances @ step.T + noise
        return weights, states @ step.T, covariances

    def _covariance(self, measured: Measurement) -> NDArray[np.float64]:
        variances = np.maximum(self._noise, LEAST_NOISE**2) * measured.size[0] ** 2
        return _along(measured, variances + measured.noise**2)

    def _learn_noise(self, measured: Measurement, stamp: float) -> None:
        """From how far each measurement lies off the line through its two neighbours."""
        self._recent.append((stamp, measured.point))
        if len(self._recent) < 3:
            return
        (start, first), (between, middle), (end, last) = self._recent
        share = (between - start) / (end - start)
        off = measured.axes @ (first + share * (last - first) - middle) / measured.size[0]
        variances = off**2 / (1 + share**2 + (1 - share) ** 2)
        if measured.noise.min() > measured.size[0] * math.sqrt(self._noise.max()):
            return  # that is the occluder's doing, not the sensor's
        self._noise_samples = min(self._noise_samples + 1, NOISE_MEMORY)
        # Limited to three deviations, so that one sharp turn is not taken for noise.
        limit = 9 * np.maximum(self._noise, LEAST_NOISE**2)
        self._noise += (np.minimum(variances, limit) - self._noise) / self._noise_samples


@lru_cache(maxsize=64)
def _dynamics(seconds: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """The transition (9, 9) over this long, and each model's process noise (models, 9, 9)."""
    t, tau = seconds, ACCELERATION_TIME
    kept = math.exp(-t / tau)
    step = [[1, t, tau * (t - tau * (1 - kept))], [0, 1, tau * (1 - kept)], [0, 0, kept]]
    t = abs(t)
    by_acceleration = [[t**3 / 3, t**2 / 2, 0], [t**2 / 2, t, 0], [0, 0, 0]]
    by_jerk = [
        [t**5 / 20, t**4 / 8, t**3 / 6],
        [t**4 / 8, t**3 / 3, t**2 / 2],
        [t**3 / 6, t**2 / 2, t],
    ]
    noises = np.tensordot(MODELS, [by_acceleration, by_jerk], 1)
    return np.kron(step, _EYE), np.kron(noises, _AXES[None])


def _along(measured: Measurement, variances: NDArray[np.float64]) -> NDArray[np.float64]:
    """The covariance with these variances along a measurement's axes."""
    covariance: NDArray[np.float64] = measured.axes.T * variances @ measured.axes
    return covariance


def _merged(
    weights: NDArray[np.float64], states: NDArray[np.float64], covariances: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and the covariance of a mixture of the models, for each column of weights."""
    means = weights.T @ states
    apart = states[:, None] - means
    moments = covariances[:, None] + apart[..., None] * apart[..., None, :]
    return means, (weights[..., None, None] * moments).sum(axis=0)
