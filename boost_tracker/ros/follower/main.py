"""The `follower_node` executable. It imports little, so that signals are handled from the start."""

import os
from typing import Any

from boost_tracker.ros.common.running import interruptible, run


def main() -> None:
    # The matrices are tiny, and OpenBLAS's threads would only spin on the robot's other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run(_make_node)


def _make_node() -> Any:
    with interruptible():
        from boost_tracker.ros.follower.node import FollowerNode
    return FollowerNode()
