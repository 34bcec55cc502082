"""The `nav2_relay` executable: one target's pose for Nav2, whose goal ends with that target."""

import math
import time
from dataclasses import dataclass
from typing import Any

from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2D

from boost_tracker.control.options import LockOptions
from boost_tracker.control.target_lock import TargetLock
from boost_tracker.options import option
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.ros.follower.clock import MotionClock
from boost_tracker.ros.follower.primary_target import PrimaryTarget, point_of, score_of

_LAST_WORDS = 0.2
"""Seconds for which the process stays, so that its last request gets out."""


@dataclass(frozen=True)
class RelayOptions(LockOptions):
    action: str = option("follow_object", "The action whose goals it ends. Read at start only.")


class Nav2Relay(Node):
    """A pose has no id, so Nav2 by itself would go on after whichever target comes next."""

    def __init__(self) -> None:
        super().__init__("nav2_relay")
        self._settings = Parameters(self, {"": RelayOptions}, self._apply_options)
        self._settings.warn_of_unknown()
        self._lock, self._time = TargetLock(self._settings[""], self._end_goal), MotionClock(self)
        self._poses = publisher(self, PoseStamped, "goal_update")
        self._action = self._settings[""].action
        try:
            self._cancel = self.create_client(CancelGoal, f"{self._action}/_action/cancel_goal")
        except Exception as error:  # rclpy's errors for names share no other base
            raise ValueError(f"action must be a ROS name, not {self._action!r}") from error
        PrimaryTarget(self, self._lock, self._on_target, lambda _: self._lock.miss(), self._relay)
        self.create_service(SetBool, "~/enable", self._on_enable)
        steady_timer(self, 0.1, lambda: self._lock.check(self._time.now()))

    def destroy_node(self) -> None:
        if self._lock.enabled:
            self._end_goal("the relay is shutting down")
            time.sleep(_LAST_WORDS)
        super().destroy_node()

    def _apply_options(self) -> None:
        self._lock.options = self._settings[""]

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        if self._lock.enabled and not request.data:
            self._end_goal("it was asked to")
        self._lock.enable(request.data, self._time.now())
        response.success, response.message = True, "enabled" if request.data else "disabled"
        if request.data and not self._cancel.service_is_ready():
            response.message += f", but nobody serves the action {self._action}"
            self.get_logger().warning(f"The relay is {response.message}")
        return response

    def _on_target(self, target: Detection2D) -> bool:
        accepted = self._lock.see(target.id, score_of(target), self._time.now())
        return accepted and point_of(target) is not None

    def _relay(self, odometry: Odometry, target: Detection2D) -> None:
        place = odometry.pose.pose.position
        if self._lock.enabled and math.isfinite(place.x + place.y):
            place.z = 0.0
            self._poses.publish(PoseStamped(header=odometry.header, pose=odometry.pose.pose))

    def _end_goal(self, why: str) -> None:
        self._cancel.call_async(CancelGoal.Request())  # with no id and no stamp, it means all
        self.get_logger().warning(f"Disabled, and cancelling {self._action}: {why}")


def main() -> None:
    run(Nav2Relay)
