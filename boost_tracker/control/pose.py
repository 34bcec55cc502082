"""A wheeled base's place on the floor."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Matrix = NDArray[np.float64]
"""A rigid transform as a 4×4 matrix, in metres."""

OPTICAL: Matrix = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
"""From a camera's optical frame (z forward, y down) to its body's (x forward, z up)."""


class Pose2(NamedTuple):
    """Where a base stands, in metres, and its heading in radians to the left."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def of(cls, matrix: Matrix) -> "Pose2":
        """A transform's shadow on the floor."""
        return cls(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))

    @property
    def matrix(self) -> Matrix:
        """From the base's frame to the one that this pose is in."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, -sin, 0, self.x], [sin, cos, 0, self.y], [0, 0, 1, 0], [0, 0, 0, 1]])

    def driven(self, forward: float, turn: float, seconds: float) -> "Pose2":
        """The pose of a differential drive after this long at these m/s and rad/s."""
        heading, step = self.yaw + turn * seconds / 2, forward * seconds
        x, y = self.x + step * math.cos(heading), self.y + step * math.sin(heading)
        return Pose2(x, y, self.yaw + turn * seconds)

    def sees(self, x: float, y: float) -> Point:
        """How far ahead a place is, and how far to the left."""
        dx, dy, cos, sin = x - self.x, y - self.y, math.cos(self.yaw), math.sin(self.yaw)
        return dx * cos + dy * sin, dy * cos - dx * sin

    def place(self, ahead: float, left: float) -> Point:
        """The inverse of `sees`."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + ahead * cos - left * sin, self.y + ahead * sin + left * cos

    def bearing(self, x: float, y: float) -> float:
        """The direction of a place, in radians to the left."""
        return wrapped(math.atan2(y - self.y, x - self.x) - self.yaw)


def wrapped(angle: float) -> float:
    """The same direction, from -π to π."""
    return math.remainder(angle, math.tau)


def limited(value: float, limit: float) -> float:
    """The nearest value from -`limit` to `limit`."""
    return min(max(value, -limit), limit)
