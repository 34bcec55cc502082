"""What the follower does about a target whose position is no longer measured."""

import math
from typing import NamedTuple

from boost_tracker.control.pose import Point, Pose2, wrapped
from boost_tracker.control.readings import Reading, Verdict
from boost_tracker.world.camera import Vector

COAST = 1.0
"""Seconds for which a target that was hidden straight ahead is taken to walk on."""
WALKING = 0.25
"""m/s. A lower speed is the noise of a target that stands."""
_AHEAD = 0.3
"""Radians from the robot's heading within which a target is straight ahead."""
_GLANCE = math.pi / 2
"""Radians that the robot looks past the way that a target was turning, as it may have turned on."""
_STRIDE = 0.25
"""Metres between the places along the target's way that are looked at."""
_STRIDES = 6
"""After so many empty ones, it has not stopped just out of sight."""
_DWELL = 1.5
"""Seconds for which the robot looks each way, as a tracker takes a while to search a frame."""
_FACING = 0.2
"""Radians within which the robot has turned far enough."""


class Fix(NamedTuple):
    """The target's state in the fixed frame, from a frame in which its range was measured.

    Attributes:
        time: When that frame was taken, in seconds on the follower's clock.
        position: Filtered, in metres.
        velocity: Filtered, in m/s.
        measured: The position in that frame alone, which does not lag when the target stops.
    """

    time: float
    position: Vector
    velocity: Point
    measured: Point

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)

    def predicted(self, now: float) -> Point:
        seconds = now - self.time
        (x, y, _), (vx, vy) = self.position, self.velocity
        return x + vx * seconds, y + vy * seconds


class Search:
    """From the last fix on: coast, see that its place is empty, go there, and look round.

    Attributes:
        empty: Whether the place has been seen without the target, or reached.
        arrived: Whether the robot has gone as far as it will.
        driven: Metres driven without seeing the target.
    """

    def __init__(self, fix: Fix, pose: Pose2) -> None:
        self.fix, self.empty, self.arrived = fix, False, False
        self.driven, self._strides = 0.0, 0
        bearing, walking = pose.bearing(*fix.position[:2]), fix.speed > WALKING
        self.heading = math.atan2(*fix.velocity[::-1]) if walking else pose.yaw + bearing
        turn = wrapped(self.heading - pose.yaw)
        self._coasts = walking and max(abs(bearing), abs(turn) / 2) < _AHEAD
        self._verdicts: set[Verdict] = set()
        self._headings = [self.heading]
        self._turned_at: float | None = None
        if abs(turn) > _AHEAD:
            self._headings += [self.heading + math.copysign(_GLANCE, turn), self.heading]

    @property
    def unchecked(self) -> Vector | None:
        """The first place on the target's way that has not been seen empty, if one matters."""
        x, y, z = self.fix.position
        place = Pose2(x, y, self.heading).place(self._strides * _STRIDE, 0.0)
        return (*place, z) if self._strides < _STRIDES else None

    def look(self, reading: Reading, pose: Pose2) -> None:
        """See how much of the target's way a sensor shows to be empty."""
        while (place := self.unchecked) is not None:
            self._verdicts.add(verdict := reading.look(place, pose))
            if verdict != "empty":
                break
            self.empty, self._strides = True, self._strides + 1

    def coasting(self, now: float) -> bool:
        """Whether the target is still taken to be where its velocity leads."""
        stayed = self._verdicts == {"occupied"}
        return self._coasts and not stayed and now - self.fix.time < COAST

    def next_turn(self, facing: float, now: float) -> float | None:
        """Radians to turn from the heading `facing`; None once it has looked everywhere."""
        if not self._headings:
            return None
        turn = wrapped(self._headings[0] - facing)
        if abs(turn) > _FACING or self._turned_at is None:
            self._turned_at = now
        elif now - self._turned_at > _DWELL:
            del self._headings[0]
            self._turned_at = None
        return turn
