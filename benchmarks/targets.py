"""Several targets in one stream, on one thread and on several."""

import statistics
import sys
from argparse import Namespace

from benchmarks import clips
from benchmarks.timing import Tables, figure, timed
from boost_tracker.imaging.frame import Frame
from boost_tracker.targets import Targets
from boost_tracker.trackers.registry import TRACKERS
from boost_tracker.workers import CORES

COUNTS, OTHERS_COUNT = (1, 2, 5, 10, 20), 10
THREADS = {"1 thread": 1, f"{CORES} threads": CORES, "default": 0}
FRAMES = 60


def targets(arguments: Namespace) -> Tables:
    clip = clips.clip(clips.VGA)
    cases = [(arguments.tracker, count) for count in COUNTS]
    cases += [(name, OTHERS_COUNT) for name in TRACKERS if name != arguments.tracker]
    rows = []
    for name, count in cases:
        times, results = zip(*(_run(name, count, n, clip) for n in THREADS.values()), strict=True)
        if any(result != results[0] for result in results):
            sys.exit(f"{count} targets of {name} give other results on several threads")
        rows.append([name, count, *map(figure, [*times, times[0] / times[-1]])])
    yield (
        "Median ms for a 640×480 frame. The results of each row are equal to the last bit",
        ["tracker", "targets", *THREADS, "speed-up of the default"],
        rows,
    )


def _run(name: str, count: int, threads: int, clip: clips.Clip) -> tuple[float, object]:
    group = Targets(name, threads=threads)
    for id, box in enumerate(clips.spread(clip.box, count)):
        group.mark(str(id), Frame(clip.frames[0]), box)
    calls = [timed(group.update, Frame(pixels)) for pixels in clips.looped(clip.frames, FRAMES)]
    results, times = zip(*calls, strict=True)
    return statistics.median(times), results
