"""What a depth image or a laser scan says about the space round the robot.

An obstacle is a row: its x, y and z in the fixed frame; a stand-off; the x, y and z of its anchor;
and the seconds for which it is still remembered. The anchor is a part of the same thing that stays
in view longer, and when it has gone, so has the obstacle. The stand-off is the least distance from
which the anchor is in view.
"""

import math
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import Point, Pose2, limited, wrapped
from boost_tracker.world.camera import Vector

Points = NDArray[np.float64]
Verdict = Literal["empty", "occupied", "unseen"]

COLUMNS = 8
LIFETIME = 7
RANGE = 5.0
"""Metres from the robot within which obstacles count."""
TARGET_RADIUS = 0.45
"""Metres round the target's middle within which points may be its own."""
MIN_RETURNS = 0.02
"""With a smaller share of its pixels or beams measured, a sensor is covered or broken."""
CELL = 0.05
"""Metres. One point is kept for each square of floor with this side."""
FLOOR_SLOPE = 0.035
"""The floor may seem to rise by this much in a metre: a mount that is wrong by 2 degrees."""
BODY = 0.2
"""Metres round a target's middle in which its surface must show."""


class Sector(NamedTuple):
    """The bearings that a sensor covers, in radians to the left of the base's heading."""

    middle: float = 0.0
    half: float = math.pi

    def outside(self, bearing: float, share: float = 1.0) -> float:
        """The turn that brings a bearing into the middle `share` of the view; 0 if it is there."""
        off = wrapped(bearing - self.middle)
        return off - limited(off, self.half * share)


class Reading(Protocol):
    """One measurement. `pose` is the base's at the time, in the fixed frame."""

    sector: Sector
    blind: bool

    def obstacles(
        self, known: Points, pose: Pose2, target: Point, options: FollowerOptions
    ) -> tuple[Points, Points]:
        """The obstacles to remember, and those on the target, which will not stay where they are.

        The first are what is in view now, and what this reading cannot judge of the `known`.
        """

    def look(self, place: Vector, pose: Pose2) -> Verdict:
        """Whether a target with its middle at this place is there."""


def apart(points: Points, target: Point) -> tuple[Points, Points]:
    """The points off the target, and those on it."""
    on = np.hypot(points[:, 0] - target[0], points[:, 1] - target[1]) < TARGET_RADIUS
    return points[~on], points[on]


def verdict(beyond: NDArray[Any], rays: float) -> Verdict:
    """From how far beyond a place the rays through it end, of so many if all were in view."""
    if (np.abs(beyond) <= BODY).sum() > 0.15 * max(len(beyond), 1):
        return "unseen" if (beyond < -BODY).any() else "occupied"
    return "empty" if (beyond > BODY).sum() > 0.6 * max(len(beyond), rays) else "unseen"
