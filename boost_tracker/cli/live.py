"""`boost-tracker live`: the live page on a webcam, a stream or a file, with no ROS."""

import threading
import time
from argparse import Namespace
from collections.abc import Generator
from contextlib import closing
from functools import partial

import numpy as np
from numpy.typing import NDArray

from boost_tracker.cli import inputs
from boost_tracker.cli.console import deferred_stop
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.node_options import NodeOptions
from boost_tracker.sources.base import SECOND, RecordedFrame
from boost_tracker.sources.live import live_frames
from boost_tracker.targets.confidence import highest_confidence
from boost_tracker.targets.frame_cache import CachedFrame, FrameCache
from boost_tracker.targets.targets import Targets
from boost_tracker.trackers.registry import create_tracker
from boost_tracker.web.live import LiveView, TargetStatus
from boost_tracker.web.server import PageServer

RETRY_SECONDS = 1.0
CATCH_UP_SECONDS = 0.01
"""After each frame, so long is spent on targets that were marked on an earlier one."""


def run(arguments: Namespace) -> int:
    parameters = inputs.parameters(arguments)
    config = inputs.tracker_config(arguments.tracker, parameters)
    options = NodeOptions.among(parameters)
    # A camera's address often holds its password.
    title = arguments.source.rpartition("@")[2] if "://" in arguments.source else arguments.source
    with PageServer(arguments.port) as server:
        create_tracker(config.tracker, **config.options)  # It may compile; the first drag must not.
        session = _Session(title, config, options)
        with deferred_stop() as stop, closing(_frames(arguments, session.view, stop)) as frames:
            if (first := next(frames, None)) is None:
                return 0
            session.add(first.pixels)
            with server.serving("live", session.view.actions):
                print(f"The live page is at {server.url}\nEnd with Ctrl-C.", flush=True)
                if not arguments.no_browser:
                    server.open_in_browser()
                for frame in frames:
                    session.add(frame.pixels)
    return 0


def _frames(
    arguments: Namespace, view: LiveView, stop: threading.Event
) -> Generator[RecordedFrame, None, None]:
    """A source that never gave a frame is a ValueError. One that breaks off is opened again."""
    worked = False
    while not stop.is_set():
        problem = f"{arguments.source.rpartition('@')[2]} has ended"
        try:
            for frame in live_frames(arguments.source, stop, arguments.topic, arguments.rate, True):
                worked, view.problem = True, ""
                yield frame
        except (OSError, ValueError) as error:
            problem = str(error)
        if not (worked or stop.is_set()):
            raise ValueError(problem)
        view.problem = f"Trying again: {problem}."
        stop.wait(RETRY_SECONDS)


class _Session:
    """The targets, between the source's thread and the page's. Frames are stamped on arrival."""

    def __init__(self, title: str, config: TrackerConfig, options: NodeOptions) -> None:
        self.view = LiveView(title, self)
        self._targets = Targets(
            config.tracker,
            config.options,
            settings=options,
            on_event=lambda event: self.view.add_event(*event),
        )
        self._cache = FrameCache(options.cache_seconds, options.cache_megabytes * 10**6)
        self._tolerance = options.stamp_tolerance
        self._lock = threading.Lock()

    def add(self, pixels: NDArray[np.uint8]) -> None:
        with self._lock:
            now, targets, frame = time.monotonic(), self._targets, Frame(pixels)
            self._cache.add(cached := CachedFrame(now, pixels, now))
            if targets.all:
                targets.update(frame, cached.moment)
            self._show_targets()
            self.view.confidence = None
            if self.view.wants_confidence:
                confidence = highest_confidence(targets, frame.size)
                self.view.confidence = lambda: confidence
            self.view.show(round(now * SECOND), lambda: pixels)
            targets.catch_up(CATCH_UP_SECONDS)

    def mark(self, id: str, stamp: int, box: Box) -> None:
        with self._lock:
            cached = self._cache.nearest(stamp / SECOND, self._tolerance)
            later = [
                (each.moment, partial(Frame, each.message)) for each in self._cache.after(cached)
            ]
            self._targets.mark(id, Frame(cached.message), box, now=cached.moment, later=later)
            self._show_targets()
        self.view.add_event(id, "marked", "at ({:g}, {:g}, {:g}, {:g})".format(*box))

    def request(self, action: str, id: str) -> None:
        with self._lock:
            if action == "drop":
                self._targets.drop(id)
                answer = "dropped", "on request"
            elif action == "save":
                answer = "saved", f"in {self._targets.save(id)}"
            else:
                answer = "recalled", f"from {self._targets.recall(id)}"
            self._show_targets()
        self.view.add_event(id, *answer)

    def enable_follower(self, enabled: bool) -> None:
        raise ValueError("there is no follower without ROS")

    def _show_targets(self) -> None:
        statuses = {
            id: TargetStatus(
                "catching up" if each.backlog else each.state, each.result.score, each.box
            )
            for id, each in self._targets.all.items()
        }
        primary = self._targets.primary
        self.view.set_targets(statuses, primary.id if primary else None)
