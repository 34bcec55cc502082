"""Rigid transforms, with quaternions in ROS's order: x, y, z, w."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Transform(NamedTuple):
    """Takes points from one frame into another: `rotation` (3, 3), then `translation` (3,) metres.

    `a @ b` applies `b` first.
    """

    rotation: NDArray[np.float64]
    translation: NDArray[np.float64]

    @classmethod
    def from_quaternion(cls, xyz: Iterable[float], xyzw: Iterable[float]) -> "Transform":
        """The quaternion need not have unit length."""
        x, y, z, w = xyzw
        s = 2 / (x * x + y * y + z * z + w * w)
        rotation = [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
        ]
        return cls(np.array(rotation), np.array([*xyz], float))

    @property
    def quaternion(self) -> tuple[float, ...]:
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self.rotation.tolist()
        # Row i is the quaternion times 4 q[i]. The longest row has the least rounding error.
        rows = [
            (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
            (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
            (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
            (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
        ]
        longest = max(rows, key=lambda row: math.hypot(*row))
        return tuple(part / math.hypot(*longest) for part in longest)

    def apply(self, points: ArrayLike) -> NDArray[np.float64]:
        """Points of shape (..., 3), in the other frame."""
        moved: NDArray[np.float64] = np.asarray(points) @ self.rotation.T + self.translation
        return moved

    def inverse(self) -> "Transform":
        return Transform(self.rotation.T, -self.translation @ self.rotation)

    def __matmul__(self, first: "Transform") -> "Transform":
        return Transform(self.rotation @ first.rotation, self.apply(first.translation))


IDENTITY = Transform(np.eye(3), np.zeros(3))


def interpolated(start: Sequence[float], end: Sequence[float], share: float) -> Transform:
    """Between two poses of seven numbers, as tf2 does it: a straight line, and slerp.

    A `share` above 1 extrapolates.
    """
    cosine = sum(a * b for a, b in zip(start[3:], end[3:], strict=True))
    angle = math.acos(min(abs(cosine), 1.0))
    before, after = 1 - share, share
    if angle > 1e-6:
        before, after = math.sin(before * angle), math.sin(after * angle)
    after *= -1 if cosine < 0 else 1  # q and -q are one rotation: take the short way round
    return Transform.from_quaternion(
        [a + share * (b - a) for a, b in zip(start[:3], end[:3], strict=True)],
        [before * a + after * b for a, b in zip(start[3:], end[3:], strict=True)],
    )
