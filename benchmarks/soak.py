"""A long run of the tracker node under abuse.

Each round restarts the camera with the other reliability and size, adds a target from a late box,
drops it, hides the first, sends bad frames, changes an option and watches the overlay for a while.
Exits 1 unless memory is flat and delay steady between the first and last quarter after warm-up.
"""

import itertools
import statistics
import sys
import time
from argparse import Namespace

import cv2
import psutil
from confinement import confine_ros
from harness import Client, image
from rig import FIRST, NODE, SECOND, Rig, view
from sensor_msgs.msg import Image
from std_msgs.msg import String

from benchmarks.timing import Tables

RATE = 15
WARM_ROUNDS = 4
MAX_GROWTH_MB = 10
MAX_SLOWDOWN = 1.5


def play(rig: Rig, zoom: int, steps: range, *, first: bool = True) -> list[float]:
    """Send part of the walk at the camera's pace; the delay of each answer, in ms."""
    delays = []
    for step in steps:
        frame = image(cv2.resize(view(step, first), None, fx=zoom, fy=zoom), rig.tick(1 / RATE))
        sent = time.perf_counter()
        if rig.ask(frame, 1):
            delays.append(1e3 * (time.perf_counter() - sent))
        rig.ros.pause(sent + 1 / RATE - time.perf_counter())
    return delays


def one_round(rig: Rig, number: int, tracker: str) -> list[float]:
    # Best-effort frames get through the default transport only at the smaller size.
    zoom = 1 + number % 2
    rig.disconnect()
    rig.ros.pause(0.5)
    rig.connect(best_effort=zoom == 1)
    rig.ros.wait(lambda: play(rig, zoom, range(1)))
    rig.roi(FIRST.scaled(zoom))
    marked_at = rig.stamp
    delays = play(rig, zoom, range(40))
    rig.mark(f"late {number}", SECOND.scaled(zoom), marked_at)
    delays += play(rig, zoom, range(40, 0, -1))
    for encoding in ("unknown", "bgra8"):
        rig.ask(image(view(), rig.tick(), encoding), 0.05)
    rig.set(**{f"{tracker}.seed": number})
    overlay = rig.ros.node.create_subscription(Image, f"{NODE}/debug/overlay", lambda _: None, 1)
    delays += play(rig, zoom, range(20), first=False)
    rig.ros.node.destroy_subscription(overlay)
    rig.send("drop", String(data=f"late {number}"), "Dropped")
    return delays + play(rig, zoom, range(40))


def soak(arguments: Namespace) -> Tables:
    confine_ros()
    rounds = []
    with Client() as ros:
        rig = Rig(ros, tracker=arguments.tracker).connect()
        node, started = psutil.Process(rig.process.popen.pid), time.monotonic()
        for number in itertools.count():
            delays = one_round(rig, number, arguments.tracker)
            minute, megabytes = (time.monotonic() - started) / 60, node.memory_info().rss / 1e6
            rounds.append((megabytes, statistics.median(delays)))
            print(
                f"minute {minute:.1f}: {megabytes:.1f} MB, {len(delays)} answers "
                f"after {rounds[-1][1]:.1f} ms",
                file=sys.stderr,
            )
            if minute >= arguments.minutes and len(rounds) >= WARM_ROUNDS + 8:
                break
        status = rig.process.stop()
    # An even number of rounds, so that both frame sizes count alike.
    quarter = (len(rounds) - WARM_ROUNDS) // 8 * 2
    early, late = (
        [statistics.mean(column) for column in zip(*part, strict=True)]
        for part in (rounds[WARM_ROUNDS:][:quarter], rounds[-quarter:])
    )
    yield (
        f"The node with {arguments.tracker} over {minute:.0f} minutes and {len(rounds)} rounds",
        ["quarter", "MB, with its cache", "median delay, ms"],
        [[name, *(f"{v:.1f}" for v in part)] for name, part in (("first", early), ("last", late))],
    )
    if status != 0:
        sys.exit(f"the node ended with status {status}")
    if late[0] > early[0] + MAX_GROWTH_MB or late[1] > early[1] * MAX_SLOWDOWN:
        sys.exit("the node's memory or delay grew")
