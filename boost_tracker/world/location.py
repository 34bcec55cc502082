"""What is known of a target's place. Importing this is cheap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]

UNKNOWN_ANGLE = 1e6
"""The variance that is reported for orientation, which is not measured."""


class Position(NamedTuple):
    """A point in the camera's optical frame in metres, and the 36 covariances of its pose."""

    point: Vector
    covariance: Sequence[float]


class Angles(NamedTuple):
    """From the optical axis to a target: radians left and up, and their rates in rad/s."""

    pan: float
    tilt: float
    pan_rate: float
    tilt_rate: float


class Location(NamedTuple):
    """A target as the camera sees it in one frame. Only `angles` go on while it is occluded.

    Attributes:
        bearing: The ray through the centre of its box, one metre long, in the optical frame.
    """

    bearing: Vector | None = None
    position: Position | None = None
    angles: Angles | None = None


class Estimate(NamedTuple):
    """A target's filtered state in the fixed frame.

    Attributes:
        position: (3,) metres.
        velocity: (3,) m/s.
        covariance: (6, 6), of the position and then the velocity.
        predicted: Whether the target had no range in this frame.
    """

    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    covariance: NDArray[np.float64]
    predicted: bool
