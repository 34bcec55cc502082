"""The tracker node as a process over real DDS, beside nodes that only receive or only answer."""

import os
import statistics
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from confinement import confine_ros
from harness import FIRST_START, Client, Process, header, image
from image_messages import encode
from rig import NODE, Rig, compressed
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from benchmarks import clips
from benchmarks.clips import FULL_HD, UHD, VGA
from benchmarks.timing import Tables, figure, installed
from boost_tracker.geometry import Box
from boost_tracker.node_options import NodeOptions
from boost_tracker.ros.common.fast_dds import PROFILE_VARIABLE
from boost_tracker.ros.tools.demo.__main__ import local_profile

RATE = 30
SECONDS = 1.5
"""Of each load, after a third as long to settle."""
IDLE_SECONDS = 4
FILLING_SECONDS = 2.5
"""Large frames are slow until the cache has all its memory from the system."""
COLUMNS = "CPU %", "MB", "answers a second", "median delay, ms"

FLOOR = """
import contextlib, sys, rclpy
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray
rclpy.init()
node = rclpy.create_node("boost_tracker")
out = node.create_publisher(Detection2DArray, "~/detections", 10)
def answer(frame):
    out.publish(Detection2DArray(header=frame.header))
node.create_subscription(Image, "image", answer if "answer" in sys.argv else lambda _: None, 1)
print("Ready", flush=True)
with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
"""
# The node sets these for itself. Without them the floors would be easy ones.
STEADY_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}

confine_ros()
NODE_ENV = dict(os.environ)
# The camera, which is this process, has the large-image profile. On the default transport a frame
# takes 2 or 12 ms by chance, which would hide what is being measured.
_PROFILE = tempfile.NamedTemporaryFile("w", suffix=".xml")  # noqa: SIM115 (lasts until exit)
Path(_PROFILE.name).write_text(local_profile())
os.environ[PROFILE_VARIABLE] = _PROFILE.name


def start(arguments: Namespace) -> Tables:
    def seconds(**parameters: Any) -> str:
        with Client() as ros:
            started = time.perf_counter()
            process = ros.start("tracker_node", **parameters) if parameters else _floor(ros)
            ros.wait(lambda: "Ready" in process.output, FIRST_START)
            return figure(time.perf_counter() - started)

    with tempfile.TemporaryDirectory() as cache:
        own = {"env": NODE_ENV | {"NUMBA_CACHE_DIR": cache}, "tracker": arguments.tracker}
        row = [arguments.tracker, seconds(**own), seconds(**own), seconds()]
    yield "Seconds until the node is ready", ["tracker", "first", "later", "an empty node"], [row]


def loads(arguments: Namespace) -> Tables:
    clip = clips.clip(VGA)
    frames = [image(pixels, 0) for pixels in clip.frames]
    rows = [
        ["floor: only receiving", *_floor_row(frames, "receive", IDLE_SECONDS)],
        ["floor: answering at once", *_floor_row(frames, "answer")],
    ]
    with _rig(arguments.tracker) as rig:
        ros = rig.ros
        _publish(rig, frames, NodeOptions().cache_seconds)
        rows.append(["no target", *_row(rig, frames, IDLE_SECONDS)])
        _mark(rig, frames[0], [clip.box])
        rows.append(["1 target", *_row(rig, frames)])
        for topic, kind in (
            ("overlay", Image),
            ("overlay/compressed", CompressedImage),
            ("confidence", Image),
        ):
            viewer = ros.node.create_subscription(kind, f"{NODE}/debug/{topic}", lambda _: None, 1)
            rows.append([f"1 target and `debug/{topic}`", *_row(rig, frames)])
            ros.node.destroy_subscription(viewer)
        away = [image(pixels, 0) for pixels in clips.without_target(VGA)]
        rows.append(["1 target, lost", *_row(rig, away)])
        _mark(rig, frames[0], [clip.box])
        beside = [
            (ros.publisher(CameraInfo, "camera_info"), _calibration()),
            (ros.publisher(Image, "depth"), image(clip.depth, 0, "16UC1")),
        ]
        rows.append(["1 target, with depth", *_row(rig, frames, beside=beside)])
    yield (
        f"The node with {arguments.tracker} at 640×480 and {RATE} Hz; MB is without its cache",
        ["load", *COLUMNS],
        rows,
    )


def rates(arguments: Namespace) -> Tables:
    clip, rows = clips.clip(VGA), []
    frames, depth = [image(pixels, 0) for pixels in clip.frames], image(clip.depth, 0, "16UC1")
    with _rig(arguments.tracker) as rig:
        ros = rig.ros
        info, depths = ros.publisher(CameraInfo, "camera_info"), ros.publisher(Image, "depth")
        ros.matched(info, depths)
        info.publish(_calibration())
        _mark(rig, frames[0], [clip.box])
        for name, lag in ("none", None), ("just after its frame", 0), ("a frame later", 1):
            rig.answers.clear()
            count, started, stamps = round(3 * RATE * SECONDS), time.perf_counter(), []
            for number, frame in enumerate(clips.looped(frames, count)):
                frame.header = header(rig.tick(1 / (3 * RATE)))
                stamps.append(frame.header)
                rig.camera.publish(frame)
                if number % 3 == lag:
                    depth.header = stamps[number - lag]
                    depths.publish(depth)
                ros.pause(started + (number + 1) / (3 * RATE) - time.perf_counter())
            ros.wait(lambda last=stamps[-1]: rig.answers and rig.answers[-1].header == last)
            found = [each for answer in rig.answers for each in answer.detections]
            located = sum(each.results[0].pose.covariance[0] > 0 for each in found)
            rows.append([name, f"{len(rig.answers) / count:.0%}", f"{located / count:.0%}"])
    title = f"Colour at {3 * RATE} Hz and depth at {RATE} Hz, 640×480"
    yield title, ["depth", "frames answered", "with a position"], rows


def crowds(arguments: Namespace) -> Tables:
    clip = clips.clip(VGA)
    frames = [image(pixels, 0) for pixels in clip.frames]
    rows = [["floor: answering at once", *_floor_row(frames, "answer")]]
    with _rig(arguments.tracker) as rig:
        for count in 5, 10, 20:
            _mark(rig, frames[0], clips.spread(clip.box, count))
            rows.append([count, *_row(rig, frames)])
    title = f"The node with several targets of {arguments.tracker} at 640×480"
    yield title, ["targets", *COLUMNS], rows


def cameras(arguments: Namespace) -> Tables:
    clip, rows = clips.clip(VGA), []
    for size in (320, 240), FULL_HD, UHD:
        sized, name = clips.clip(size, frames=8), f"{clips.name_of(size)} bgr8"
        frames = [image(pixels, 0) for pixels in sized.frames]
        rows.append([name, *_one_target_row(arguments.tracker, frames, sized.box)])
        rows.append([f"floor: answering {name}", *_floor_row(frames, "answer")])
    for encoding in "yuyv", "bayer_rggb8", "mono16", "jpeg":
        frames = [_message(pixels, encoding) for pixels in clip.frames]
        rows.append([f"640×480 {encoding}", *_one_target_row(arguments.tracker, frames, clip.box)])
    yield f"The node with one target of {arguments.tracker}, by camera", ["camera", *COLUMNS], rows


def methods(_: Namespace) -> Tables:
    clip = clips.clip(VGA)
    frames = [image(pixels, 0) for pixels in clip.frames]
    rows = [["floor: answering at once", *_floor_row(frames, "answer")]]
    rows += [[name, *_one_target_row(name, frames, clip.box)] for name in installed()]
    yield "The node with one target at 640×480, by tracker", ["tracker", *COLUMNS], rows


@contextmanager
def _rig(tracker: str, kind: type = Image) -> Iterator[Rig]:
    transport, topic = ("raw", "image") if kind is Image else ("compressed", "image/compressed")
    with Client() as ros:
        yield Rig(ros, env=NODE_ENV, tracker=tracker, image_transport=transport).connect(
            kind, topic
        )


def _one_target_row(tracker: str, frames: Sequence[Any], box: Box) -> list[str]:
    with _rig(tracker, type(frames[0])) as rig:
        _mark(rig, frames[0], [box])
        if len(frames[0].data) * RATE * SECONDS > NodeOptions().cache_megabytes * 10**6:
            _publish(rig, frames, FILLING_SECONDS)
        return _row(rig, frames)


def _calibration() -> CameraInfo:
    k = [VGA[0], 0, VGA[0] / 2, 0, VGA[0], VGA[1] / 2, 0, 0, 1]
    return CameraInfo(width=VGA[0], height=VGA[1], k=list(map(float, k)))


def _message(pixels: clips.Pixels, encoding: str) -> Any:
    if encoding == "jpeg":
        return compressed(pixels, 0)
    fields = vars(encode(pixels, encoding))
    data = fields.pop("data")
    message = Image(**fields | {"is_bigendian": 0})
    message.data.frombytes(data)
    return message


def _mark(rig: Rig, frame: Any, boxes: Sequence[Box]) -> None:
    """Replace the targets."""
    frame.header = header(rig.tick())
    rig.show(frame)
    rig.roi(boxes[0])
    for id, box in enumerate(boxes[1:]):
        rig.mark(f"other {id}", box)


def _floor(ros: Client, job: str = "receive") -> Process:
    command = [sys.executable, "-c", FLOOR, job, "--ros-args", "-r", f"__ns:={ros.namespace}"]
    ros.processes.append(Process(command, NODE_ENV | STEADY_HEAP))
    return ros.processes[-1]


def _floor_row(frames: Sequence[Image], job: str, seconds: float = SECONDS) -> list[str]:
    with Client() as ros:
        _floor(ros, job)
        rig = Rig(ros, start=False)
        rig.camera = ros.publisher(Image, "image")
        ros.matched(rig.camera)
        return _row(rig, frames, seconds)


def _row(
    rig: Rig, frames: Sequence[Any], seconds: float = SECONDS, beside: Sequence[Any] = ()
) -> list[str]:
    """The cells of COLUMNS, for the rig's node under these frames."""
    node = psutil.Process(rig.ros.processes[0].popen.pid)
    _publish(rig, frames, SECONDS / 3, beside)
    cpu, started = _cpu_seconds(node), time.perf_counter()
    delays = _publish(rig, frames, seconds, beside)
    elapsed = time.perf_counter() - started
    share = (_cpu_seconds(node) - cpu) / elapsed
    cache = float(rig.status("camera")[1]["cache (MB)"]) if rig.process else 0.0
    megabytes = node.memory_info().rss / 1e6 - cache
    answers = [f"{len(delays) / elapsed:.0f}", figure(statistics.median(delays)) if delays else "–"]
    return [f"{100 * share:.1f}", f"{megabytes:.0f}", *answers]


def _publish(
    rig: Rig, frames: Sequence[Any], seconds: float, beside: Sequence[Any] = ()
) -> list[float]:
    """Send frames at the camera's pace, whatever comes back. Returns each answer's delay in ms.

    `beside` are pairs of a publisher and a message that goes out just before each frame.
    """
    sent, delays, started = {}, [], time.perf_counter()
    for number, frame in enumerate(clips.looped(frames, round(seconds * RATE)), 1):
        frame.header = header(rig.tick(1 / RATE))
        sent[str(frame.header.stamp)] = time.perf_counter()
        for publisher, message in *beside, (rig.camera, frame):
            message.header = frame.header
            publisher.publish(message)
        # A camera that is behind its pace still listens for a moment.
        due = max(started + number / RATE, time.perf_counter() + 0.002)
        while rig.ros.until(lambda: rig.answers, due - time.perf_counter()):
            if (since := sent.get(str(rig.answers.pop().header.stamp))) is not None:
                delays.append(1e3 * (time.perf_counter() - since))
    return delays


def _cpu_seconds(process: psutil.Process) -> float:
    """psutil counts in ticks of 10 ms, which is too coarse for an idle node."""
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return 1e-9 * sum(int(thread.read_text().split()[0]) for thread in threads)
