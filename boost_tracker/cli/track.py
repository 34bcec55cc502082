"""`boost-tracker track`: one box through one recording, as the node would follow it."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import chain
from pathlib import Path

from boost_tracker.cli import inputs
from boost_tracker.cli.console import INTERRUPTED, deferred_stop, progress, warn
from boost_tracker.cli.outputs import check_outputs
from boost_tracker.extras import require
from boost_tracker.imaging.drawing import Mark, draw_overlay
from boost_tracker.imaging.frame import Frame
from boost_tracker.sources.base import SECOND, RecordedFrame
from boost_tracker.sources.label_files import RowWriter
from boost_tracker.sources.videos import video_writer
from boost_tracker.targets.options import TargetOptions
from boost_tracker.targets.targets import DEFAULT_ID, Moment, Targets
from boost_tracker.trackers.base import Result

Sink = Callable[[RecordedFrame, Result], object]

_DROPPED = Result(None, 0.0)


def run(arguments: Namespace) -> int:
    check_outputs(arguments, "csv", "video", "bag")
    if arguments.bag:
        require("writing a bag", "rosbags", "mcap")
    parameters, id = inputs.parameters(arguments), arguments.id or DEFAULT_ID
    contender = inputs.contender(arguments.tracker, parameters)
    targets = Targets(
        contender.tracker,
        contender.options,
        settings=TargetOptions.among(parameters),
        on_event=lambda event: warn([str(event)] if event.kind == "dropped" else []),
    )

    source = inputs.one_source(arguments)
    first, shots = source.frames_from(arguments.start)
    marked = targets.mark(id, Frame(first.pixels), arguments.roi, now=_moment(first))
    later = ((s, targets.update(Frame(s.pixels), _moment(s)).get(id, _DROPPED)) for s in shots)

    frames = lost = 0
    with deferred_stop() as stop, ExitStack() as stack:
        sinks = []
        if arguments.video:
            sinks.append(stack.enter_context(_video(arguments.video, id, source.rate(), first)))
        if arguments.bag:
            sinks.append(stack.enter_context(_bag(arguments.bag, id)))
        if arguments.csv or not sinks:
            sinks.append(stack.enter_context(_csv(arguments.csv, id)))
        bar = stack.enter_context(progress(source.count, "frame", initial=first.index))
        for shot, result in chain([(first, marked)], later):
            for sink in sinks:
                sink(shot, result)
            frames, lost = frames + 1, lost + (result.box is None)
            bar.update()
            if stop.is_set():
                break
    warn(source.warnings.values())
    written = [str(path) for path in (arguments.csv, arguments.video, arguments.bag) if path]
    print(
        f"{'Interrupted after' if stop.is_set() else 'Tracked'} {frames} frames with "
        f"{contender.name}; lost in {lost}." + f" Wrote {', '.join(written)}." * bool(written),
        file=sys.stdout if written else sys.stderr,
    )
    return INTERRUPTED if stop.is_set() else 0


def _moment(shot: RecordedFrame) -> Moment:
    return Moment(shot.stamp / SECOND, shot.recorded / SECOND)


@contextmanager
def _csv(path: Path | None, id: str) -> Iterator[Sink]:
    with path.open("w", encoding="utf-8", newline="") if path else nullcontext(sys.stdout) as file:
        rows = RowWriter(file)
        yield lambda shot, result: rows.write(shot.index, shot.stamp, id, result.box, result.score)


@contextmanager
def _bag(folder: Path, id: str) -> Iterator[Sink]:
    from boost_tracker.sources.bags.writing import detections_bag, serialized_results

    with detections_bag(folder) as store:
        yield lambda shot, result: store(shot.recorded, serialized_results(shot, {id: result}))


@contextmanager
def _video(path: Path, id: str, rate: float, first: RecordedFrame) -> Iterator[Sink]:
    height, width = first.pixels.shape[:2]
    with video_writer(path, rate, (width, height)) as write:
        yield lambda shot, result: write(
            draw_overlay(shot.pixels, [Mark(id, result.box, result.score, primary=True)])
        )
