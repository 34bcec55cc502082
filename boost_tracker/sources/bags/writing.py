"""A bag of results, which plays beside the recording that they came from."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rosbags.rosbag2 import Writer

from boost_tracker.files import staged
from boost_tracker.sources.bags.definitions import DETECTIONS, ros2_types
from boost_tracker.sources.base import SECOND, RecordedFrame
from boost_tracker.targets.messages import Messages

if TYPE_CHECKING:
    from boost_tracker.trackers.base import Result

DETECTIONS_TOPIC = "/boost_tracker/detections"


@contextmanager
def detections_bag(folder: Path) -> Iterator[Callable[[int, bytes], None]]:
    """A function that stores a serialised Detection2DArray at a time in nanoseconds."""
    # Humble reads neither version 9's metadata nor, without a plugin, MCAP.
    with staged(folder) as new:
        # rosbags gives SQLite the path as a URI, unescaped, which would name another file.
        if re.search("[?#]|%[0-9a-fA-F]{2}", short := os.path.relpath(new)):
            raise ValueError(f"the path of the bag {folder} cannot have a ?, a # or a % in it")
        try:
            with Writer(Path(short), version=8) as writer:
                link = writer.add_connection(DETECTIONS_TOPIC, DETECTIONS, typestore=ros2_types())
                yield lambda time, data: writer.write(link, time, data)
        except sqlite3.Error as error:
            raise OSError(str(error)) from None


def serialized_results(shot: RecordedFrame, results: Mapping[str, "Result"]) -> bytes:
    """The Detection2DArray that the node publishes for this frame."""
    store = ros2_types()
    stamp = store.types["builtin_interfaces/msg/Time"](*divmod(shot.stamp, SECOND))
    header = store.types["std_msgs/msg/Header"](stamp, shot.frame_id)
    message = Messages(store.types).detections(header, results)
    return bytes(store.serialize_cdr(message, DETECTIONS))
