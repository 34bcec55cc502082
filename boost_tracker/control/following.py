"""The follower: from sightings of one target, and of obstacles, to the speeds of a wheeled base."""

import math
from collections.abc import Callable
from typing import Literal

from boost_tracker.control.depth_reading import DepthReading
from boost_tracker.control.driving import STOP, Command, Driver
from boost_tracker.control.obstacles import Obstacles
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import Point, Pose2
from boost_tracker.control.pursuit import Pursuit, Sighting
from boost_tracker.control.readings import Reading
from boost_tracker.control.search import Fix
from boost_tracker.control.target_lock import TargetLock

State = Literal["disabled", "waiting", "following", "searching", "blocked"]

STOP_REPEATS = 3
"""Zero commands sent before going silent, in case one is dropped on the way."""
MAX_STEP = 0.1
"""Seconds. A stalled process must not be granted the acceleration of its whole pause."""
_LARGEST = 1e8
"""Metres, or m/s. Even UTM coordinates are smaller; a larger number, or NaN, is a fault."""
_JUMP = 1.0
"""Metres. A pose that moves farther in one step was reset."""


class Follower:
    """Follows one target. Times are seconds on any steady clock.

    Attributes:
        state: As of the last `command`.

    Example:
        follower = Follower(FollowerOptions())
        follower.enable(True, now=0.0)
        follower.see(Sighting("1", bearing=0.1, size=(40, 90), distance=3.0), now=0.1)
        forward, turn = follower.command(now=0.1)
    """

    def __init__(
        self, options: FollowerOptions, on_disable: Callable[[str], object] = lambda why: None
    ) -> None:
        self.options, self.lock = options, TargetLock(options, on_disable)
        self.obstacles = Obstacles()
        self.state: State = "disabled"
        self._driver = Driver(self.obstacles)
        self._pose, self._placed = Pose2(), False
        self._commanded_at, self._stops_due = -math.inf, 0
        self._pursuit, self._heard_at = Pursuit(self._driver, options), -math.inf

    def configure(self, options: FollowerOptions) -> None:
        self.options = self.lock.options = self._pursuit.options = options

    def mount(self, camera: Point) -> None:
        """Say where the camera is on the base, in metres ahead and to the left."""
        self._driver.camera = camera

    def enable(self, enabled: bool, now: float) -> None:
        """Start or stop. Enabling a follower that is already enabled changes nothing."""
        if enabled != self.lock.enabled:
            self.lock.enable(enabled, now)
            self._pursuit = Pursuit(self._driver, self.options)

    def see(self, sighting: Sighting, now: float) -> bool:
        """Take a frame with the target. Whether the follower goes by it, and so wants its fix."""
        numbers = sighting.bearing, *sighting.size, sighting.distance or 0.0
        if not all(map(math.isfinite, numbers)) or min(sighting.size) <= 0:
            self.interrupt()
            return False
        self._heard_at, self._pursuit.latest = now, None
        if accepted := self.lock.see(sighting.id, sighting.score, now):
            self._pursuit.see(sighting, now)
        self._pursuit.unsure = None if accepted else sighting
        return accepted

    def miss(self, now: float) -> None:
        """Take a frame without the target."""
        self.lock.miss()
        self._heard_at, self._pursuit.latest, self._pursuit.unsure = now, None, None

    def interrupt(self) -> None:
        """Frames cannot be trusted: stop at once, until one can."""
        self.miss(-math.inf)

    def locate(self, fix: Fix) -> None:
        """Take the fix that belongs to a sighting."""
        numbers = *fix.position, *fix.velocity, *fix.measured
        if self._placed and all(abs(each) < _LARGEST for each in numbers):
            self._pursuit.locate(fix, self._pose)

    def sense(
        self, name: str, reading: Reading, pose: Pose2 | None, age: float, now: float
    ) -> None:
        """Take a sensor's reading, made `age` seconds ago with the base at `pose`, if known."""
        if pose is None and not self.lock.enabled:
            self.obstacles.forget()  # something else may have driven the robot
        pose = pose or self._pose.driven(*self._driver.command, -age)
        target = self._pursuit.place(now - age)
        self.obstacles.add(name, reading, pose, target, now, self.options)
        self._pursuit.look(reading, pose, now - age)
        if isinstance(reading, DepthReading):
            self._driver.view = reading.sector

    def forget_places(self) -> None:
        """The fixed frame is another one, so nothing is where it was."""
        self.obstacles.forget()
        self._pursuit.forget_places()

    def command(self, now: float, pose: Pose2 | None = None) -> Command | None:
        """What to send now. None means send nothing, so that another source can drive.

        `pose` is the base's in the fixed frame, if that is known.
        """
        self.lock.check(now)
        step, self._commanded_at = min(now - self._commanded_at, MAX_STEP), now
        expected = self._pose.driven(*self._driver.command, step)
        if pose is not None and math.dist(pose[:2], expected[:2]) > _JUMP:
            self.forget_places()
        self._pose, self._placed = pose or expected, pose is not None

        goal = None
        if not self.lock.enabled:
            self.state = "disabled"
        elif self.stale_sensors(now):
            self.state = "blocked"
        else:
            if now - self._heard_at > self.options.timeout:
                self.interrupt()
            else:
                goal = self._pursuit.goal(self._pose, self._placed, now, step)
            self.state = "waiting" if goal is None else "searching" if goal.blind else "following"
        if goal is None:
            self._driver.halt()
            self._stops_due -= 1
            return STOP if self._stops_due >= 0 else None
        command = self._driver.drive(goal, self._pose, step, self.options)
        self.state = "blocked" if self._driver.blocked else self.state
        self._stops_due = STOP_REPEATS
        return command

    def stale_sensors(self, now: float) -> list[str]:
        """The names of the sensors whose silence stops the robot."""
        return self.obstacles.silent_since(now - self.options.sensor_timeout)
