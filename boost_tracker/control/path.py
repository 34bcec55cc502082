"""The path that the target walked, pure pursuit along it, and the corridor that this sweeps."""

import math
from typing import Any

import numpy as np
from numba import float64, int64, types
from numpy.typing import NDArray

from boost_tracker.control.pose import Point, Pose2
from boost_tracker.kernels import inlined, kernel, reads

Path = NDArray[np.float64]
"""(N, 2) places in metres, joined by straight lines. There are at least two."""

_SPACING = 0.15
"""Metres between the places that are kept, which is well above the noise of a position."""
_MAX_PLACES = 400
_STEP = 0.04
"""Metres between the poses at which the corridor is checked."""
_FULL_SPEED_BEARING = 0.3
"""Radians off the way, up to which the robot keeps its speed."""
_STANDING_BEARING = 0.8
"""Radians off the way, from which it turns on the spot."""


class Trail:
    """Where the target has walked, from the robot's place on."""

    def __init__(self, start: Point) -> None:
        self._places = [start]
        self.path: Path = np.array([start, start])

    def extend(self, place: Point) -> None:
        """Lead on to here. A loop that this closes is cut out."""
        places = self._places
        if math.dist(place, places[-1]) > _SPACING:
            near = (n for n, each in enumerate(places) if math.dist(each, place) < _SPACING)
            del places[next(near, _MAX_PLACES - 1) + 1 :]
            places.append(place)
        self.path = np.array([*places, place])

    def advance(self, pose: Pose2) -> None:
        """Forget what lies behind the robot."""
        if passed := _nearest_segment(self.path, pose.x, pose.y):
            del self._places[:passed]
            self.path = self.path[passed:]

    def length(self, pose: Pose2) -> float:
        """Metres from the robot to the end."""
        return pursue(self.path, pose.x, pose.y, 0.0)[2]


@inlined
def _project(path: Any, x: float, y: float) -> tuple[int, float]:
    """The number of the segment that is nearest to a place, and the share of it up to there."""
    best, segment, share = np.inf, 0, 0.0
    for n in range(len(path) - 1):
        dx, dy = path[n + 1, 0] - path[n, 0], path[n + 1, 1] - path[n, 1]
        along = ((x - path[n, 0]) * dx + (y - path[n, 1]) * dy) / (dx * dx + dy * dy + 1e-12)
        along = min(max(along, 0.0), 1.0)
        squared = (path[n, 0] + along * dx - x) ** 2 + (path[n, 1] + along * dy - y) ** 2
        if squared < best:
            best, segment, share = squared, n, along
    return segment, share


@kernel(int64(reads(float64, 2), float64, float64))
def _nearest_segment(path: Any, x: float, y: float) -> int:
    return _project(path, x, y)[0]


@kernel(types.UniTuple(float64, 3)(reads(float64, 2), float64, float64, float64))
def pursue(path: Path, x: float, y: float, lookahead: float) -> tuple[float, float, float]:
    """The place `lookahead` metres along the path from (x, y), and the metres to its end."""
    segment, share = _project(path, x, y)
    aim_x, aim_y, length = path[-1, 0], path[-1, 1], 0.0
    for n in range(segment, len(path) - 1):
        dx, dy = path[n + 1, 0] - path[n, 0], path[n + 1, 1] - path[n, 1]
        side = math.sqrt(dx * dx + dy * dy)
        before, length = length, length + (1 - share) * side
        if before <= lookahead < length:
            share += (lookahead - before) / side
            aim_x, aim_y = path[n, 0] + share * dx, path[n, 1] + share * dy
        share = 0.0
    return aim_x, aim_y, length


@kernel(float64(float64))
def pace(bearing: float) -> float:
    """The share of its speed that the robot keeps while the way lies at this bearing."""
    share = (_STANDING_BEARING - abs(bearing)) / (_STANDING_BEARING - _FULL_SPEED_BEARING)
    return min(max(share, 0.0), 1.0)


@kernel(float64[::1](reads(float64, 2), reads(float64, 2), *[float64] * 8))
def sweep(
    points: NDArray[np.float64],
    path: Path,
    x: float,
    y: float,
    yaw: float,
    lookahead: float,
    sharpness: float,
    front: float,
    half_width: float,
    horizon: float,
) -> NDArray[np.float64]:
    """For each point, the metres that the robot can pursue the path until its front touches it.

    Infinite for a point that it passes, or does not reach within `horizon` metres.

    Args:
        points: (N, 2 or more), with x and y first.
        sharpness: Radians that the robot turns in a metre, for each radian of bearing.
    """
    touches = np.full(len(points), np.inf)
    driven, steps = 0.0, 0
    poses = np.empty((int(horizon / _STEP) + 40, 5))  # some steps only turn
    while driven < horizon and steps < len(poses):
        poses[steps] = x, y, math.cos(yaw), math.sin(yaw), driven
        steps += 1
        aim_x, aim_y, length = pursue(path, x, y, lookahead)
        bearing = (math.atan2(aim_y - y, aim_x - x) - yaw + math.pi) % math.tau - math.pi
        if length < 2 * _STEP:
            break
        step = _STEP * pace(bearing)
        yaw += min(sharpness * _STEP, 0.5) * bearing
        x, y, driven = x + step * math.cos(yaw), y + step * math.sin(yaw), driven + step
    reach = math.hypot(front + _STEP, half_width)
    for n in range(len(points)):
        k = 0
        while k < steps:
            dx, dy = points[n, 0] - poses[k, 0], points[n, 1] - poses[k, 1]
            ahead, left = dx * poses[k, 2] + dy * poses[k, 3], dy * poses[k, 2] - dx * poses[k, 3]
            if 0 < ahead < front + _STEP and abs(left) < half_width:
                touches[n] = poses[k, 4] + ahead - front
                break
            # No pose before that one can be near enough.
            k += max(int((math.sqrt(dx * dx + dy * dy) - reach) / _STEP), 1)
    return touches
