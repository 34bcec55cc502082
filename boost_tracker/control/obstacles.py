"""The obstacles round the robot: those in view, and those that have left it."""

from typing import NamedTuple

import numpy as np

from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import Point, Pose2
from boost_tracker.control.readings import COLUMNS, LIFETIME, Points, Reading

_NOTHING: Points = np.empty((0, COLUMNS))


class _Sensor(NamedTuple):
    reading: Reading
    points: Points
    on_target: Points
    heard_at: float


class Obstacles:
    """An obstacle is kept until its sensor sees that place again, or the robot is far from it.

    Attributes:
        points: Rows as in `readings`, from all sensors.
        fixed: How many of them, from the first on, are not on the target.
    """

    def __init__(self) -> None:
        self.points, self.fixed = _NOTHING, 0
        self._sensors: dict[str, _Sensor] = {}

    def __bool__(self) -> bool:
        """Whether any sensor has ever been heard."""
        return bool(self._sensors)

    def add(
        self,
        name: str,
        reading: Reading,
        pose: Pose2,
        target: Point | None,
        now: float,
        options: FollowerOptions,
    ) -> None:
        """Take a sensor's reading, made at this pose. A blind one counts as none at all."""
        last = self._sensors.setdefault(name, _Sensor(reading, _NOTHING, _NOTHING, -np.inf))
        if not reading.blind:
            last.points[:, LIFETIME] -= now - last.heard_at
            found = reading.obstacles(last.points, pose, target or (np.inf, np.inf), options)
            self._sensors[name] = _Sensor(reading, *found, now)
            _, points, on_target, _ = zip(*self._sensors.values(), strict=True)
            self.points, self.fixed = np.concatenate(points + on_target), sum(map(len, points))

    def forget(self) -> None:
        """Keep only what the next readings show."""
        self._sensors = {k: each._replace(points=_NOTHING) for k, each in self._sensors.items()}
        self.points, self.fixed = _NOTHING, 0

    def silent_since(self, time: float) -> list[str]:
        """The sensors that have shown nothing since this time."""
        return [name for name, sensor in self._sensors.items() if sensor.heard_at < time]

    def unwatched(self, bearing: float) -> float:
        """Radians by which a direction lies outside every sensor's view."""
        return min(abs(each.reading.sector.outside(bearing)) for each in self._sensors.values())
