"""Plays a bag's camera to the tracker node on simulated time, and records what it answers."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs import msg as sensor_msgs
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.geometry import checked_box
from boost_tracker.options import Options, option
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.sources.bags.camera import BagCamera
from boost_tracker.sources.bags.definitions import IMAGE_TYPES, as_cdr
from boost_tracker.sources.bags.storage import Topic
from boost_tracker.sources.bags.writing import detections_bag
from boost_tracker.sources.base import SECOND
from boost_tracker.sources.sequences import open_bag

TICK_SECONDS = 0.002
SETTLE_SECONDS = 0.5
"""For a match to reach the other side, and for the box to get there before its frame."""
ANSWER_SECONDS = 5.0
"""The node answers no frame that it cannot decode, so no wait for an answer is longer."""
_STAMP = slice(4, 12)
"""Where a serialised message that starts with a header has its stamp."""


@dataclass(frozen=True)
class ReplayOptions(Options):
    bag: str = option("", "The recording to play.")
    roi: str = option("", "The target on the first frame played, as X,Y,W,H in pixels.")
    output: str = option("", "The new bag of results.")
    topic: str = option("", "The image topic. Empty: the only one.")
    camera_info: str = option("", "The bag's CameraInfo topic, for 3D. Empty: none.")
    depth: str = option("", "The bag's aligned depth topic, for 3D. Empty: none.")
    start: int = option(0, "The first frame to play, from 0.", 0, 2**31 - 1)
    speed: float = option(1.0, "Times real time; 0 waits for each frame's answer.", 0.0, 100.0)


class Replay(Node):
    """Messages go out as they were stored. The player is a generator that a timer advances."""

    def __init__(self) -> None:
        super().__init__("replay")
        self._options: ReplayOptions = Parameters(self, {"": ReplayOptions})[""]
        self._camera = BagCamera(open_bag(Path(self._options.bag)), self._options.topic or None)
        first = self._camera.frames_from(self._options.start)[0]
        height, width = first.pixels.shape[:2]
        self._box = checked_box(self._options.roi.split(","), width, height)
        self._first, self._now = first, first.recorded
        self._publishers_by_topic = self._advertise()
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._marks = self.create_publisher(Detection2D, "boost_tracker/init_detection", 1)
        if not self._options.output or Path(self._options.output).exists():
            raise ValueError(f"output must name a new folder, not {self._options.output!r}")
        self._files = ExitStack()
        self._store: Callable[[int, bytes], None] | None = None
        self._played = self._answers = 0
        self._awaited: bytes | None = None
        self._results = self.create_subscription(
            Detection2DArray, "boost_tracker/detections", self._record, 100, raw=True
        )
        self.finished = False
        steps = self._play()
        steady_timer(self, TICK_SECONDS, lambda: next(steps, None))

    def destroy_node(self) -> None:
        self._files.close()
        for warning in self._camera.warnings.values():
            self.get_logger().warning(warning)
        where = f"; they are in {self._options.output}" if self._store else ""
        self.get_logger().info(f"Answers came for {self._answers} of {self._played} frames{where}")
        super().destroy_node()

    def _advertise(self) -> dict[Topic, Any]:
        camera, options = self._camera, self._options
        names = {camera.topic: "image" if camera.transport == "raw" else "image/compressed"}
        for name, kind in ("camera_info", "sensor_msgs/msg/CameraInfo"), ("depth", IMAGE_TYPES[0]):
            if wanted := getattr(options, name):
                names[camera.bag.choose([kind], wanted, name, f"{name}:=")] = name
        return {
            topic: self.create_publisher(getattr(sensor_msgs, topic.type.split("/")[-1]), name, 10)
            for topic, name in names.items()
        }

    def _record(self, serialized: bytes) -> None:
        # Opened late, so that a replay which never began leaves no bag in the next one's way.
        output = Path(self._options.output)
        self._store = self._store or self._files.enter_context(detections_bag(output))
        self._store(self._now, serialized)
        self._answers += 1
        if serialized[_STAMP] == self._awaited:
            self._awaited = None

    def _play(self) -> Iterator[None]:
        speed, camera = self._options.speed, self._camera
        listened = self._marks, self._publishers_by_topic[camera.topic]
        yield from _until(lambda: all(each.get_subscription_count() for each in listened))
        yield from _until(lambda: self.count_publishers(self._results.topic_name) > 0)
        yield from _until(lambda: False, SETTLE_SECONDS)
        self._mark()
        yield from _until(lambda: False, SETTLE_SECONDS)
        index, began = -1, None
        for record in camera.bag.records(*self._publishers_by_topic):
            is_frame = record.topic == camera.topic
            index += is_frame
            if index < self._first.index and not record.topic.type.endswith("CameraInfo"):
                continue
            while began and (now := self._time_since(began)) < record.time:
                self._set_clock(now)
                yield
            self._set_clock(record.time)
            try:
                self._publishers_by_topic[record.topic].publish(sent := as_cdr(record))
            except ValueError as error:
                self.get_logger().warning(f"Skipped a message on {record.topic.name}: {error}")
                continue
            if is_frame:
                self._played, self._awaited = self._played + 1, sent[_STAMP]
                if not began:
                    yield from _until(lambda: self._awaited is None, ANSWER_SECONDS)
                    began = time.monotonic() if speed else None
                yield
        yield from _until(lambda: self._awaited is None, ANSWER_SECONDS)
        self.finished = True

    def _time_since(self, began: float) -> int:
        elapsed = (time.monotonic() - began) * self._options.speed
        return self._first.recorded + round(elapsed * SECOND)

    def _set_clock(self, now: int) -> None:
        self._now, message = max(now, self._now), Clock()
        message.clock.sec, message.clock.nanosec = divmod(self._now, SECOND)
        self._clock_out.publish(message)

    def _mark(self) -> None:
        mark = Detection2D()
        mark.header.stamp.sec, mark.header.stamp.nanosec = divmod(self._first.stamp, SECOND)
        mark.bbox.center.position.x, mark.bbox.center.position.y = self._box.centre
        mark.bbox.size_x, mark.bbox.size_y = float(self._box.w), float(self._box.h)
        self._marks.publish(mark)


def _until(done: Callable[[], bool], seconds: float = math.inf) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        yield


def main() -> None:
    run(Replay, lambda node: node.finished)


if __name__ == "__main__":
    main()
