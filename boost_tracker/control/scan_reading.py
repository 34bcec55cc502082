"""Obstacles from a laser scan."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import Matrix, Point, Pose2
from boost_tracker.control.readings import (
    BODY,
    CELL,
    COLUMNS,
    FLOOR_SLOPE,
    LIFETIME,
    MIN_RETURNS,
    RANGE,
    Points,
    Sector,
    Verdict,
    apart,
    verdict,
)
from boost_tracker.world.camera import Vector


class ScanReading:
    """A laser scan."""

    def __init__(self, ranges: NDArray[Any], angles: NDArray[Any], mount: Matrix) -> None:
        """`ranges` are metres, with inf for no echo and NaN for a failed beam. `angles` are radians
        about the scanner's z axis, evenly spaced. `mount` leads from its frame to the base's."""
        self._ranges, self._angles, self._mount = ranges, angles, mount
        self._fan = Sector((angles[0] + angles[-1]) / 2, abs(angles[-1] - angles[0]) / 2)
        x, y, _ = mount[:3, :2] @ (math.cos(self._fan.middle), math.sin(self._fan.middle))
        self.sector = Sector(math.atan2(y, x), self._fan.half)
        self.blind = bool((ranges > 0).mean() < MIN_RETURNS)

    def obstacles(
        self, known: Points, pose: Pose2, target: Point, options: FollowerOptions
    ) -> tuple[Points, Points]:
        hit = self._ranges < RANGE
        ranges, angles, level = self._ranges[hit], self._angles[hit], self._mount[2, 3]
        flat = np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles)])
        points = flat @ self._mount[:3, :2].T + self._mount[:3, 3]
        x, y, z = points.T
        # A level scanner sees obstacles at whatever height it is; a tilted one sees the floor too.
        floor = np.minimum(options.min_obstacle_height + FLOOR_SLOPE * ranges, level - CELL)
        body = (np.abs(x) < options.robot_length / 2) & (np.abs(y) < options.robot_width / 2)
        points = points[(z > floor) & (z < max(options.robot_height, level + CELL)) & ~body]
        seen = np.zeros((len(points), COLUMNS))
        seen[:, :3] = points @ pose.matrix[:3, :3].T + (pose.x, pose.y, 0)
        seen[:, 4:7], seen[:, LIFETIME] = seen[:, :3], np.inf
        off_target, on_target = apart(seen, target)
        near = np.hypot(known[:, 0] - pose.x, known[:, 1] - pose.y) < RANGE
        unseen = np.abs(self._polar(known[:, :3], pose)[1]) > self._fan.half + 0.02
        both = np.concatenate([off_target, known[near & unseen]])
        cells = np.floor(both[:, :2] / CELL) @ (1, 1j)
        return both[np.unique(cells, return_index=True)[1]], on_target

    def look(self, place: Vector, pose: Pose2) -> Verdict:
        [distance], [angle] = self._polar(np.array([place]), pose)
        half, off = math.atan2(BODY, distance), self._angles - self._fan.middle - angle
        beams = self._ranges[np.cos(off) > math.cos(half)]
        wanted = half / max(self._fan.half, 1e-3) * len(self._ranges)
        return verdict(beams - distance, wanted)

    def _polar(self, points: Points, pose: Pose2) -> tuple[NDArray[Any], NDArray[Any]]:
        """Ranges, and angles from the middle of the fan."""
        scanner = pose.matrix @ self._mount
        flat = (points - scanner[:3, 3]) @ scanner[:3, :2] @ (1, 1j)
        return np.abs(flat), np.angle(flat * np.exp(-1j * self._fan.middle))
