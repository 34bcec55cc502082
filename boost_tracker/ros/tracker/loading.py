"""Getting a tracker's kernels ready, so that no frame waits for the compiler."""

import subprocess
import sys
from typing import Any

import numpy as np

from boost_tracker.trackers.registry import create_tracker


def warm_up(name: str, options: dict[str, Any]) -> None:
    """Compile or load the kernels, and pay the other costs of a first call."""
    pixels = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    tracker = create_tracker(name, **options)
    tracker.init(pixels, (48, 32, 32, 32))
    tracker.update(pixels)


class Compilation:
    """Fills Numba's cache from another process. A thread would hold the GIL and delay frames."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.name = name
        code = f"from {__name__} import warm_up; warm_up({name!r}, {options!r})"
        # Its own process group keeps Ctrl-C from it; the node ends it without a traceback.
        self._process = subprocess.Popen([sys.executable, "-c", code], start_new_session=True)

    @property
    def done(self) -> bool:
        return self._process.poll() is not None

    def cancel(self) -> None:
        self._process.kill()
        self._process.wait()
