"""Every tracker through Python, beside OpenCV's, over frame sizes and box sizes."""

import statistics
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import cv2

from benchmarks import clips
from benchmarks.clips import FULL_HD, UHD, Pixels
from benchmarks.timing import Tables, figure, installed, median_ms, timed
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.geometry import Box
from boost_tracker.sources.sequences import find_sequences, with_labels
from boost_tracker.trackers.registry import create_tracker

SIZES = (320, 240), (640, 360), (1280, 720), FULL_HD, UHD
BASELINES = "opencv:kcf", "opencv:csrt"
PLAIN_BASELINE = "opencv:mil"
"""For an OpenCV without its contrib modules."""
PASSES = 6
BASELINE_MS = 400
"""A baseline's run ends once it has taken this long."""
WIDTHS = 640, UHD[0]
ENLARGED_FRAMES = 150


def sizes(_: Namespace) -> Tables:
    configs = _configs()
    medians: dict[str, list[float]] = {each.name: [] for each in configs} | {"copying it": []}
    for size in SIZES:
        frames, box, _depth = clips.clip(size)
        for each in configs:
            tracker = each.create()
            tracker.init(frames[0], box)
            times = _updates(each, tracker, clips.cold(frames, PASSES))[0]
            medians[each.name].append(statistics.median(times))
        medians["copying it"].append(median_ms(frames[0].copy))
    yield (
        "Median ms for a frame that is not in the CPU's cache, with a target half its height",
        ["tracker", *map(clips.name_of, SIZES), "4K / 640×360"],
        [[name, *map(figure, [*ms, ms[-1] / ms[1]])] for name, ms in medians.items()],
    )


def enlarged(arguments: Namespace) -> Tables:
    cv2.setNumThreads(1)
    rows = []
    for path in arguments.footage or [None]:
        frames, box = _footage(path)
        small, large = (_mean_ms(arguments.tracker, frames, box, width) for width in WIDTHS)
        rows.append([path.name if path else "simulated", small, large])
    rows.append(["all", *map(statistics.mean, list(zip(*rows, strict=True))[1:])])
    yield (
        f"Mean ms of {arguments.tracker} on footage that is resized to each width",
        ["footage", *map(str, WIDTHS), "ratio"],
        [[name, *map(figure, (small, large, large / small))] for name, small, large in rows],
    )


def _footage(path: Path | None) -> tuple[list[Pixels], Box]:
    """The start of a labelled sequence, or else of the simulation, and its first box."""
    if path is None:
        clip = clips.clip(SIZES[1])
        return list(clips.looped(clip.frames, ENLARGED_FRAMES)), clip.box
    sequence = find_sequences([path])[0]
    pairs = list(islice(with_labels(sequence.open(), sequence.read_labels()), ENLARGED_FRAMES))
    return [frame.pixels for frame, _ in pairs], pairs[0][1].box


def _mean_ms(name: str, frames: list[Pixels], box: Box, width: int) -> float:
    """Each frame is resized just before its turn, as a camera's has just arrived."""
    zoom, tracker = width / frames[0].shape[1], create_tracker(name)
    resized = (cv2.resize(frame, None, fx=zoom, fy=zoom) for frame in frames)
    tracker.init(next(resized), box.scaled(zoom))
    return statistics.mean(timed(tracker.update, frame)[1] for frame in resized)


def boxes(_: Namespace) -> Tables:
    (frames, target, _depth), away = clips.clip(FULL_HD), clips.without_target(FULL_HD)
    marks = {
        "8×8": Box.around(*target.centre, 8, 8),
        "64×64": Box.around(*target.centre, 64, 64),
        "{:.0f}×{:.0f}".format(*target[2:]): target,
        "1920×8": Box(0, target.centre[1], FULL_HD[0], 8),
        "1920×1080": Box(0, 0, *FULL_HD),
    }
    tracking, searching, slowest = [], [], []
    for each in _configs():
        warm = each.create()
        warm.init(frames[0], target)
        warm.update(frames[1])
        # OpenCV's MIL never returns from a box that is too small for its features.
        tried = [box if not each.is_baseline or box is target else None for box in marks.values()]
        inits, seen, lost = zip(*(_run(each, box, frames, away) for box in tried), strict=True)
        tracking.append([each.name, *map(_median, seen)])
        searching.append([each.name, *map(_median, lost)])
        slowest.append([each.name, *(_most(column) for column in (inits, seen, lost))])
    yield "Median ms while tracking at 1920×1080, by box", ["tracker", *marks], tracking
    yield "Median ms while the target is lost, by box", ["tracker", *marks], searching
    yield "The slowest call with any of them, ms", ["tracker", "init", "tracking", "lost"], slowest


def _configs() -> list[TrackerConfig]:
    cv2.setNumThreads(1)
    baselines = []
    for name in BASELINES:
        with suppress(ValueError):
            baselines.append(TrackerConfig.parse(name))
    return [
        *map(TrackerConfig.parse, installed()),
        *(baselines or [TrackerConfig.parse(PLAIN_BASELINE)]),
    ]


def _run(
    config: TrackerConfig, box: Box | None, frames: list[Pixels], away: list[Pixels]
) -> tuple[list[float], list[float], list[float]]:
    """The times of init, of the updates with the target in view, and of those that had lost it."""
    if box is None:
        return [], [], []
    tracker = config.create()
    init = timed(tracker.init, frames[0], box)[1]
    seen, lost = _updates(config, tracker, clips.cold(frames, 2))
    mistaken, searching = _updates(config, tracker, clips.cold(away, 2))
    return [init], seen + mistaken, lost + searching


def _updates(
    config: TrackerConfig, tracker: Any, frames: Iterable[Pixels]
) -> tuple[list[float], list[float]]:
    """The times of the updates that gave a box, and of those that gave none."""
    seen: list[float] = []
    lost: list[float] = []
    for frame in frames:
        result, ms = timed(tracker.update, frame)
        (lost if result.box is None else seen).append(ms)
        if config.is_baseline and sum(seen + lost) > BASELINE_MS:
            break
    return seen, lost


def _median(times: list[float]) -> str:
    return figure(statistics.median(times)) if times else "–"


def _most(runs: Iterable[list[float]]) -> str:
    times = [ms for run in runs for ms in run]
    return figure(max(times)) if times else "–"
