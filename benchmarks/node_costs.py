"""What the tracker node costs at 640x480 and 30 Hz: scripts/env python -m benchmarks.node_costs

Times the start, then gives CPU, memory and delay for each load, beside a node that only receives.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.extend(str(Path(__file__).resolve().parents[1] / part) for part in ("test", "test/ros"))

import cv2
import psutil
from confinement import confine_ros
from harness import FIRST_START, Client, Process, image
from rig import FIRST, NODE, Rig, view
from sensor_msgs.msg import Image

from boost_tracker.trackers.registry import DEFAULT_TRACKER

RATE = 30
RECEIVER = """
import contextlib, rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("receiver")
node.create_subscription(Image, "image", lambda message: None, 1)
with contextlib.suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
"""
# The node sets these for itself. Without them the receiver would be an easy floor.
STEADY_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
FRAMES = [image(cv2.resize(view(abs(step)), (640, 480)), 0) for step in range(-40, 40)]


def seconds_to_ready(tracker: str, **environment: str) -> float:
    with Client() as ros:
        started = time.perf_counter()
        process = ros.start("tracker_node", env=os.environ | environment, tracker=tracker)
        ros.wait(lambda: "Ready" in process.output, FIRST_START)
        return time.perf_counter() - started


def stream(rig: Rig, process: Process, load: str, seconds: float) -> None:
    """Publish at the camera's pace, whatever comes back, and print a row."""
    node, sent, delays = psutil.Process(process.popen.pid), {}, []
    rig.answers.clear()
    cpu, started = sum(node.cpu_times()[:2]), time.perf_counter()
    for index in range(round(seconds * RATE)):
        frame = FRAMES[index % len(FRAMES)]
        frame.header.stamp.sec, frame.header.stamp.nanosec = divmod(
            round(rig.tick(1 / RATE) * 1e9), 10**9
        )
        sent[str(frame.header.stamp)] = time.perf_counter()
        rig.camera.publish(frame)
        due = started + (index + 1) / RATE
        while rig.ros.until(lambda: rig.answers, due - time.perf_counter()):
            delays.append(time.perf_counter() - sent[str(rig.answers.pop().header.stamp)])
    share = (sum(node.cpu_times()[:2]) - cpu) / (time.perf_counter() - started)
    megabytes = node.memory_info().rss / 1e6
    answers = (
        f"{len(delays) / seconds:.1f} Hz, {1e3 * statistics.median(delays):.1f} ms"
        if delays
        else ""
    )
    print(f"{load:24}{100 * share:5.1f}% CPU {megabytes:5.0f} MB   {answers}", flush=True)
    rig.ros.pause(0.2)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tracker", default=DEFAULT_TRACKER)
    parser.add_argument("--seconds", type=float, default=10, help="for each load")
    parser.add_argument("--first-start", action="store_true", help="only time an empty cache")
    args = parser.parse_args()
    confine_ros()
    if args.first_start:
        with tempfile.TemporaryDirectory() as empty:
            print(f"first start: {seconds_to_ready(args.tracker, NUMBA_CACHE_DIR=empty):.1f} s")
        return
    print(f"start: {min(seconds_to_ready(args.tracker) for _ in range(2)):.1f} s")
    with Client() as ros:
        command = [sys.executable, "-c", RECEIVER, "--ros-args", "-r", f"__ns:={ros.namespace}"]
        ros.processes.append(receiver := Process(command, os.environ | STEADY_HEAP))
        rig = Rig(ros, start=False)
        ros.matched(camera := ros.publisher(Image, "image"))
        rig.camera = camera
        stream(rig, receiver, "only receiving", args.seconds)
    with Client() as ros:
        rig = Rig(ros, tracker=args.tracker).connect()
        stream(rig, rig.process, "filling the cache", 5)
        stream(rig, rig.process, "no target", args.seconds)
        print(f"of which the frame cache: {rig.status('camera')[1]['cache (MB)']} MB")
        for count, threads in (1, 0), (10, 1), (10, 2), (10, 0):
            ros.set_parameters(NODE, {"threads": threads})
            rig.show(image(cv2.resize(view(40), (640, 480)), rig.tick()))
            for id in range(count):
                rig.mark(str(id), FIRST._replace(x=FIRST.x + 40).scaled(2).grown(1 + id / 50))
            stream(rig, rig.process, f"{count} targets, threads={threads}", args.seconds)


if __name__ == "__main__":
    main()
