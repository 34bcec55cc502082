"""A PID law that keeps a pan-tilt head on the target."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from boost_tracker.options import Options, option


@dataclass(frozen=True)
class GimbalOptions(Options):
    gain: float = option(4.0, "Speed for each radian of error. Lower it if the head rings.", 0, 50)
    integral_gain: float = option(6.0, "Removes the lag behind a moving target, 1/s^2.", 0, 200)
    rate_gain: float = option(0.2, "Speed for each rad/s by which the error grows.", 0, 1)
    max_speed: float = option(2.0, "Of each joint, rad/s.", 0, 20)
    reverse_pan: bool = option(False, "True if a positive pan turns the camera to its right.")
    reverse_tilt: bool = option(True, "True if a positive tilt looks down, as about a URDF's y.")
    timeout: float = option(
        0.2, "Stop after this many seconds with no angles. Read at start.", 0.02, 5
    )


class Gimbal:
    """The integral learns the speed of the target, and of the vehicle's turning."""

    def __init__(self) -> None:
        self._integral = np.zeros(2)
        self._time: float | None = None

    def command(
        self, errors: ArrayLike, rates: ArrayLike, now: float, options: GimbalOptions
    ) -> list[float]:
        """The pan and tilt joints' rad/s, for the target's radians left and up and their rates."""
        error, rate = np.asarray(errors), np.asarray(rates)
        if not np.isfinite([error, rate]).all():
            return [0.0, 0.0]
        step, self._time = 0.0 if self._time is None else now - self._time, now
        speeds = options.gain * error + options.rate_gain * rate + self._integral
        limit = options.max_speed
        # It must not wind up while a joint is at full speed.
        self._integral += options.integral_gain * error * step * (np.abs(speeds) < limit)
        signs = np.where([options.reverse_pan, options.reverse_tilt], -1, 1)
        return [float(each) for each in np.clip(speeds, -limit, limit) * signs]
