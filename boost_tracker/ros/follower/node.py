"""The `follower_node` executable: the tracker's outputs in, velocity commands out."""

import math
import time
from typing import Any

from geometry_msgs.msg import PointStamped, Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.control.following import Command, Follower, FollowerOptions, Sighting
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.qos import MatchedSubscription, publisher
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.ros.tracker.frame_cache import seconds_of
from boost_tracker.world.camera import image_size

PERIOD = 0.02
"""Seconds between commands."""
TARGET = "boost_tracker/target"


class FollowerNode(Node):
    """Drives after the tracker's primary target, seen by a camera that faces forward."""

    def __init__(self) -> None:
        super().__init__("follower")
        self._settings = Parameters(self, {"": FollowerOptions}, self._apply_options)
        self._settings.warn_of_unknown()
        self._law = Follower(self._settings[""])
        self._stamped = self._law.options.stamped
        self._commands = publisher(self, TwistStamped if self._stamped else Twist, "cmd_vel")
        self._target: Detection2D | None = None
        self._bearing: PointStamped | None = None
        self._lost_at = 0.0
        self._width = 0
        self._trackers: set[bytes] = set()
        self._inputs = [
            # First, so that it is handled before the new target, which is sent just after it.
            MatchedSubscription(self, String, f"{TARGET}_replaced", self._on_replaced),
            MatchedSubscription(self, Detection2D, TARGET, self._on_target, 1),
            MatchedSubscription(
                self, Detection2DArray, "boost_tracker/detections", self._on_all, 1
            ),
            MatchedSubscription(
                self, PointStamped, "boost_tracker/target_bearing", self._on_ray, 1
            ),
            MatchedSubscription(self, CameraInfo, "camera_info", self._on_info, 1, latched=True),
        ]
        self.create_service(SetBool, "~/enable", self._on_enable)
        steady_timer(self, PERIOD, self._tick)
        steady_timer(self, 0.5, self._rematch)
        self.get_logger().info(f"Disabled until {self.resolve_service_name('~/enable')} is set")

    def destroy_node(self) -> None:
        self._law.enable(False)
        while (command := self._law.command(time.monotonic())) is not None:
            self._send(command)
            time.sleep(PERIOD)
        self._commands.wait_for_all_acked(Duration(seconds=0.5))
        super().destroy_node()

    def _apply_options(self) -> None:
        self._law.options = self._settings[""]

    def _rematch(self) -> None:
        for each in self._inputs:
            each.rematch()

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        self._law.enable(request.data)
        response.success, response.message = True, "enabled" if request.data else "disabled"
        self.get_logger().info(response.message.capitalize())
        return response

    def _on_info(self, info: CameraInfo) -> None:
        self._width = image_size(info)[0]

    def _on_all(self, array: Detection2DArray) -> None:
        """A frame without the target stops the robot now, not after the timeout."""
        first = self._law.first
        if first is not None and all(each.id != first.id for each in array.detections):
            self._target, self._lost_at = None, seconds_of(array.header)
            self._law.lose()

    def _on_replaced(self, old: String) -> None:
        if self._law.first is not None and self._law.first.id == old.data:
            self._law.enable(False)
            self._warn_of_disabling(f"the target {old.data!r} was replaced by another object")

    def _on_target(self, target: Detection2D) -> None:
        # Topics are not ordered among themselves, so a sighting can come after a later loss.
        if not 0 < self._lost_at - seconds_of(target.header) < self._law.options.timeout:
            self._target = target
            self._see(target)

    def _on_ray(self, bearing: PointStamped) -> None:
        self._bearing = bearing
        if self._target is not None and self._target.header == bearing.header:
            self._see(self._target)

    def _see(self, target: Detection2D) -> None:
        if not self._law.enabled:
            return
        if self._has_new_tracker():
            self._law.enable(False)
            self._warn_of_disabling(f"another tracker, or a restarted one, publishes {TARGET}")
            return
        try:
            self._check_age(seconds_of(target.header))
            self._law.see(self._sighting(target), time.monotonic())
        except ValueError as error:
            self._law.lose()
            self.get_logger().warning(f"Not following: {error}", throttle_duration_sec=5.0)
        if not self._law.enabled:
            self._warn_of_disabling(f"the target was replaced by {target.id!r}")

    def _has_new_tracker(self) -> bool:
        """A tracker numbers its targets from 1, so an id means nothing outside its own run."""
        now = {bytes(each.endpoint_gid) for each in self.get_publishers_info_by_topic(TARGET)}
        if self._law.first is None or not self._trackers:
            self._trackers = now
        return not now <= self._trackers

    def _warn_of_disabling(self, why: str) -> None:
        self.get_logger().warning(f"Stopped and disabled: {why}. Enable again to go on")

    def _check_age(self, stamp: float) -> None:
        age, limit = self.get_clock().now().nanoseconds * 1e-9 - stamp, self._law.options.max_age
        if stamp and limit and abs(age) > limit:
            raise ValueError(
                f"the target is stale: its stamp is {age:.2f} s old, past max_age ({limit:g} s). "
                "Check the camera's delay, its clock and use_sim_time"
            )

    def _sighting(self, target: Detection2D) -> Sighting:
        """From the best that there is: the pose, the bearing, or the box alone."""
        options, box = self._law.options, target.bbox
        width = options.image_width or self._width
        size = box.size_x / (width or 1), box.size_y / (width or 1)
        for result in target.results[:1]:
            point = result.pose.pose.position
            if result.pose.covariance[0] >= 0 and point.z > 0:
                return Sighting(target.id, _to_left(point), size, math.hypot(point.x, point.z))
        if not width:
            raise ValueError("the image's width is unknown: connect camera_info or set image_width")
        ray, cut = self._bearing, abs(2 * box.center.position.x - width) + box.size_x > width - 2
        if ray and abs(seconds_of(ray.header) - seconds_of(target.header)) <= options.timeout:
            return Sighting(target.id, _to_left(ray.point), size, cut=cut)
        if box.center.position.x > width:
            raise ValueError(f"the box is outside an image {width} pixels wide: set image_width")
        half_view = math.tan(math.radians(options.field_of_view) / 2)
        bearing = math.atan((1 - 2 * box.center.position.x / width) * half_view)
        return Sighting(target.id, bearing, size, cut=cut)

    def _tick(self) -> None:
        enabled = self._law.enabled
        if (command := self._law.command(time.monotonic())) is not None:
            self._send(command)
        if enabled and not self._law.enabled:
            self._warn_of_disabling("the target was gone for longer than give_up_after")

    def _send(self, command: Command) -> None:
        message = TwistStamped()
        message.header.stamp = self.get_clock().now().to_msg()
        message.header.frame_id = self._law.options.base_frame
        message.twist.linear.x, message.twist.angular.z = command
        self._commands.publish(message if self._stamped else message.twist)


def _to_left(point: Any) -> float:
    """The bearing of a point in the optical frame, whose x is to the right."""
    return math.atan2(-point.x, point.z)


def main() -> None:
    run(FollowerNode)
