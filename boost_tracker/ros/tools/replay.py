"""Plays a bag's camera to the tracker node on simulated time, and records what it answers."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs import msg as sensor_msgs
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.geometry import checked_box
from boost_tracker.imaging.decoding import decode_depth
from boost_tracker.options import Options, option
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.sources.bags.camera import LOOKAHEAD, BagCamera
from boost_tracker.sources.bags.definitions import (
    IMAGE_TYPES,
    as_cdr,
    deserialized,
    header_of,
    ros2_types,
    stamp_of,
)
from boost_tracker.sources.bags.storage import Record, Topic
from boost_tracker.sources.bags.writing import results_bag
from boost_tracker.sources.base import SECOND
from boost_tracker.sources.sequences import open_bag

TICK_SECONDS = 0.002
SETTLE_SECONDS = 0.5
"""Time for DDS to finish matching, and for a message to arrive before the next step."""
ANSWER_SECONDS = 5.0
"""The longest wait for a frame's results, which never come if the node cannot decode it."""
TF_QUEUE = 1000
"""Messages. A second of tf is sent at once before the first frame."""
_STAMP = slice(4, 12)
"""Where a serialised message that starts with a header has its stamp."""


@dataclass(frozen=True)
class ReplayOptions(Options):
    bag: str = option("", "The recording to play.")
    roi: str = option("", "The target on the first frame played, as X,Y,W,H in pixels.")
    output: str = option("", "The new bag of results.")
    topic: str = option("", "The image topic. Empty: the only one.")
    camera_info: str = option("", "The calibration's topic, or none. Empty: the image's.")
    depth: str = option("", "The aligned depth topic, or none. Empty: the image's.")
    start: int = option(0, "The first frame to play, from 0.", 0, 2**31 - 1)
    speed: float = option(1.0, "Times real time; 0 waits for each frame's answer.", 0.0, 100.0)


class Replay(Node):
    """Messages go out as they were stored. The player is a generator that a timer advances."""

    def __init__(self) -> None:
        super().__init__("replay")
        self._options: ReplayOptions = Parameters(self, {"": ReplayOptions})[""]
        self._camera = BagCamera(open_bag(Path(self._options.bag)), self._options.topic or None)
        first = self._camera.shots_from(self._options.start)[0]
        height, width = first.pixels.shape[:2]
        self._box = checked_box(self._options.roi.split(","), width, height)
        self._first, self._now = first, first.recorded
        flags = "camera_info:=", "depth:="
        self._others = self._camera.surroundings(
            self._options.camera_info, self._options.depth, flags
        )
        self._publishers_by_topic = {
            t: self._advertise(t, name) for t, name in self._others.items()
        }
        self._publishers_by_topic[self._camera.topic] = self._advertise(self._camera.topic, "image")
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._marks = self.create_publisher(Detection2D, "boost_tracker/init_detection", 1)
        if not self._options.output or Path(self._options.output).exists():
            raise ValueError(f"output must name a new folder, not {self._options.output!r}")
        self._files = ExitStack()
        self._store: Callable[[str, int, Any], None] | None = None
        self._played = self._answers = 0
        self._awaited: bytes | None = None
        self._results = self.create_subscription(
            Detection2DArray, "boost_tracker/detections", self._on_answer, 100, raw=True
        )
        on_odometry = partial(self._record, "target_odometry")
        self.create_subscription(
            Odometry, "boost_tracker/target_odometry", on_odometry, 100, raw=True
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

    def _advertise(self, topic: Topic, name: str) -> Any:
        if name.startswith("/tf"):
            qos = QoSProfile(depth=TF_QUEUE)
            if name == "/tf_static":
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            return self.create_publisher(TFMessage, name, qos)
        if name == "camera_info":
            return self.create_publisher(sensor_msgs.CameraInfo, name, 10)
        if name == "image" and self._camera.transport == "compressed":
            return self.create_publisher(sensor_msgs.CompressedImage, "image/compressed", 10)
        return self.create_publisher(sensor_msgs.Image, name, 10)

    def _record(self, name: str, serialized: bytes) -> None:
        # Opened late, so that a replay which never began leaves no bag in the next one's way.
        output = Path(self._options.output)
        self._store = self._store or self._files.enter_context(results_bag(output))
        try:
            self._store(name, self._now, serialized)
        except Exception:
            # The bag discards what it has, and raises the error as one that names it.
            self._store = None
            with self._files.pop_all():
                raise

    def _on_answer(self, serialized: bytes) -> None:
        self._record("detections", serialized)
        self._answers += 1
        if serialized[_STAMP] == self._awaited:
            self._awaited = None

    def _play(self) -> Iterator[None]:
        speed = self._options.speed
        listened = self._marks, self._publishers_by_topic[self._camera.topic]
        yield from _until(lambda: all(each.get_subscription_count() for each in listened))
        others = self._publishers_by_topic.values()
        yield from _until(lambda: all(p.get_subscription_count() for p in others), ANSWER_SECONDS)
        yield from _until(lambda: self.count_publishers(self._results.topic_name) > 0)
        yield from _until(lambda: False, SETTLE_SECONDS)
        self._mark()
        yield from _until(lambda: False, SETTLE_SECONDS)
        began = None
        # Against the clock, messages come as they did on the robot. Otherwise, as `track` reads.
        for number, record in self._records(0 if speed else LOOKAHEAD):
            is_frame = number is not None
            if self._is_stale(record) if number is None else number < self._first.index:
                continue
            while began and (now := self._time_since(began)) < record.time:
                self._set_clock(now)
                yield
            if is_frame or began:
                self._set_clock(record.time)
            try:
                self._publishers_by_topic[record.topic].publish(sent := self._as_sent(record))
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
        yield from _until(lambda: False, SETTLE_SECONDS)
        self.finished = True

    def _records(self, lookahead: int) -> Iterator[tuple[int | None, Record]]:
        """Each with its number, if it is a frame. The node takes no video, so that is decoded."""
        camera, others = self._camera, list(self._others)
        if camera.transport:
            numbers = count()
            for record in camera.records_with(others, lookahead):
                yield next(numbers) if record.topic == camera.topic else None, record
            return
        for frame, records in camera.frames_with(others, lookahead):
            yield from ((None, record) for record in records)
            image = _image(header_of(frame.stamp, frame.frame_id), frame.pixels, "bgr8")
            yield frame.index, Record(camera.topic, frame.recorded, image)

    def _is_stale(self, record: Record) -> bool:
        """Whether a message from before the first frame that is played is of no use to it."""
        latched = self._others[record.topic] in ("camera_info", "/tf_static")
        return not latched and record.time < self._first.recorded - SECOND

    def _as_sent(self, record: Record) -> bytes:
        """Depth is unpacked here, so that the node needs no setting for it."""
        if self._others.get(record.topic) == "depth" and record.topic.type != IMAGE_TYPES[0]:
            depth = decode_depth(message := deserialized(record))
            header = header_of(stamp_of(message), message.header.frame_id)
            return _image(header, depth, "16UC1" if depth.itemsize == 2 else "32FC1")
        return as_cdr(record)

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


def _image(header: Any, pixels: Any, encoding: str) -> bytes:
    """A serialised Image."""
    types, (height, width) = ros2_types(), pixels.shape[:2]
    data = pixels.reshape(-1).view("u1")
    image = types.types[IMAGE_TYPES[0]](
        header, height, width, encoding, 0, len(data) // height, data
    )
    return bytes(types.serialize_cdr(image, IMAGE_TYPES[0]))


def _until(done: Callable[[], bool], seconds: float = math.inf) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        yield


def main() -> None:
    try:
        run(Replay, lambda node: node.finished)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
