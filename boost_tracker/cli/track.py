"""`boost-tracker track`: one target through one recording, as the node would follow it."""

import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from itertools import chain

from boost_tracker.cli import inputs
from boost_tracker.cli.console import INTERRUPTED, deferred_stop, progress, warn
from boost_tracker.cli.outputs import check_outputs
from boost_tracker.cli.track_outputs import Outcome, open_outputs
from boost_tracker.cli.track_world import RecordedWorld
from boost_tracker.extras import require
from boost_tracker.files import staged
from boost_tracker.imaging.frame import Frame
from boost_tracker.sources.base import SECOND, RecordedFrame, read_ahead
from boost_tracker.targets.options import TargetOptions
from boost_tracker.targets.target import LOST, Target
from boost_tracker.targets.targets import DEFAULT_ID, Moment, Targets
from boost_tracker.world.location import Location
from boost_tracker.world.options import WorldOptions

_OUTPUTS = "csv", "video", "bag", "save"


def run(arguments: Namespace) -> int:
    check_outputs(arguments, *_OUTPUTS)
    if arguments.bag:
        require("writing a bag", "rosbags", "mcap")
    if arguments.video:
        require("writing a video", "av")
    parameters, id = inputs.parameters(arguments), arguments.id or DEFAULT_ID
    config = inputs.tracker_config(arguments.tracker, parameters)
    targets = Targets(
        config.tracker,
        config.options,
        settings=TargetOptions.among(parameters),
        on_event=lambda event: warn([str(event)] if event.kind == "dropped" else []),
    )
    source = inputs.one_source(arguments)
    world = RecordedWorld(source, arguments, WorldOptions.among(parameters), targets)

    fixed_frame = world.fixed_frame if world.has_depth else None
    paths = [path for name in _OUTPUTS if (path := getattr(arguments, name))]
    earlier = [str(path) for path in paths if path.is_file()]
    count = lost = 0
    with ExitStack() as stack:
        read = read_ahead(world.read()) if source.compressed else world.read()
        frames = world.frames(stack.enter_context(closing(read)))
        first = source.first_from(frames, arguments.start)
        target = _start(arguments, targets, id, first)
        tracker = target.tracker  # It is saved even if `forget_after` drops the target.
        stop = stack.enter_context(deferred_stop())
        if arguments.save:
            saved = stack.enter_context(staged(arguments.save))
            tracker.save(saved)  # A tracker that cannot be saved says so before the work.
        with (
            open_outputs(arguments, id, source, first, fixed_frame) as write,
            progress(source.count, "frame", initial=first.index) as bar,
        ):
            for frame in chain([first], frames):
                pixels = Frame(frame.pixels)
                scene = world.scene(frame, pixels)
                if frame is first and arguments.roi:
                    results = targets.report(scene)
                else:
                    results = targets.update(pixels, _moment(frame), scene)
                location = target.location if id in results else None
                outcome = Outcome(
                    frame, results.get(id, LOST), location or Location(), world.estimates(id)
                )
                write(outcome)
                count, lost = count + 1, lost + (outcome.result.box is None)
                bar.update()
                if stop.is_set() and earlier:
                    warn([f"Kept the earlier {', '.join(earlier)}, and wrote nothing."])
                    raise KeyboardInterrupt
                if stop.is_set():
                    break
            if arguments.save:
                tracker.save(saved)
    warn([*source.warnings.values(), *world.problems()])
    written = [str(path) for path in paths]
    print(
        f"{'Interrupted after' if stop.is_set() else 'Tracked'} {count} frames with {config.name}; "
        f"lost in {lost}.{world.summary}" + f" Wrote {', '.join(written)}." * bool(written),
        file=sys.stdout if arguments.csv or arguments.video or arguments.bag else sys.stderr,
    )
    return INTERRUPTED if stop.is_set() else 0


def _start(arguments: Namespace, targets: Targets, id: str, first: RecordedFrame) -> Target:
    if arguments.recall:
        targets.recall(id, arguments.recall)
    else:
        targets.mark(id, Frame(first.pixels), arguments.roi, now=_moment(first))
    return targets.all[id]


def _moment(frame: RecordedFrame) -> Moment:
    return Moment(frame.stamp / SECOND, frame.recorded / SECOND)
