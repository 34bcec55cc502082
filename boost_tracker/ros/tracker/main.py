"""The `tracker_node` executable. It imports little, so that signals are handled from the start."""

import ctypes
import os
import platform
from typing import Any

from boost_tracker.ros.common.running import interruptible, run

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def main() -> None:
    # The matrices are tiny, and OpenBLAS's threads would only spin on the robot's other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _keep_freed_frames()
    run(_make_node)


def _make_node() -> Any:
    with interruptible():
        from rclpy.logging import get_logger

        get_logger("boost_tracker").info("Starting. The first time, compiling takes up to a minute")
        from boost_tracker.ros.tracker.node import TrackerNode
    return TrackerNode()


def _keep_freed_frames() -> None:
    """glibc hands each freed frame back to the kernel, and then faults the next in page by page."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
