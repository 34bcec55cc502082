"""The follower in closed loop with the simulated world, stepped without ROS."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from boost_tracker.control.depth_reading import DepthReading
from boost_tracker.control.driving import STOP
from boost_tracker.control.following import Follower
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import limited
from boost_tracker.control.pursuit import Sighting
from boost_tracker.control.scan_reading import ScanReading
from boost_tracker.control.search import Fix
from boost_tracker.imaging.frame import Frame
from boost_tracker.parameter_files import read_sections
from boost_tracker.sources.simulation import Mount, Pose2, Scene
from boost_tracker.sources.simulation.story import distance_to
from boost_tracker.targets.targets import Moment, Targets
from boost_tracker.world.rigid import Transform
from boost_tracker.world.world import World

TICK = 0.02
RAISED = read_sections(Path(__file__).parents[2] / "config/person.yaml")["/**/follower"]
BEAMS = np.linspace(-2.3, 2.3, 230)
RADIUS = 0.25


@dataclass(frozen=True)
class Robot:
    """`lag` is the time constant of its wheels, `grip` their most m/s².

    `drift` is the radians that its odometry gains in a metre.
    """

    mount: Mount = field(default_factory=Mount)
    rate: float = 30.0
    delay: float = 0.04
    lag: float = 0.05
    grip: float = 3.0
    drift: float = 0.0
    scale: float = 1.0
    focal: float = 0.8

    @classmethod
    def varied(cls, rng, **mount):
        z = rng.uniform(0.35, 1.1)
        usual = {
            "x": rng.uniform(-0.1, 0.2),
            "y": rng.uniform(-0.1, 0.1),
            "z": z,
            "roll": rng.uniform(-0.05, 0.05),
            "pitch": (z - 0.7) / 3 + rng.uniform(-0.08, 0.08),
            "yaw": rng.uniform(-0.08, 0.08),
        }
        return cls(
            Mount(**usual | mount),
            rate=rng.choice([10, 15, 20, 30]),
            delay=rng.uniform(0.02, 0.1),
            lag=rng.uniform(0.0, 0.1),
            drift=rng.uniform(-0.02, 0.02),
            scale=rng.uniform(0.97, 1.03),
            focal=rng.uniform(0.6, 0.8),
            grip=rng.uniform(2.0, 4.0),
        )


class TrueTracker:
    """Stands in for the tracker: right about what is half in view, with a filter that lags."""

    width, colour = 64, False

    def __init__(self, scene, seed):
        self._rng, self._state, self._time = np.random.default_rng(seed), None, 0.0
        self._whole, self._found_at = None, 0.0

    def track(self, view, seconds, camera_in_world, camera_in_odom):
        """The target in the optical frame and its filtered position and velocity, or None."""
        if view.box is None or view.visible < 0.45 * (self._whole or 0):
            self._found_at = seconds + 0.15
        if seconds < self._found_at:
            return None
        self._whole = min(self._whole or 1.0, max(view.visible, 0.6))
        point = (view.position - camera_in_world[:3, 3]) @ camera_in_world[:3, :3]
        point += self._rng.normal(0, 0.008, 3) * view.distance
        measured, gap = camera_in_odom[:3] @ (*point, 1), seconds - self._time
        if self._state is None or gap > 1.5:
            self._state = measured, np.zeros(3)
        else:
            position, velocity = self._state
            error, keep = measured - position - velocity * gap, math.exp(-gap / 0.15)
            position = position + velocity * gap + (1 - keep**2) * error
            self._state = position, velocity + (1 - keep) ** 2 * error / gap
        self._time = seconds
        return point, 1.0, *self._state


class RealTracker:
    """The node's pipeline on rendered frames, with the target marked in the first."""

    width, colour, name = 320, True, "fusion"

    def __init__(self, scene, seed):
        camera = scene.camera
        self._targets, self._world = Targets(self.name, {"seed": seed}), World()
        roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
        k = [camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1]
        lens = {"k": k, "p": [0] * 12, "d": [], "distortion_model": "plumb_bob", "roi": roi}
        size = {"width": camera.width, "height": camera.height, "binning_x": 0, "binning_y": 0}
        self._world.add_info(
            SimpleNamespace(header=SimpleNamespace(frame_id="eye"), **lens, **size)
        )

    def track(self, view, seconds, camera_in_world, camera_in_odom):
        world, targets, frame = self._world, self._targets, Frame(view.pixels)
        sec, nanosec = divmod(round((seconds + 100) * 1e9), 10**9)
        header = SimpleNamespace(stamp=SimpleNamespace(sec=sec, nanosec=nanosec), frame_id="eye")
        now = Moment(seconds + 100, seconds)
        pose = Transform(camera_in_odom[:3, :3], camera_in_odom[:3, 3])
        world.transforms.set("odom", "eye", now.stamp, pose.translation, pose.quaternion)
        height, width = view.depth.shape
        layout = {"height": height, "width": width, "step": 2 * width, "is_bigendian": 0}
        data = view.depth.view(np.uint8).ravel()
        world.add_depth(SimpleNamespace(header=header, encoding="16UC1", data=data, **layout))
        scene = world.at(header, frame)
        targets.track(frame, now, scene)
        if not targets.all:
            targets.mark("1", frame, view.box, now=now)
        targets.report(scene)
        target, estimates = targets.primary, world.estimates()
        if target.box is None or target.location.bearing is None:
            return None
        if target.location.position is None or not estimates:
            return target.location.bearing, target.result.score, None, None
        return target.location.position.point, target.result.score, *estimates[-1][1]["1"][:2]


@dataclass
class Run:
    """A row for each tick."""

    story: object
    seconds: np.ndarray
    poses: np.ndarray
    commands: np.ndarray
    distances: np.ndarray
    states: np.ndarray

    def between(self, start, end=math.inf):
        return (self.seconds >= start) & (self.seconds <= end)

    @property
    def clearance(self):
        """The least distance from the robot's edge to anything."""
        rows = zip(self.seconds[::3].tolist(), self.poses[::3, :2].tolist(), strict=True)
        return min(self.story.clearance(*row) for row in rows) - RADIUS

    def off_path(self, start=0.0):
        """The farthest that the robot was from the target's path, once it had reached it."""
        places = [(0, 0), *(row[1:] for row in self.story.target.route)]
        legs = list(pairwise(places))
        poses = self.poses[self.between(start), :2][::5].tolist()
        return max(min(distance_to(leg, pose) for leg in legs) for pose in poses)


def drive(story, robot, seed=0, tracker=TrueTracker, sensors=("depth",), depth=None, **options):
    """Run a story. `depth(seconds, image)` may spoil the follower's depth, or withhold it."""
    size = tracker.width, tracker.width * 3 // 4
    scene = Scene(*size, 0, story, robot.mount, 0.004, robot.focal)
    eye, follower = tracker(scene, seed), Follower(FollowerOptions(**RAISED | options))
    follower.enable(True, 0.0)
    follower.mount(robot.mount[:2])
    pose, odometry, speeds, rows = Pose2(), Pose2(3.0, -2.0, 1.0), STOP, []
    next_frame, frames = 0.0, deque()
    for tick in range(round(story.duration / TICK)):
        now = tick * TICK
        if now >= next_frame:
            next_frame += 1 / robot.rate
            frames.append((now, pose, odometry))
        if frames and now >= frames[0][0] + robot.delay:
            taken, was, was_thought = frames.popleft()
            view, age = scene.view(taken, was, tracker.colour), now - taken
            camera = was_thought.matrix @ scene.optical
            if found := eye.track(view, taken, was.matrix @ scene.optical, camera):
                _tell(follower, found, scene.optical, camera, taken, now)
            else:
                follower.miss(now)
            image = depth(taken, view.depth) if depth else view.depth
            if "depth" in sensors and image is not None:
                reading = DepthReading(image, scene.camera, scene.optical)
                follower.sense("depth", reading, was_thought, age, now)
            if "scan" in sensors:
                reading = ScanReading(scene.scan(taken, was, BEAMS), BEAMS, np.eye(4))
                follower.sense("scan", reading, was_thought, age, now)
        command = follower.command(now, odometry) or STOP
        share = TICK / max(robot.lag, TICK)
        forward, turn = speeds
        forward += limited(share * (command.forward - forward), robot.grip * TICK)
        speeds = forward, turn + share * (command.turn - turn)
        pose = pose.driven(*speeds, TICK)
        odometry = odometry.driven(
            speeds[0] * robot.scale, speeds[1] + speeds[0] * robot.drift, TICK
        )
        distance = math.dist(pose.place(*robot.mount[:2]), story.target.at(now))
        rows.append((now, pose, command, distance, follower.state))
    return Run(story, *map(np.array, zip(*rows, strict=True)))


def _tell(follower, found, optical, camera, taken, now):
    point, score, position, velocity = found
    ahead, left, _ = (optical[:3, :3] @ point).tolist()
    sighting = Sighting("1", math.atan2(left, ahead), (1, 1), score=score, age=now - taken)
    if position is None:
        follower.see(sighting, now)
    elif follower.see(sighting._replace(distance=math.hypot(ahead, left)), now):
        measured = tuple((camera[:2] @ (*point, 1)).tolist())
        follower.locate(
            Fix(taken, tuple(map(float, position)), tuple(map(float, velocity[:2])), measured)
        )
