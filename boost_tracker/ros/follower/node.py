"""The follower node: the tracker's outputs, depth and scans in, velocity commands out."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from vision_msgs.msg import Detection2D

from boost_tracker.control.following import STOP_REPEATS, Follower
from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import Matrix
from boost_tracker.control.readings import Reading
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription, publisher
from boost_tracker.ros.common.running import steady_timer
from boost_tracker.ros.follower.base_output import BaseOutput
from boost_tracker.ros.follower.clock import MotionClock
from boost_tracker.ros.follower.frames import Frames
from boost_tracker.ros.follower.primary_target import TRACKER, PrimaryTarget, point_of
from boost_tracker.ros.follower.sensors import depth_reading, scan_reading
from boost_tracker.ros.follower.sightings import Sightings
from boost_tracker.world.transforms import stamp_of

PERIOD = 0.02
"""Seconds between commands."""
REVIEW = 0.5
"""Seconds between looks at who else is on the topics, and at what is missing."""
LONG_BLOCK = 10.0
"""Seconds after which an obstacle may be only a memory."""


class FollowerNode(Node):
    """Drives a base after the tracker's primary target."""

    def __init__(self) -> None:
        super().__init__("follower")
        self._settings = Parameters(self, {"": FollowerOptions}, self._apply_options)
        self._settings.warn_of_unknown()
        options: FollowerOptions = self._settings[""]
        self._follower = Follower(options, self._warn_of_disabling)
        self._time, self._problems = MotionClock(self), Problems(self.get_logger())
        self._frames = Frames(self, options.base_frame)
        self._sightings = Sightings(self._frames)
        self._base = BaseOutput(self, options.stamped)
        self._states, self._state = publisher(self, String, "~/state", 1, latched=True), ""
        self._said: set[str] = set()
        self._unusable: dict[str, str] = {}
        self._unranged: Detection2D | None = None
        self._was_following, self._blocked_for = False, 0.0
        PrimaryTarget(self, self._follower.lock, self._on_target, self._on_miss, self._on_odometry)
        raw = options.depth_transport == "raw"
        depth, suffix = (Image, "") if raw else (CompressedImage, "/compressedDepth")
        on_depth = partial(self._sense, "depth", self._read_depth)
        self._inputs = [
            MatchedSubscription(self, PointStamped, f"{TRACKER}/target_bearing", self._on_ray, 1),
            MatchedSubscription(self, CameraInfo, "camera_info", self._on_info, 1, latched=True),
            MatchedSubscription(self, depth, "depth", on_depth, 1, suffix=suffix),
            MatchedSubscription(
                self, LaserScan, "scan", partial(self._sense, "scan", scan_reading), 1
            ),
        ]
        self.create_service(SetBool, "~/enable", self._on_enable)
        self.create_service(Trigger, "~/clear_obstacles", self._on_clear)
        steady_timer(self, PERIOD, self._tick)
        steady_timer(self, REVIEW, self._review)
        self.get_logger().info(f"Disabled until {self.resolve_service_name('~/enable')} is set")

    def destroy_node(self) -> None:
        self._follower.enable(False, self._time.now())
        for _ in range(STOP_REPEATS):
            self._tick()
            time.sleep(PERIOD)
        self._base.flush()
        super().destroy_node()

    def _apply_options(self) -> None:
        self._follower.configure(self._settings[""])
        self._frames.base = self._follower.options.base_frame

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        self._follower.enable(request.data, self._time.now())
        self._base.rematch(self._follower.options.stamped)
        response.success, response.message = True, "enabled" if request.data else "disabled"
        if request.data and self._base.problem:
            response.message += f", but {self._base.problem}"
        self.get_logger().info(response.message[0].upper() + response.message[1:])
        return response

    def _on_clear(self, request: Trigger.Request, response: Trigger.Response) -> Any:
        self._follower.obstacles.forget()
        response.success, response.message = True, "forgot the obstacles that are out of view"
        return response

    def _on_info(self, info: CameraInfo) -> None:
        self._sightings.info = info

    def _on_ray(self, bearing: PointStamped) -> None:
        """A bearing comes just after its box, and steers better."""
        self._sightings.ray = bearing
        if self._unranged is not None and self._unranged.header == bearing.header:
            self._on_target(self._unranged)

    def _on_target(self, target: Detection2D) -> bool:
        options, ranged = self._follower.options, point_of(target) is not None
        self._unranged = None if ranged else target
        try:
            sighting = self._sightings.sighting(target, self._age(target.header), options)
        except ValueError as error:
            self._interrupt(error)
            return False
        self._follower.mount(tuple(self._sightings.mount[:2, 3].tolist()))
        return self._follower.see(sighting, self._time.now()) and ranged

    def _on_miss(self, header: Any) -> None:
        self._unranged = None
        try:
            self._age(header)
        except ValueError as error:
            self._interrupt(error)
        else:
            self._follower.miss(self._time.now())

    def _on_odometry(self, odometry: Odometry, target: Detection2D) -> None:
        if odometry.header.frame_id != self._frames.fixed:
            self._frames.fixed = odometry.header.frame_id
            self._follower.forget_places()
            return
        with suppress(ValueError):  # it waited too long for its transform
            taken = self._time.now() - self._age(target.header)
            if fix := self._sightings.fix(odometry, target, taken):
                self._follower.locate(fix)

    def _age(self, header: Any) -> float:
        try:
            return self._time.age(header, self._follower.options.max_age)
        except ValueError as error:
            raise ValueError(f"the frame is stale: {error}") from None

    def _interrupt(self, why: ValueError) -> None:
        self._follower.interrupt()
        if self._follower.lock.enabled:
            self._problems.report("target", f"Not following: {why}")

    def _read_depth(self, message: Any, mount: Matrix) -> Reading:
        return depth_reading(message, self._sightings.info, mount)

    def _sense(self, name: str, read: Callable[[Any, Matrix], Reading], message: Any) -> None:
        try:
            age = self._time.age(message.header, self._follower.options.max_age)
            reading = read(message, self._frames.mount(message.header))
        except ValueError as error:
            self._unusable[name] = str(error)
            return
        self._unusable[name] = "nearly all of it is holes" if reading.blind else ""
        pose = self._frames.pose(stamp_of(message.header))
        self._follower.sense(name, reading, pose, age, self._time.now())

    def _tick(self) -> None:
        follower, now = self._follower, self._time.now()
        if self._time.paused_for() > follower.options.timeout:
            follower.interrupt()
        pose = self._frames.pose(self._time.stamp())
        if (command := follower.command(now, pose)) is not None:
            self._base.send(command, follower.options.base_frame)
        if follower.state != self._state:
            self._state = follower.state
            self._states.publish(String(data=self._state))

    def _review(self) -> None:
        follower = self._follower
        for each in self._inputs:
            each.rematch()
        self._base.rematch(follower.options.stamped)
        if not follower.lock.enabled:
            return
        if self._base.problem:
            self._problems.report("base", f"Enabled, but {self._base.problem}")
        for name in (stale := follower.stale_sensors(self._time.now())):
            why = self._unusable.get(name) or "none has come for longer than sensor_timeout"
            self._problems.report(name, f"Stopped, as {name} is stale: {why}")
        if follower.state == "blocked" and not stale:
            self._blocked_for += REVIEW
            if self._blocked_for == LONG_BLOCK:
                service = self.resolve_service_name("~/clear_obstacles")
                self.get_logger().warning(
                    f"Blocked for {LONG_BLOCK:g} s. If nothing is in the way, not even below the "
                    f"camera's view, call {service}"
                )
        else:
            self._blocked_for = 0.0
        # Not at the first look, by which some inputs may not have been discovered.
        if self._was_following:
            self._say_what_is_missing()
        self._was_following = follower.state == "following"

    def _say_what_is_missing(self) -> None:
        in_sight = "following only while the target is in sight"
        missing = {}
        if why := self._sightings.problem:
            missing["tf"] = f"No tf: taking the camera to face forward, and {in_sight} ({why})"
        elif why := self._frames.problem:
            missing["odometry"] = f"No odometry in tf: {in_sight} ({why})"
        if not self._follower.obstacles:
            missing["sensor"] = f"No depth or scan: not stopping for obstacles, and {in_sight}"
        for name, why in self._unusable.items():
            if why:
                missing[name] = f"Not looking for obstacles in {name}: {why}"
        for subject in missing.keys() - self._said:
            self.get_logger().warning(missing[subject])
        self._said |= missing.keys()

    def _warn_of_disabling(self, why: str) -> None:
        self._unranged = None
        self.get_logger().warning(f"Stopped and disabled: {why}. Enable again to go on")
