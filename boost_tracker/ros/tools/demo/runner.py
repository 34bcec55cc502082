"""Starts the nodes as processes, does what an operator would, and records the topics."""

import os
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, RegionOfInterest, TimeReference
from std_msgs.msg import String
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.ros.common.fast_dds import PROFILE_VARIABLE
from boost_tracker.ros.common.running import steady_timer
from boost_tracker.ros.follower.frames import Frames
from boost_tracker.ros.tools.demo.verdict import CAMERA_AHEAD, Recording, Step
from boost_tracker.ros.tools.programs import command_for
from boost_tracker.sources.simulation.story import TOUR
from boost_tracker.targets.messages import box_of
from boost_tracker.world.transforms import stamp_of

CONFIG = Path(__file__).parents[4] / "config"
PATIENCE = 300.0
"""Seconds for the whole run, with the first compilation on a slow machine."""
_CAMERA = {"x": CAMERA_AHEAD, "z": 0.85, "pitch": 0.03, "focal": 0.6, "depth_noise": 0.003}
_QUEUE = 500


class Setup(NamedTuple):
    """With `live`, a person marks and enables on the page, and nothing is recorded."""

    tracker: str
    width: int
    out: Path
    live: bool
    port: int
    open_browser: bool

    @property
    def profile(self) -> Path:
        return self.out / "camera_profile.xml"


class DemoRunner(Node):
    """Fills a recording. `failure` says why the story did not reach its end, if it did not."""

    def __init__(self, run: Recording, setup: Setup) -> None:
        super().__init__("demo", namespace=f"demo_{os.getpid()}")
        self.failure = "" if setup.live else "it was interrupted"
        self._run, self._live, self._deadline = run, setup.live, time.monotonic() + PATIENCE
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        person = ["--params-file", str(CONFIG / "person.yaml")]
        folder = setup.out / "targets"
        self._start("tracker_node", person, tracker=setup.tracker, target_folder=folder)
        self._start("follower_node", person)
        camera = {"story": "tour", "stamped": True, "width": setup.width, **_CAMERA}
        self._start("simulated_camera", [], {PROFILE_VARIABLE: str(setup.profile)}, **camera)
        if setup.live:
            self._start("page_node", [], port=setup.port, open_browser=setup.open_browser)
            steady_timer(self, 0.5, lambda: None)  # so that a node's exit is noticed
        else:
            self._record()

    def finished(self) -> bool:
        for name, process in self._processes.items():
            # On Ctrl-C the terminal stops the nodes too.
            if (status := process.poll()) is not None:
                self.failure = f"{name} exited with status {status}" if status else self.failure
                return True
        if self._run.steps and self._run.steps[-1].seconds >= TOUR.duration:
            self.failure = ""
            return True
        if not self._live and time.monotonic() > self._deadline:
            self.failure = f"it did not end within {PATIENCE:.0f} s"
            return True
        return False

    def destroy_node(self) -> None:
        for process in self._processes.values():
            process.terminate()
        for process in self._processes.values():
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
        super().destroy_node()

    def _start(
        self, name: str, more: list[str], env: dict[str, str] | None = None, **parameters: object
    ) -> None:
        command = command_for(name, self.get_namespace(), use_sim_time=True, **parameters)
        self._processes[name] = subprocess.Popen([*command, *more], env=os.environ | (env or {}))

    def _record(self) -> None:
        run, self._frames = self._run, Frames(self, "base_link")
        self._marked, self._state, self._speed = False, "disabled", 0.0
        for kind, topic, callback in (
            (Detection2DArray, "simulated_camera/truth", lambda array: _keep(run.truth, array)),
            (Detection2DArray, "boost_tracker/detections", lambda array: _keep(run.answers, array)),
            (TimeReference, "simulated_camera/story_time", self._on_step),
            (CompressedImage, "boost_tracker/debug/overlay/compressed", self._on_overlay),
            (TwistStamped, "cmd_vel", self._on_command),
            (String, "follower/state", self._on_state),
        ):
            self.create_subscription(kind, topic, callback, _QUEUE)
        self._roi = self.create_publisher(RegionOfInterest, "boost_tracker/init_roi", 1)
        self._enable = self.create_client(SetBool, "follower/enable")
        steady_timer(self, 0.5, self._operate)

    def _operate(self) -> None:
        """Mark the target once frames flow, then enable the follower. That starts the story."""
        run = self._run
        if self._marked:
            if not run.steps and any(run.answers.values()) and self._enable.service_is_ready():
                self._enable.call_async(SetBool.Request(data=True))
        elif run.overlays and run.answers and self._roi.get_subscription_count():
            for box in filter(None, list(run.truth.values())[-1:]):
                x, y, w, h = map(round, box)
                self._roi.publish(RegionOfInterest(x_offset=x, y_offset=y, width=w, height=h))
                self._marked = True

    def _on_step(self, step: TimeReference) -> None:
        stamp, seconds = stamp_of(step.header), step.time_ref.sec + step.time_ref.nanosec * 1e-9
        if seconds and (pose := self._frames.pose(stamp)):
            self._run.steps.append(Step(stamp, seconds, pose, self._state, self._speed))

    def _on_command(self, command: TwistStamped) -> None:
        self._speed = command.twist.linear.x

    def _on_state(self, state: String) -> None:
        self._state = state.data

    def _on_overlay(self, message: CompressedImage) -> None:
        self._run.overlays[stamp_of(message.header)] = bytes(message.data)


def _keep(store: dict[float, Box | None], array: Any) -> None:
    store[stamp_of(array.header)] = next(map(box_of, array.detections), None)
