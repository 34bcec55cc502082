"""Where the follower wants to go, from what it knows of the target."""

import math
from typing import NamedTuple

import numpy as np

from boost_tracker.control.driving import REACTION, STOP, Driver, Goal, stopping_speed
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.path import Trail
from boost_tracker.control.pose import Point, Pose2
from boost_tracker.control.readings import Reading
from boost_tracker.control.search import WALKING, Fix, Search

_LEAST_DISTANCE = 0.76
"""The share of `distance` that is left if the target stops dead."""
_RANGE_GAP = 0.15
"""Seconds for which frames may lack a range because depth is slower than colour."""
_FIX_DELAY = 0.5
"""Seconds by which a fix may trail its sighting. After that, the odometry has stopped."""
_MAX_LEAD = 0.3
"""Seconds of the target's walk by which the robot may look ahead of it."""
_GLIMPSED = 3.0
"""Seconds for which a hidden target's feet, seen past someone's legs, are taken to be its own."""
_DETOUR = 1.6
"""A path this many times as long as the straight way is a wander, and need not be retraced."""
_ARRIVED = 0.2
"""Metres from the end of the path."""
_NEARLY_ARRIVED = 0.8
"""The same, where a wall beyond the end stops the robot."""
_WARY_SPEED = 0.7
"""m/s, near a place where the target may have stopped unseen."""
_SEARCH_SPEED = 0.5
"""m/s, after a target that was slower than this."""


class Sighting(NamedTuple):
    """The target in one frame.

    Attributes:
        bearing: Radians to the left of the base's heading.
        size: The box's width and height, in any unit that holds through a change of resolution.
        distance: Metres over the floor from the camera, when depth gives them.
        cut: Whether the box touches a side of the image, so that the target may be larger.
        age: Seconds since the frame was taken.
    """

    id: str
    bearing: float
    size: tuple[float, float]
    distance: float | None = None
    cut: bool = False
    score: float = 1.0
    age: float = 0.0


class Pursuit:
    """One run after one target.

    Sightings alone lead straight at it. With fixes, the base's pose and a sensor for obstacles, the
    way is the target's own path, and a target that goes out of sight is searched for.

    Attributes:
        latest: The target in the newest frame, if it was there.
        unsure: The same, while it is not yet confirmed. A robot that looks round stops at it.
    """

    def __init__(self, driver: Driver, options: FollowerOptions) -> None:
        self.options, self._driver, self._pose = options, driver, Pose2()
        self.latest: Sighting | None = None
        self.unsure: Sighting | None = None
        self._first: Sighting | None = None
        self._range: float | None = None
        self._fix: Fix | None = None
        self._trail: Trail | None = None
        self._search: Search | None = None
        self._taken_at = self._ranged_at = -math.inf
        self._setting_off = 0.0  # metres for which the robot may still drive straight

    def see(self, sighting: Sighting, now: float) -> None:
        self._first = self._first or sighting
        self.latest, self._taken_at = sighting, now - sighting.age
        if sighting.distance is not None:
            self._range, self._ranged_at = sighting.distance, self._taken_at

    def locate(self, fix: Fix, pose: Pose2) -> None:
        place, self._trail = fix.position[:2], self._trail or Trail(pose[:2])
        if self._search is not None:
            # If the straight way from where they were lost is not clear, they went round a corner.
            lost = Pose2(*self._search.fix.position[:2], self._search.heading)
            ahead = lost.sees(*place)[0]
            if ahead > 0 and not self._driver.is_clear(lost, place, self.options):
                self._trail.extend(lost.place(ahead, 0.0))
        self._trail.extend(place)
        self._fix, self._search = fix, None

    def look(self, reading: Reading, pose: Pose2, taken: float) -> None:
        """See whether a target that is out of sight still stands where it was."""
        search = self._search
        if search and not reading.blind and taken > search.fix.time:
            search.look(reading, pose)

    def place(self, time: float) -> Point | None:
        """Where the target is, if it has walked on since a recent fix."""
        fix = self._fix
        return fix.predicted(time) if fix and time - fix.time < _GLIMPSED else None

    def forget_places(self) -> None:
        self._fix = self._trail = self._search = None

    def goal(self, pose: Pose2, placed: bool, now: float, step: float) -> Goal | None:
        """None stops the robot at once. `placed` says whether the pose is more than reckoned."""
        self._pose = pose
        options, seen, fix = self.options, self.latest, self._fix
        ranged = seen is not None and self._taken_at - self._ranged_at < _RANGE_GAP
        if not (fix and self._trail and placed) or self._ranged_at - fix.time > _FIX_DELAY:
            return seen and Goal(self._closing_speed(self._too_far_by(seen, ranged)), seen.bearing)
        self._trail.advance(pose)
        if not (self._driver.obstacles and options.search_distance and options.search_time):
            # It would stop for good if it lost sight of the target, so it drives straight at it.
            if not ranged:
                return seen and Goal(0.0, seen.bearing)
            return self._after(fix, now)
        if not ranged:
            self._search = self._search or Search(fix, pose)
            return self._searching(self._search, self._trail, now, step)
        self._trail = self._straightened(self._trail, fix, step)
        return self._after(fix, now)._replace(path=self._trail.path)

    def _straightened(self, trail: Trail, fix: Fix, step: float) -> Trail:
        """The straight way, if it is clear and the target has just set off, or has wandered."""
        driver, pose, place = self._driver, self._pose, fix.position[:2]
        straight = math.dist(pose[:2], place)
        self._setting_off -= driver.command.forward * step
        if driver.standing and fix.speed < WALKING / 2:
            self._setting_off = min(straight, self.options.distance)
        wandered = driver.standing and trail.length(pose) > _DETOUR * straight
        if (self._setting_off > 0 or wandered) and driver.is_clear(pose, place, self.options):
            trail = Trail(pose[:2])
            trail.extend(place)
        return trail

    def _after(self, fix: Fix, now: float, measured: bool = True) -> Goal:
        """Match the target's speed, and close the error in distance."""
        options, place = self.options, fix.predicted(now)
        camera = self._pose.place(*self._driver.camera)
        away = Pose2(yaw=math.atan2(place[1] - camera[1], place[0] - camera[0]))
        walking = min(max(fix.speed / WALKING - 0.5, 0.0), 1.0)
        receding = away.sees(*fix.velocity)[0] * walking
        speed = receding + self._closing_speed(math.dist(camera, place) - options.distance)
        if measured and speed > 0:
            speed = min(speed, self._safe_speed(fix.measured))
        # Aiming ahead by the turn's time constant takes the lag out of it.
        lead = walking * min(1 / options.turn_gain, _MAX_LEAD)
        return Goal(speed, self._pose.bearing(*fix.predicted(now + lead)))

    def _safe_speed(self, place: Point) -> float:
        """From which the robot can stop short of someone who stands at this place."""
        room = math.dist(self._pose.place(*self._driver.camera), place)
        room -= _LEAST_DISTANCE * self.options.distance
        return stopping_speed(room, self.options.braking, REACTION)

    def _searching(self, search: Search, trail: Trail, now: float, step: float) -> Goal | None:
        options, pose, seen, fix = self.options, self._pose, self.latest, search.fix
        if seen is None:
            search.driven += abs(self._driver.command.forward) * step
        time_left = options.search_time - (now - self._taken_at)
        if time_left < 0:
            return None
        place, left = fix.position[:2], trail.length(pose)
        # The path runs on the way that they went, so that the robot arrives facing it.
        path = np.vstack([trail.path, Pose2(*place, search.heading).place(1.0, 0.0)])
        cruise = max(fix.speed, self._closing_speed(left - options.distance), _SEARCH_SPEED)
        # A place that the robot has coasted up to is too near to look at.
        search.empty |= left < options.robot_length / 2 + options.obstacle_gap
        if search.coasting(now):
            goal = self._after(fix, now, measured=False)._replace(path=path)
        elif not search.empty:  # they may still be standing there
            error = math.dist(pose.place(*self._driver.camera), place) - options.distance
            speed = min(cruise, stopping_speed(error, options.braking / 2))
            # It does not creep round a place beside it, but stops to look.
            goal = Goal(speed if speed >= _SEARCH_SPEED else 0.0, pose.bearing(*place), path)
        else:
            search.arrived |= left < (_NEARLY_ARRIVED if self._driver.blocked else _ARRIVED)
            speed = min(cruise, stopping_speed(left, options.braking / 2))
            if search.unchecked:  # they may have stopped just out of sight
                speed = min(speed, max(self._safe_speed(search.unchecked[:2]), _WARY_SPEED))
            goal = Goal(speed, pose.bearing(*path[-1]), path)
        budget = options.search_distance - search.driven
        search.arrived |= budget < _ARRIVED / 4 and abs(self._driver.command.forward) < WALKING
        if not search.arrived:
            limit = min(stopping_speed(budget, options.braking / 2), options.braking * time_left)
            speed = min(goal.speed, limit)
            return goal._replace(speed=max(speed, 0.0), blind=seen is None)
        if seen := seen or self.unsure:
            return Goal(0.0, seen.bearing, blind=seen is self.unsure)
        turn = search.next_turn(pose.yaw - self._driver.facing(0.0), now)
        if turn is None and self._driver.command == STOP:
            return None
        return Goal(0.0, (turn or 0.0) - self._driver.facing(0.0), blind=True)

    def _closing_speed(self, error: float) -> float:
        """For being this many metres too far away: never more than can be braked gently."""
        options = self.options
        gap = max(abs(error) - options.tolerance, 0.0)
        speed = min(options.speed_gain * gap, stopping_speed(gap, options.braking / 2))
        return math.copysign(speed, error)

    def _too_far_by(self, sighting: Sighting, ranged: bool) -> float:
        if self._range is not None or self._first is None:
            # A range that is withheld may mean something in the way.
            return (self._range or 0.0) - self.options.distance if ranged else 0.0
        # The larger growth counts: a box cut by the image's edge shrinks without being farther.
        growth = max(now / then for now, then in zip(sighting.size, self._first.size, strict=True))
        error = self.options.distance * (1 / growth - 1)
        return min(error, 0.0) if sighting.cut else error  # in a corner, both sides are cut
