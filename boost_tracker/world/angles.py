"""The angles from the optical axis to a target, and their rates, as a gimbal needs them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boost_tracker.world.location import Angles

SMOOTHING = 0.05
"""Seconds. The time constant of the angles' rates: short, as they are in a control loop."""
STEADY = 0.1
"""That of the target's direction in the fixed frame, which the camera's turns do not disturb."""
GAP = 1.5
"""Seconds with no value after which a rate is measured anew."""


class RateFilter:
    """A critically damped alpha-beta filter of a vector: a Kalman filter's steady state."""

    def __init__(self, time_constant: float) -> None:
        self.seconds = -math.inf
        self._time_constant, self._count = time_constant, 0
        self.value: NDArray[Any] = np.zeros(0)
        self.rate: NDArray[Any] = np.zeros(0)

    def predict(self, seconds: float) -> NDArray[Any]:
        predicted: NDArray[Any] = self.value + self.rate * (seconds - self.seconds)
        return predicted

    def correct(self, values: ArrayLike, seconds: float) -> None:
        value, elapsed = np.array(values, float), seconds - self.seconds
        if not 0 < elapsed <= GAP:
            self.value, self.rate, self._count = value, np.zeros_like(value), 1
        else:
            # Until it has settled, a least-squares line through all the values has higher gains.
            n = self._count = self._count + 1
            kept = math.exp(-elapsed / self._time_constant)
            alpha = max(1 - kept**2, 2 * (2 * n - 1) / (n * (n + 1)))
            beta = max((1 - kept) ** 2, 6 / (n * (n + 1)))
            error = value - self.predict(seconds)
            self.value = value - (1 - alpha) * error
            self.rate = self.rate + beta * error / elapsed
        self.seconds = seconds


class AngleFilter:
    """Measured angles pass unsmoothed, so that they add no lag. Only their rates are filtered."""

    def __init__(self) -> None:
        self._in_camera, self._in_world = RateFilter(SMOOTHING), RateFilter(STEADY)

    def seen(self, bearing: ArrayLike, rotation: NDArray[Any] | None, seconds: float) -> Angles:
        """`rotation` takes the optical frame into the fixed one, where tf knows it."""
        if rotation is not None:
            self._in_world.correct(rotation @ bearing, seconds)
        return self.toward(bearing, seconds)

    def hidden(self, rotation: NDArray[Any] | None, seconds: float) -> Angles:
        """The prediction. With tf, it allows for how the camera has turned since."""
        if rotation is not None and seconds - self._in_world.seconds <= GAP:
            return self.toward(self._in_world.predict(seconds) @ rotation, seconds)
        return Angles(*self._in_camera.predict(seconds).tolist(), *self._in_camera.rate.tolist())

    def toward(self, direction: ArrayLike, seconds: float) -> Angles:
        """The angles of a direction in the optical frame."""
        x, y, z = np.asarray(direction).tolist()
        angles = math.atan2(-x, z), math.atan2(-y, math.hypot(x, z))
        self._in_camera.correct(angles, seconds)
        return Angles(*angles, *self._in_camera.rate.tolist())
