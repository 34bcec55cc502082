"""A target's position and velocity, by a Kalman filter with interacting multiple models (IMM)."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from boost_tracker.world.silhouette import Measurement

MANOEUVRES = np.array([0.02, 0.4, 8.0])
"""Each constant-velocity model's white acceleration, in m²/s³: steady, turning and swerving."""
SWITCHES = 1.0
"""How often in a second the target changes from one model to another."""
VERTICAL = 0.2
"""The share of that acceleration along the fixed frame's z: most things keep their height."""
FIRST_SPEED = 1.5
"""The standard deviation of a new target's velocity, in m/s."""
FIRST_NOISE = 0.005
"""A measurement's standard deviation as a share of the range, until it has been measured."""
LEAST_NOISE = 0.0005
NOISE_MEMORY = 20
"""The measurements over which the noise is averaged."""
BIAS = np.array([0.005, 0.03, 0.015])
"""The error that no averaging removes, as a share of the range, the width and the height."""
OUTLIER = 30.0
"""The squared Mahalanobis distance past which no model explains a measurement."""

_AXES = np.diag([1.0, 1.0, VERTICAL])
_DRIFT = np.eye(6, k=3)
_SPREAD = np.array(
    [
        np.kron(block, _AXES)
        for block in ([[1 / 3, 0], [0, 0]], [[0, 1 / 2], [1 / 2, 0]], [[0, 0], [0, 1]])
    ]
)
"""The process noise's terms in t³, t² and t."""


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
        self._start(first, stamp)

    def predict(self, stamp: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Position and velocity (6,) at a time, and their covariance (6, 6). Changes nothing."""
        weights, states, covariances = self._advanced(stamp - self.stamp)
        mean, covariance = _merged(weights[:, None], states, covariances)
        covariance[0, :3, :3] += self._bias
        return mean[0], covariance[0]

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
                self._start(measured, stamp)
            else:
                self._doubted = True
            return
        gains = covariances[:, :, :3] @ inverse
        self._states = states + (gains @ innovations)[..., 0]
        self._covariances = covariances - gains @ spread @ gains.transpose(0, 2, 1)
        weights = weights * np.exp(-distances / 2) / np.sqrt(np.linalg.det(spread))
        self._weights = weights / weights.sum()
        self._bias = _along(measured, (BIAS * measured.size) ** 2 + measured.doubt**2)
        self.stamp, self._doubted = stamp, False

    def _start(self, measured: Measurement, stamp: float) -> None:
        count, covariance = len(MANOEUVRES), np.eye(6) * FIRST_SPEED**2
        covariance[:3, :3] = self._covariance(measured)
        self._weights = np.full(count, 1 / count)
        self._states = np.tile([*measured.point, 0, 0, 0], (count, 1))
        self._covariances = np.tile(covariance, (count, 1, 1))
        self._bias = _along(measured, (BIAS * measured.size) ** 2)
        self._recent = deque([(stamp, measured.point)], maxlen=3)
        self.stamp, self._doubted = stamp, False

    def _advanced(self, seconds: float) -> tuple[NDArray[np.float64], ...]:
        """Each model's weight, state and covariance, mixed and then moved on by this long."""
        count, span = len(MANOEUVRES), abs(seconds)
        changed = 1 - np.exp(-SWITCHES * max(span, 1e-3))
        joint = self._weights[:, None] * (np.eye(count) * (1 - changed) + changed / count)
        weights = joint.sum(axis=0)
        states, covariances = _merged(joint / weights, self._states, self._covariances)
        step = np.eye(6) + seconds * _DRIFT
        noise = span**3 * _SPREAD[0] + span * seconds * _SPREAD[1] + span * _SPREAD[2]
        covariances = step @ covariances @ step.T + MANOEUVRES[:, None, None] * noise
        return weights, states @ step.T, covariances

    def _covariance(self, measured: Measurement) -> NDArray[np.float64]:
        variances = np.maximum(self._noise, LEAST_NOISE**2) * measured.size[0] ** 2
        return _along(measured, variances + measured.doubt**2)

    def _learn_noise(self, measured: Measurement, stamp: float) -> None:
        """From how far each measurement lies off the line through its two neighbours."""
        self._recent.append((stamp, measured.point))
        if len(self._recent) < 3:
            return
        (start, first), (between, middle), (end, last) = self._recent
        share = (between - start) / (end - start)
        off = measured.axes @ (first + share * (last - first) - middle) / measured.size[0]
        variances = off**2 / (1 + share**2 + (1 - share) ** 2)
        self._noise_samples = min(self._noise_samples + 1, NOISE_MEMORY)
        # Limited to three deviations, so that one sharp turn is not taken for noise.
        limit = 9 * np.maximum(self._noise, LEAST_NOISE**2)
        self._noise += (np.minimum(variances, limit) - self._noise) / self._noise_samples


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
