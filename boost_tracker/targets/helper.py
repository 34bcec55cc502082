"""A second process that keeps some trackers, and steps them on a frame in shared memory.

Threads cannot do this. An update is some 70 kernels of a few microseconds with Python between them,
and handing the GIL back and forth that often is slower than using one core.
"""

import gc
import mmap
import os
import subprocess
import sys
import weakref
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.imaging.frame import Frame
from boost_tracker.limits import MAX_FRAME_PIXELS

PATIENCE = 5.0
"""Seconds without an answer after which a helper counts as dead."""
_FRAME_BYTES = 3 * MAX_FRAME_PIXELS
"""Only the pages that a frame has filled take memory."""


class Helper:
    """The near end. Once the process has failed, `receive` and `ready` raise OSError."""

    def __init__(self, module: str) -> None:
        """It imports `module`, and so loads a tracker's kernels, before it is ready."""
        self._link, far = Pipe()
        with far, os.fdopen(os.memfd_create("frame"), "r+b") as memory:
            memory.truncate(_FRAME_BYTES)
            self._memory = mmap.mmap(memory.fileno(), 0)
            files = far.fileno(), memory.fileno()
            code = (
                f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
                f"from {__name__} import serve; serve({module!r}, *{files!r})"
            )
            # In a session of its own, so that Ctrl-C reaches only its owner.
            self.process = subprocess.Popen(
                [sys.executable, "-c", code],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                pass_fds=files,
                start_new_session=True,
            )
        self.close = weakref.finalize(self, _end, self.process, self._link)
        self._ready = False

    @property
    def ready(self) -> bool:
        self._ready = self._ready or (self._link.poll() and self.receive())
        return self._ready

    def send(self, request: str, *arguments: object) -> None:
        """Start a method of `_Trackers` over there. A failure shows in `receive`."""
        with suppress(OSError):
            self._link.send((request, arguments))

    def send_frame(self, frame: Frame, keys: list[int]) -> None:
        np.copyto(_pixels(self._memory, frame.pixels.shape), frame.pixels)
        self.send("update", frame.pixels.shape, frame.size, keys)

    def receive(self) -> Any:
        """What the oldest unanswered request returned."""
        with suppress(EOFError):
            if self._link.poll(PATIENCE):
                return self._link.recv()
        # A late answer must not pass for that of the next request.
        self.close()
        raise OSError("it has ended or does not answer")

    def call(self, request: str, *arguments: object) -> Any:
        self.send(request, *arguments)
        return self.receive()


class _Trackers:
    """The far end."""

    def __init__(self, memory: mmap.mmap) -> None:
        self._memory = memory
        self._kept: dict[int, Any] = {}

    def keep(self, key: int, tracker: object) -> None:
        self._kept[key] = tracker

    def give_back(self, key: int) -> object:
        return self._kept.pop(key)

    def confidence_map(self, key: int) -> object:
        return self._kept[key].confidence_map()

    def update(self, shape: tuple[int, ...], size: tuple[int, int], keys: list[int]) -> object:
        """The results of these trackers. Any others are forgotten."""
        self._kept = {key: self._kept[key] for key in keys}
        frame = Frame(_pixels(self._memory, shape)).measured_as(size)
        return [tracker.update(frame) for tracker in self._kept.values()]


def serve(module: str, link_file: int, memory_file: int) -> None:
    """Answer requests until the owner has gone."""
    link, trackers = Connection(link_file), _Trackers(mmap.mmap(memory_file, 0))
    import_module(module)
    cv2.setNumThreads(1)
    gc.freeze()
    with suppress(EOFError, ConnectionError):
        link.send(True)
        while True:
            request, arguments = link.recv()
            link.send(getattr(trackers, request)(*arguments))


def _pixels(memory: mmap.mmap, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    return np.ndarray(shape, np.uint8, memory)


def _end(process: "subprocess.Popen[bytes]", link: Connection) -> None:
    process.kill()
    process.wait()
    link.close()
