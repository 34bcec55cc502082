"""A bag of results, which plays beside the recording that they came from."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Writer

from boost_tracker.files import staged
from boost_tracker.sources.bags.definitions import DETECTIONS, ros2_types

NODE = "/boost_tracker"
RESULT_TYPES = {"detections": DETECTIONS, "target_odometry": "nav_msgs/msg/Odometry"}
"""The node's topics that a bag of results holds, by their names below `NODE`."""


@contextmanager
def results_bag(folder: Path) -> Iterator[Callable[[str, int, Any], None]]:
    """A function that stores a message, of rosbags or as CDR bytes, at a time in nanoseconds.

    Its first argument is one of `RESULT_TYPES`. The bag appears once it is whole.
    """
    types = ros2_types()

    @cache
    def connection(name: str) -> Any:
        return writer.add_connection(f"{NODE}/{name}", RESULT_TYPES[name], typestore=types)

    def store(name: str, time: int, message: Any) -> None:
        raw = isinstance(message, bytes)
        data = message if raw else types.serialize_cdr(message, RESULT_TYPES[name])
        writer.write(connection(name), time, data)

    with staged(folder) as new:
        # rosbags gives SQLite the path as a URI, unescaped, which would then name another file.
        if re.search("[?#]|%[0-9a-fA-F]{2}", relative := os.path.relpath(new)):
            raise ValueError(f"the path of the bag {folder.name} cannot have a ?, # or % in it")
        try:
            # Humble reads neither version 9's metadata nor, without a plugin, MCAP.
            with Writer(Path(relative), version=8) as writer:
                yield store
        except sqlite3.Error as error:
            raise OSError(str(error)) from None
