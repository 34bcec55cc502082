"""The tracker node with depth, tf and a detector: their cost, and how well it places a person."""

import statistics
import sys
import time
from argparse import Namespace
from collections.abc import Callable

import psutil
from harness import Client, Process, header, image
from rclpy.serialization import serialize_message
from rig import NODE, Rig, detection
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray
from world_rig import WorldRig, estimate_of, stamped, xyz_of

from benchmarks import clips
from benchmarks.node import NODE_ENV, RATE, _cpu_seconds, _floor
from benchmarks.timing import Tables, figure
from boost_tracker.world.transforms import stamp_of
from experiments.world_accuracy import COLUMNS, Outcome, cells, figures
from experiments.world_scenes import SCENES, Filming, Take

TF_RATE = 200
TF_FRAMES = 50
TF_CHAIN = 6
"""Of those frames, how many lie between the fixed frame and the camera."""
DETECTOR_RATE = 10
SECONDS = 4.0

RECEIVER = """
import contextlib, sys, rclpy
from tf2_msgs.msg import TFMessage
rclpy.init()
node = rclpy.create_node("receiver")
node.create_subscription(TFMessage, "/tf", lambda _: None, 100, raw="raw" in sys.argv)
with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
"""


def placing(arguments: Namespace) -> Tables:
    """Each frame waits for its answer, so the figures do not depend on the machine's speed."""
    rows = []
    with Client() as ros:
        rig = WorldRig(ros, Filming("walk", 0, width=640).info, tracker=arguments.tracker)
        for scene in SCENES:
            takes = list(Filming(scene, 0, width=640))
            rig.begin(takes[0])
            for take in takes[1:]:
                rig.send_tf(take)
                rig.film(take)
            ros.pause(0.5)
            rows.append([scene, *cells(figures([[_outcome(rig, take) for take in takes[1:]]]))])
    yield "A simulated person, through the node at 640×480", ["scene", *COLUMNS.values()], rows


def sensors(arguments: Namespace) -> Tables:
    story = Filming("walk", 0, width=640)
    takes = [take for take, _ in zip(story, range(2 * RATE), strict=False)]
    loads = {}
    for name, raw in ("floor: only receiving tf", ""), ("floor: the same, serialized", "raw"):
        with Client() as ros:
            ros.processes.append(Process([sys.executable, "-c", RECEIVER, raw], NODE_ENV))
            loads[name] = _Load(Rig(ros, start=False), takes).run(tf=True)
    with Client() as ros:
        _floor(ros, "answer")
        rig = Rig(ros, start=False)
        rig.camera = ros.publisher(Image, "image")
        ros.matched(rig.camera)
        loads["floor: answering frames"] = _Load(rig, takes).run(frames=True)
    with Client() as ros:
        rig = WorldRig(ros, story.info, env=NODE_ENV, tracker=arguments.tracker)
        load = _Load(rig, takes)
        loads["idle"], loads["tf alone"] = load.run(), load.run(tf=True)
        rig.begin(takes[0])
        loads["a target, with depth and a detector"] = load.run(frames=True)
        rig.begin(takes[0])
        loads["the same, and tf"] = load.run(frames=True, tf=True)
        if len(rig.odometry) < SECONDS * RATE / 2:
            sys.exit(f"the node published only {len(rig.odometry)} odometry messages")
    title = f"The node at 640×480 with depth at 15 Hz, and {TF_FRAMES} tf frames at {TF_RATE} Hz"
    yield title, ["load", "CPU %", "median delay, ms"], [[k, *v] for k, v in loads.items()]


def _outcome(rig: WorldRig, take: Take) -> Outcome:
    pose, odometry = rig.of(take, rig.poses), rig.of(take, rig.odometry)
    point = pose and take.pose.apply(xyz_of(pose.pose.position))
    return Outcome(take, "", point, odometry and estimate_of(odometry))


class _Load:
    """Publishes in real time. Messages are built beforehand, so that this process keeps up."""

    def __init__(self, rig: Rig, takes: list[Take]) -> None:
        self._rig, self._takes = rig, list(clips.looped(takes, round(SECONDS * RATE)))
        self._tf = rig.ros.publisher(TFMessage, "/tf", depth=100)
        self._detector = rig.ros.publisher(Detection2DArray, f"{NODE}/candidates")

    def run(self, frames: bool = False, tf: bool = False) -> tuple[str, str]:
        """The CPU share of the rig's process, and its median delay."""
        rig, start, sent, delays = self._rig, self._rig.stamp + 1 / RATE, {}, []
        events = (self._frames(start, sent) if frames else []) + (self._tfs(start) if tf else [])
        if tf:
            rig.ros.matched(self._tf)
        rig.ros.pause(0.5)
        rig.answers.clear()
        process = psutil.Process(rig.ros.processes[0].popen.pid)
        cpu, began = _cpu_seconds(process), time.perf_counter()
        for seconds, send in [*sorted(events, key=lambda event: event[0]), (SECONDS, lambda: 0)]:
            while rig.ros.until(lambda: rig.answers, began + seconds - time.perf_counter()):
                delays.append(time.perf_counter() - sent[stamp_of(rig.answers.pop().header)])
            send()
        share = (_cpu_seconds(process) - cpu) / (time.perf_counter() - began)
        rig.stamp = start + SECONDS
        return f"{100 * share:.1f}", figure(1e3 * statistics.median(delays)) if delays else "–"

    def _frames(self, start: float, sent: dict[float, float]) -> list[tuple[float, Callable]]:
        rig, events = self._rig, []
        optical, in_3d = getattr(rig, "optical", ""), isinstance(rig, WorldRig)
        for index, take in enumerate(self._takes):
            stamp, before = start + index / RATE, []
            frame = image(take.view.pixels, stamp, frame_id=optical)
            if in_3d and index % 2 == 0:
                before.append((rig.depth, image(take.view.depth, stamp, "16UC1", optical)))
            if in_3d and index % (RATE // DETECTOR_RATE) == 1:
                boxes = [detection(self._takes[index - 1].view.box, class_id="person")]
                found = Detection2DArray(header=header(stamp - 1 / RATE), detections=boxes)
                before.append((self._detector, found))

            def send(before=before, frame=frame) -> None:
                for publisher, message in before:
                    publisher.publish(message)
                sent[stamp_of(frame.header)] = time.perf_counter()
                rig.camera.publish(frame)

            events.append((index / RATE, send))
        return events

    def _tfs(self, start: float) -> list[tuple[float, Callable]]:
        names = [f"link_{number}" for number in range(TF_FRAMES + 1)]
        names[0] = getattr(self._rig, "fixed", "odom")
        names[TF_CHAIN] = getattr(self._rig, "optical", "optical")
        parents = [*names[:TF_CHAIN], *[names[1]] * (TF_FRAMES - TF_CHAIN)]
        message = TFMessage(transforms=[*map(stamped, parents, names[1:], [0] * TF_FRAMES)])
        events = []
        for step in range(round(SECONDS * TF_RATE)):
            pose, stamp = self._takes[step * RATE // TF_RATE].pose, start + step / TF_RATE
            message.transforms[0] = stamped(*names[:2], stamp, pose.translation, pose.quaternion)
            for each in message.transforms:
                each.header.stamp = message.transforms[0].header.stamp
            data = serialize_message(message)
            events.append((step / TF_RATE, lambda data=data: self._tf.publish(data)))
        return events
