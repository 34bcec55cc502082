"""From where the follower wants to go to a command that is smooth and hits nothing."""

import math
from typing import NamedTuple

import numpy as np

from boost_tracker.control.obstacles import Obstacles
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.path import Path, pace, pursue, sweep
from boost_tracker.control.pose import Point, Pose2, limited, wrapped
from boost_tracker.control.readings import RANGE, TARGET_RADIUS, Points, Sector

REACTION = 0.12
"""Seconds from a command until a base obeys it."""
_LOOKAHEAD = 0.5
"""Metres along the path at which a slow robot aims. A corner is cut by about a third of this."""
_LOOKAHEAD_SECONDS = 0.3
"""It aims farther by this much of its travel."""
_CREEP = 0.05
"""m/s. The robot stands rather than go slower than this."""
_SETTING_OFF = 0.45
"""m/s. It leaves an obstacle's stop, or turns from the target, only if it can go this fast."""
_TURNING_SPEED = 0.3
"""m/s. The corridor of a slower robot is swept as if it had reached this speed."""
_MARGIN = 0.03
"""Metres added to the robot's outline, for the noise of sensors and steering."""
_GENTLE = 0.7
"""The share of the firmest braking with which a stop for an obstacle is planned."""
_VIEW = 0.75
"""The share of the camera's view in which something is safely inside it."""


class Command(NamedTuple):
    """m/s forward and rad/s to the left."""

    forward: float
    turn: float


STOP = Command(0.0, 0.0)


class Goal(NamedTuple):
    """What the follower wants.

    Attributes:
        speed: In m/s; negative backs away.
        face: The bearing to look at while the robot stands.
        path: The way, in the fixed frame. With none, the robot drives toward `face`.
        blind: Whether the target is out of sight, so that the way must be in sight.
    """

    speed: float
    face: float
    path: Path | None = None
    blind: bool = False


def stopping_speed(room: float, braking: float, reaction: float = 0.0) -> float:
    """The highest speed from which a base stops within `room` metres."""
    lag = braking * reaction
    return math.sqrt(lag * lag + 2 * braking * max(room, 0.0)) - lag


class Driver:
    """Steers by pure pursuit, within the limits, and brakes for what is in the corridor.

    Attributes:
        command: The last one.
        blocked: Whether an obstacle holds the robot still.
        standing: Whether it has no wish to drive, and faces the target.
        view: The camera's.
        camera: Where it is on the base, in metres ahead and to the left.
    """

    def __init__(self, obstacles: Obstacles) -> None:
        self.command, self.blocked, self.standing = STOP, False, True
        self.view = Sector()
        self.camera: Point = (0.0, 0.0)
        self.obstacles = obstacles

    def halt(self) -> None:
        """Stop at once, whatever the limits."""
        self.command, self.blocked, self.standing = STOP, False, True

    def drive(self, goal: Goal, pose: Pose2, step: float, options: FollowerOptions) -> Command:
        """The command for the next `step` seconds."""
        forward, turn = self.command
        lookahead = _LOOKAHEAD + _LOOKAHEAD_SECONDS * max(forward, 0.0)
        gain, path, bearing = options.turn_gain, goal.path, goal.face
        if path is not None:
            bearing = pose.bearing(*pursue(path, pose.x, pose.y, lookahead)[:2])
            gain = max(gain, 2 * forward / lookahead)
        # Where the way leads away from the target, small steps would swing the camera to and fro.
        away = abs(wrapped(bearing - goal.face)) > self.view.half * _VIEW
        self.standing = goal.speed <= (0 if not away else _SETTING_OFF if self.standing else _CREEP)
        self.standing |= not options.max_speed
        if self.standing:
            path, bearing, gain = None, self.facing(goal.face), options.turn_gain
        speed = min(goal.speed, 0.0 if self.standing else options.max_speed) * pace(bearing)
        speed = max(speed, -options.max_reverse_speed)
        if path is not None and bearing:
            speed = min(speed, options.max_turn_rate * lookahead / abs(bearing) / 2)
        if goal.blind:
            unwatched = max(self.obstacles.unwatched(0.0), self.obstacles.unwatched(bearing))
            speed *= max(1 - unwatched / 0.2, 0.0)

        gentle, firm, obstacle = self._limits(goal, pose, path, bearing, lookahead, gain, options)
        # Noise must not nudge a blocked robot on.
        held = min(gentle, firm) < (_SETTING_OFF if self.blocked else _CREEP)
        self.blocked = held and abs(goal.speed) > _CREEP and abs(forward) < 2 * _CREEP
        self.blocked &= not self.standing or speed < 0
        if self.blocked and obstacle is not None and gentle < _SETTING_OFF and speed >= 0:
            # Only a place that is in view can be seen to be clear again.
            toward = Pose2(*pose.place(*self.camera), pose.yaw).bearing(*obstacle[4:6])
            bearing += self.view.outside(toward - bearing, _VIEW)
        speed = limited(speed, 0.0 if held else gentle)
        speeding_up = speed * forward >= 0 and abs(speed) > abs(forward)
        rate = options.max_acceleration if speeding_up else options.braking
        can_stop = stopping_speed(abs(bearing), options.max_turn_acceleration)
        wanted_turn = limited(gain * bearing, min(options.max_turn_rate, can_stop))
        if self._swings_into_something(pose, wanted_turn, options):
            wanted_turn = 0.0
        self.command = Command(
            limited(forward + limited(speed - forward, rate * step), firm),
            turn + limited(wanted_turn - turn, options.max_turn_acceleration * step),
        )
        return self.command

    def facing(self, bearing: float) -> float:
        """The turn that points the base at a bearing, as far as that keeps it in view."""
        return wrapped(bearing + self.view.outside(0.0, 0.65))

    def is_clear(self, pose: Pose2, place: Point, options: FollowerOptions) -> bool:
        """Whether the straight way to the target at this place is clear, with room to spare."""
        path, yaw = np.array([pose[:2], place]), pose.yaw + pose.bearing(*place)
        reach = math.dist(pose[:2], place) - TARGET_RADIUS
        shape = 0.0, options.robot_width / 2 + 0.15, min(reach, RANGE)
        touches = sweep(self.obstacles.points, path, pose.x, pose.y, yaw, RANGE, 0.0, *shape)
        return bool(touches.min(initial=math.inf) > reach)

    def _limits(
        self,
        goal: Goal,
        pose: Pose2,
        path: Path | None,
        bearing: float,
        lookahead: float,
        gain: float,
        options: FollowerOptions,
    ) -> tuple[float, float, Points | None]:
        """The speed for a gentle stop, that for the firmest, and the obstacle that sets the first.

        The gentle stop leaves the whole gap, and keeps the obstacle in view so that its going can
        be seen. The firm one leaves two thirds of the gap, and is the only one for the target.
        """
        points, forward = self.obstacles.points, self.command.forward
        if not len(points):
            return math.inf, math.inf, None
        if forward < 0 or (forward == 0 and goal.speed < 0):
            pose, path, bearing = pose._replace(yaw=pose.yaw + math.pi), None, 0.0
        if path is None:
            end = pose.place(RANGE * math.cos(bearing), RANGE * math.sin(bearing))
            path, lookahead = np.array([pose[:2], end]), RANGE
        front = max(options.robot_length / 2, self.camera[0])
        sharpness = gain / max(abs(forward), _TURNING_SPEED)
        half_width = options.robot_width / 2 + _MARGIN
        touches = sweep(points, path, *pose, lookahead, sharpness, front, half_width, RANGE)
        gap, fixed = options.obstacle_gap + _MARGIN, self.obstacles.fixed
        firm = stopping_speed(float(touches.min()) - gap * 2 / 3, options.braking, REACTION)
        if not fixed:
            return math.inf, firm, None
        rooms = touches[:fixed] - np.maximum(points[:fixed, 3] + self.camera[0] - front, gap)
        nearest = int(rooms.argmin())
        gentle = stopping_speed(float(rooms[nearest]), options.braking * _GENTLE, REACTION)
        return gentle, firm, points[nearest]

    def _swings_into_something(self, pose: Pose2, turn: float, options: FollowerOptions) -> bool:
        """A round robot can always turn on the spot, but the ends of a long one sweep the floor."""
        reach, half_width = options.robot_length / 2, options.robot_width / 2
        if reach <= half_width or abs(self.command.forward) > 2 * _CREEP:
            return False
        points = (self.obstacles.points[:, :2] - pose[:2]) @ (1, 1j)
        turned = points * np.exp(-1j * (pose.yaw + math.copysign(0.2, turn)))
        return bool(((abs(turned.real) < reach) & (abs(turned.imag) < half_width)).any())
