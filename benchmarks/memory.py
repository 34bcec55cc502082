"""Whether a tracker's memory stays flat over many inits and a very long run."""

import sys
from argparse import Namespace
from collections.abc import Callable

import psutil

from benchmarks import clips
from benchmarks.timing import Tables
from boost_tracker.trackers.registry import create_tracker

SIZE = 320, 240
INITS, UPDATES = 1_000, 100_000
STEPS = 10
"""Memory is read after each tenth of the calls. The first reading is the floor."""
MAX_GROWTH_MB = 5


def memory(arguments: Namespace) -> Tables:
    (frames, box, _), away = clips.clip(SIZE), clips.without_target(SIZE)
    # The target is out of view for a fifth of the time, so the search runs too.
    story = [*clips.looped(frames, 4 * len(away)), *away]
    tracker = create_tracker(arguments.tracker)

    def init(number: int) -> None:
        tracker.init(frames[0], box.grown(1 + number % 20 / 10))
        tracker.update(frames[1])

    readings = {f"{INITS:,} inits": _readings(init, INITS)}
    tracker.init(frames[0], box)
    readings[f"{UPDATES:,} updates"] = _readings(
        lambda number: tracker.update(story[number % len(story)]), UPDATES
    )
    yield (
        f"Resident MB of a process that runs {arguments.tracker}",
        ["calls", "after a tenth", "after half", "after all"],
        [
            [name, *(f"{mb[i]:.1f}" for i in (0, STEPS // 2 - 1, -1))]
            for name, mb in readings.items()
        ],
    )
    if any(max(mb) > mb[0] + MAX_GROWTH_MB for mb in readings.values()):
        sys.exit(f"memory grew by more than {MAX_GROWTH_MB} MB")


def _readings(call: Callable[[int], object], count: int) -> list[float]:
    megabytes = []
    for number in range(1, count + 1):
        call(number)
        if number % (count // STEPS) == 0:
            megabytes.append(psutil.Process().memory_info().rss / 1e6)
    return megabytes
