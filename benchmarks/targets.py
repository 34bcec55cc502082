"""Several targets in one stream, on one core and on as many as the default takes."""

import itertools
import statistics
import sys
import time
from argparse import Namespace

import cv2

from benchmarks import clips
from benchmarks.timing import Tables, figure, timed
from boost_tracker.imaging.frame import Frame
from boost_tracker.targets.targets import Targets
from boost_tracker.trackers.registry import TRACKERS

COUNTS, OTHERS_COUNT = (1, 2, 5, 10, 20), 20
SETTLING = 1.5
"""Seconds before the timing, in which helpers start."""
FRAMES = 60


def targets(arguments: Namespace) -> Tables:
    cv2.setNumThreads(1)
    clip = clips.clip(clips.VGA)
    cases = [(arguments.tracker, count) for count in COUNTS]
    cases += [(name, OTHERS_COUNT) for name in TRACKERS if name != arguments.tracker]
    yield (
        "Median ms for a 640×480 frame. The results of each row are equal to the last bit",
        ["tracker", "targets", "on one core", "by default", "cores taken", "speed-up"],
        [[name, count, *_compared(name, count, clip)] for name, count in cases],
    )


def _compared(name: str, count: int, clip: clips.Clip) -> list[object]:
    groups = Targets(name, cores=1), Targets(name)
    for group, (id, box) in itertools.product(groups, enumerate(clips.spread(clip.box, count))):
        group.mark(str(id), Frame(clip.frames[0]), box)
    settled, times = time.monotonic() + SETTLING, []
    for pixels in clips.looped(clip.frames, None):
        results, ms = zip(*(timed(group.update, Frame(pixels)) for group in groups), strict=True)
        if results[0] != results[1]:
            sys.exit(f"{count} targets of {name} give other results on several cores")
        if time.monotonic() > settled:
            times.append(ms)
        if len(times) == FRAMES:
            break
    one, default = map(statistics.median, zip(*times, strict=True))
    return [figure(one), figure(default), groups[1].cores_in_use, figure(one / default)]
