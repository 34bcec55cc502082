"""The follower's control law: from sightings of one target to the speeds of a wheeled base."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from boost_tracker.options import Options, option

STOP_REPEATS = 3
"""Zero commands sent before going silent, in case one is dropped on the way."""
MAX_STEP = 0.1
"""Seconds. A stalled process must not be granted the acceleration of its whole pause."""


@dataclass(frozen=True)
class FollowerOptions(Options):
    """The follower's parameters."""

    distance: float = option(
        1.5, "Metres to keep from the target, measured at the camera.", 0.2, 50
    )
    tolerance: float = option(
        0.05, "Metres of error that are ignored. Raise it if the robot creeps.", 0, 5
    )
    max_speed: float = option(0.5, "Highest forward speed, m/s. 0 only turns.", 0, 10)
    max_reverse_speed: float = option(
        0.0, "Highest speed when backing away, m/s. Raise it only if the rear is guarded.", 0, 10
    )
    max_turn_rate: float = option(1.0, "Highest rate of turn, rad/s.", 0, 10)
    max_acceleration: float = option(0.8, "Limit on changes of speed, m/s^2.", 0.01, 20)
    max_turn_acceleration: float = option(3.0, "Limit on changes of turn, rad/s^2.", 0.01, 50)
    speed_gain: float = option(
        1.5, "Speed for each metre of error. Raise it to lag less; lower it if it surges.", 0.01, 10
    )
    turn_gain: float = option(
        2.0, "Rate of turn for each radian of bearing. Lower it if the robot weaves.", 0.01, 20
    )
    timeout: float = option(
        0.2, "Stop after this many seconds with no sighting. Raise it below 10 frames/s.", 0.02, 5
    )
    give_up_after: float = option(
        30.0,
        "Disable after this many seconds with no sighting, so that the robot does not set off "
        "when nobody expects it. 0 means never.",
        0,
        86400,
    )
    max_age: float = option(
        0.5, "Ignore a sighting stamped this many seconds from now. 0 trusts any stamp.", 0, 10
    )
    field_of_view: float = option(
        70.0, "Degrees across the image. Used only without a calibration.", 1, 179
    )
    image_width: int = option(0, "Pixels across the image. 0 takes it from camera_info.", 0, 16384)
    stamped: bool = option(False, "Publish TwistStamped, not Twist. Read at start only.")
    base_frame: str = option("base_link", "The frame_id of a TwistStamped.")


class Sighting(NamedTuple):
    """The target in one frame."""

    id: str
    bearing: float
    """Radians to the left."""
    size: tuple[float, float]
    """The box's width and height, in any unit that holds through a change of resolution."""
    distance: float | None = None
    """Metres over the floor, when depth gives them."""
    cut: bool = False
    """Whether the box touches a side of the image, so that the target may be larger than it."""


class Command(NamedTuple):
    """m/s forward and rad/s to the left."""

    forward: float
    turn: float


STOP = Command(0.0, 0.0)


class Follower:
    """Follows the first target that it sees after `enable`, and no other.

    Times are seconds on any steady clock.
    """

    def __init__(self, options: FollowerOptions) -> None:
        self.options = options
        self.enabled = False
        self.first: Sighting | None = None
        self._latest: Sighting | None = None
        self._had_range = False
        self._seen_at = self._commanded_at = -math.inf
        self._command = STOP
        self._stops_due = 0

    def enable(self, enabled: bool) -> None:
        """Start or stop. Enabling a follower that is already enabled changes nothing."""
        if enabled != self.enabled:
            self.enabled, self.first, self._had_range = enabled, None, False
            self.lose()

    def see(self, sighting: Sighting, now: float) -> None:
        """Take a sighting. One of another target disables the follower."""
        self._give_up_if_due(now)
        if not self.enabled:
            return
        numbers = sighting.bearing, *sighting.size, sighting.distance or 0.0
        if self.first is not None and sighting.id != self.first.id:
            self.enable(False)
        elif not all(map(math.isfinite, numbers)) or min(sighting.size) <= 0:
            self.lose()
        else:
            self.first = self.first or sighting
            self._latest, self._seen_at = sighting, now
            self._had_range |= sighting.distance is not None

    def lose(self) -> None:
        """The target is not in view: stop until it is."""
        self._latest, self._command = None, STOP

    def command(self, now: float) -> Command | None:
        """What to send now. None means send nothing, so that another source can drive."""
        self._give_up_if_due(now)
        step, self._commanded_at = min(now - self._commanded_at, MAX_STEP), now
        if self._latest is None or now - self._seen_at > self.options.timeout:
            self.lose()
            if not self._stops_due:
                return None
            self._stops_due -= 1
            return STOP
        options, wanted, last = self.options, self._wanted(self._latest), self._command
        self._command = Command(
            last.forward + _limited(wanted.forward - last.forward, options.max_acceleration * step),
            last.turn + _limited(wanted.turn - last.turn, options.max_turn_acceleration * step),
        )
        self._stops_due = STOP_REPEATS
        return self._command

    def _give_up_if_due(self, now: float) -> None:
        if self.first is not None and 0 < self.options.give_up_after < now - self._seen_at:
            self.enable(False)

    def _wanted(self, sighting: Sighting) -> Command:
        options, error = self.options, self._too_far_by(sighting)
        gap = max(abs(error) - options.tolerance, 0.0)
        can_brake_from = math.sqrt(2 * options.max_acceleration * gap)
        limit = options.max_speed if error > 0 else options.max_reverse_speed
        speed = min(options.speed_gain * gap, can_brake_from, limit)
        return Command(
            math.copysign(speed, error) * max(math.cos(sighting.bearing), 0.0),
            _limited(options.turn_gain * sighting.bearing, options.max_turn_rate),
        )

    def _too_far_by(self, sighting: Sighting) -> float:
        if sighting.distance is not None:
            return sighting.distance - self.options.distance
        if self._had_range or self.first is None:
            return 0.0  # a range that is withheld may mean something in the way
        # The larger growth counts: a box cut by the image's edge shrinks without being farther.
        growth = max(now / then for now, then in zip(sighting.size, self.first.size, strict=True))
        error = self.options.distance * (1 / growth - 1)
        return min(error, 0.0) if sighting.cut else error  # in a corner, both sides are cut


def _limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
