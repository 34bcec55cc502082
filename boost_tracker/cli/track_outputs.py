"""What `track` writes of each frame: a CSV row, a picture of the video, and messages in a bag."""

import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from boost_tracker.files import naming_errors, staged
from boost_tracker.imaging.drawing import Mark, draw_overlay
from boost_tracker.sources.base import RecordedFrame, Source
from boost_tracker.sources.label_files import POSITION_COLUMNS, RESULT_COLUMNS, RowWriter
from boost_tracker.targets.messages import UNKNOWN, Messages, frame_of
from boost_tracker.trackers.base import Result
from boost_tracker.world.location import Estimate, Location

WORLD_COLUMNS = ("state", "camera_x", "camera_y", "camera_z", *POSITION_COLUMNS)
"""They follow the others when the source has depth."""
_MAX_DELAY = 128
"""Frames by which an estimate may come after its own, as in the world model."""


class Outcome(NamedTuple):
    """One frame's results. `estimates` are by frame number, and may be of earlier frames."""

    frame: RecordedFrame
    result: Result
    location: Location
    estimates: dict[int, Estimate]


Sink = Callable[[Outcome], object]


@contextmanager
def open_outputs(
    arguments: Namespace, id: str, source: Source, first: RecordedFrame, fixed_frame: str | None
) -> Iterator[Sink]:
    """A function that writes to all outputs, none of which replaces an old one until all are whole.

    `fixed_frame` is None when there will be no positions.
    """
    height, width = first.pixels.shape[:2]
    writers: list[tuple[Path | None, Callable[..., Any]]] = [
        (arguments.video, partial(_video, source=source, size=(width, height))),
        (arguments.bag, partial(_bag, fixed_frame=fixed_frame)),
        (arguments.csv, partial(_csv, fixed_frame=fixed_frame)),
    ]
    wanted = [(path, writer) for path, writer in writers if path]
    if not wanted:
        with _csv(None, id, fixed_frame) as sink:
            yield sink
        return
    with ExitStack() as renames, ExitStack() as files:
        sinks = {}
        for path, writer in wanted:
            new = renames.enter_context(staged(path))
            files.enter_context(naming_errors(path))
            sinks[path] = files.enter_context(writer(new, id))

        def write(outcome: Outcome) -> None:
            for path, sink in sinks.items():
                with naming_errors(path):
                    sink(outcome)

        yield write


@contextmanager
def _csv(path: Path | None, id: str, fixed_frame: str | None) -> Iterator[Sink]:
    with path.open("w", encoding="utf-8", newline="") if path else nullcontext(sys.stdout) as file:
        rows = RowWriter(file, RESULT_COLUMNS + WORLD_COLUMNS * (fixed_frame is not None))
        waiting: deque[tuple[int, int, Result, Location]] = deque()
        estimates: dict[int, Estimate] = {}

        def write_oldest() -> None:
            index, stamp, result, location = waiting.popleft()
            more: list[Any] = []
            if fixed_frame is not None:
                more = [
                    result.state,
                    *(location.position.point if location.position else [None] * 3),
                ]
                found = estimates.pop(index, None)
                more += [*found.position, *found.velocity, fixed_frame] if found else [None] * 7
            rows.write(index, stamp, id, result.box, result.score, *more)

        def add(outcome: Outcome) -> None:
            waiting.append((outcome.frame.index, outcome.frame.stamp, *outcome[1:3]))
            estimates.update(outcome.estimates)
            while len(waiting) > (0 if fixed_frame is None else _MAX_DELAY):
                write_oldest()

        yield add
        while waiting:
            write_oldest()


@contextmanager
def _bag(folder: Path, id: str, fixed_frame: str | None) -> Iterator[Sink]:
    from boost_tracker.sources.bags.definitions import header_of, ros2_types
    from boost_tracker.sources.bags.writing import NODE, results_bag

    messages, headers = Messages(ros2_types().types), dict[int, Any]()

    def add(outcome: Outcome) -> None:
        frame, result, location, estimates = outcome
        header = headers[frame.index] = header_of(frame.stamp, frame.frame_id)
        if len(headers) > _MAX_DELAY + 1:
            del headers[next(iter(headers))]
        array = messages.detections(header, {})
        if result.box is not None:
            position = location.position or UNKNOWN
            array.detections = [
                messages.detection(header, id, result.box, result.score, "", position)
            ]
        store("detections", frame.recorded, array)
        for index, estimate in estimates.items():
            odometry = messages.odometry(
                headers[index], fixed_frame or "", frame_of(NODE, id), estimate
            )
            store("target_odometry", frame.recorded, odometry)

    with results_bag(folder) as store:
        yield add


@contextmanager
def _video(path: Path, id: str, source: Source, size: tuple[int, int]) -> Iterator[Sink]:
    from boost_tracker.sources.videos import video_writer

    def add(outcome: Outcome) -> None:
        frame, result, location, _ = outcome
        distance = location.position.point[2] if location.position else None
        write(draw_overlay(frame.pixels, [Mark(id, result.box, result.score, True, distance)]))

    with video_writer(path, source.rate(), size) as write:
        yield add
