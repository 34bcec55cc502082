"""Starts the three nodes as processes, does what an operator would, and records the topics."""

import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, RegionOfInterest
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2DArray

from boost_tracker.control.following import Command
from boost_tracker.ros.common.running import steady_timer
from boost_tracker.ros.tools.demo.verdict import Recording, Seen
from boost_tracker.ros.tools.programs import command_for
from boost_tracker.ros.tracker.frame_cache import seconds_of
from boost_tracker.sources.simulation import RATE
from boost_tracker.sources.simulation.story import TOY
from boost_tracker.targets.messages import box_of

DROPOUT_AT = 15.5
PATIENCE = 300.0
"""Seconds for the whole run, with the first compilation on a slow machine."""
_QUEUE = 500


class Director(Node):
    """Fills a recording. `failure` says why the story did not reach its end, if it did not."""

    def __init__(self, run: Recording, tracker: str, width: int, profile: Path) -> None:
        super().__init__("demo", namespace=f"demo_{os.getpid()}")
        self.failure = "it was interrupted"
        self._run, self._deadline = run, time.monotonic() + PATIENCE
        self._marked, self._frames_before_story = False, 0
        for topic, callback in (
            ("simulated_camera/truth", lambda array: _keep(run.truth, array)),
            ("boost_tracker/detections", self._on_answer),
        ):
            self.create_subscription(Detection2DArray, topic, callback, _QUEUE)
        self.create_subscription(TwistStamped, "cmd_vel", self._on_command, _QUEUE)
        overlay = "boost_tracker/debug/overlay/compressed"
        self.create_subscription(CompressedImage, overlay, self._on_overlay, _QUEUE)
        self._roi = self.create_publisher(RegionOfInterest, "boost_tracker/init_roi", 1)
        self._enable = self.create_client(SetBool, "follower/enable")
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._start("tracker_node", tracker=tracker)
        self._start("follower_node", stamped=True)
        self._start(
            "simulated_camera",
            {**os.environ, "FASTRTPS_DEFAULT_PROFILES_FILE": str(profile)},
            stamped=True,
            width=width,
            dropout_at=DROPOUT_AT,
        )
        steady_timer(self, 0.5, self._operate)

    def finished(self) -> bool:
        for name, process in self._processes.items():
            if (status := process.poll()) is not None:
                self.failure = f"{name} exited with status {status}"
                return True
        if not self._run.commands:
            self._frames_before_story = len(self._run.truth)
        elif len(self._run.truth) - self._frames_before_story >= TOY.duration * RATE:
            self.failure = ""
            return True
        if time.monotonic() > self._deadline:
            self.failure = f"it did not end within {PATIENCE:.0f} s"
            return True
        return False

    def destroy_node(self) -> None:
        for process in self._processes.values():
            process.send_signal(signal.SIGINT)
        for process in self._processes.values():
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
        super().destroy_node()

    def _start(self, name: str, env: dict[str, str] | None = None, **parameters: object) -> None:
        command = command_for(name, self.get_namespace(), **parameters)
        self._processes[name] = subprocess.Popen(command, env=env)

    def _operate(self) -> None:
        """Mark the target once frames flow, then enable the follower. That starts the story."""
        run = self._run
        if self._marked:
            if not run.commands and self._enable.service_is_ready():
                self._enable.call_async(SetBool.Request(data=True))
        elif run.overlays and run.answers and self._roi.get_subscription_count():
            for seen in filter(None, list(run.truth.values())[-1:]):
                x, y, w, h = map(round, seen.box)
                self._roi.publish(RegionOfInterest(x_offset=x, y_offset=y, width=w, height=h))
                self._marked = True

    def _on_answer(self, array: Detection2DArray) -> None:
        _keep(self._run.answers, array)
        if self._run.commands:
            delay = self.get_clock().now().nanoseconds * 1e-9 - seconds_of(array.header)
            self._run.stall = max(self._run.stall, delay)

    def _on_command(self, message: TwistStamped) -> None:
        twist = message.twist
        self._run.commands[seconds_of(message.header)] = Command(twist.linear.x, twist.angular.z)

    def _on_overlay(self, message: CompressedImage) -> None:
        self._run.overlays[seconds_of(message.header)] = bytes(message.data)


def _keep(store: dict[float, Seen | None], array: Any) -> None:
    seen = None
    for each in array.detections:
        result = each.results[0]
        seen = Seen(each.id, box_of(each), result.hypothesis.score, result.pose.pose.position.z)
    store[seconds_of(array.header)] = seen
