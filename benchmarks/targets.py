"""Several targets in one stream, against the trackers on their own."""

import statistics
from argparse import Namespace

import cv2

from benchmarks import clips
from benchmarks.timing import Tables, figure, timed
from boost_tracker.imaging.frame import Frame
from boost_tracker.targets.targets import Targets
from boost_tracker.trackers.registry import create_tracker

COUNTS = 1, 2, 5, 10, 20
FRAMES = 60


def targets(arguments: Namespace) -> Tables:
    cv2.setNumThreads(1)
    clip = clips.clip(clips.VGA)
    yield (
        f"Mean ms for a 640×480 frame with {arguments.tracker}, on one core",
        ["targets", "the trackers alone", "as targets", "ratio", "frames a second"],
        [[count, *_compared(arguments.tracker, count, clip)] for count in COUNTS],
    )


def _compared(name: str, count: int, clip: clips.Clip) -> list[object]:
    group, trackers = Targets(name), [create_tracker(name) for _ in range(count)]
    for id, (tracker, box) in enumerate(zip(trackers, clips.spread(clip.box, count), strict=True)):
        group.mark(str(id), Frame(clip.frames[0]), box)
        tracker.init(clip.frames[0], box)

    def alone(frame: Frame) -> object:
        return [tracker.update(frame) for tracker in trackers]

    times = [
        [timed(update, Frame(pixels))[1] for update in (alone, group.update)]
        for pixels in clips.looped(clip.frames, FRAMES)
    ]
    # A median would leave out the work that is done only every few frames.
    floor, ours = map(statistics.mean, zip(*times, strict=True))
    return [figure(floor), figure(ours), figure(ours / floor), figure(1e3 / ours)]
