"""Every tracker through Python, beside OpenCV's, over frame sizes and box sizes."""

import statistics
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import cv2

from benchmarks import clips
from benchmarks.clips import FULL_HD, UHD, Pixels
from benchmarks.timing import Tables, figure, median_ms, timed
from boost_tracker.evaluation.contenders import Contender
from boost_tracker.geometry import Box
from boost_tracker.trackers.registry import TRACKERS

SIZES = (320, 240), (640, 360), (1280, 720), FULL_HD, UHD
PEERS = "opencv:kcf", "opencv:csrt"
PLAIN_PEER = "opencv:mil"
"""For an OpenCV without its contrib modules."""
PASSES = 6
PEER_MS = 400
"""A peer's run ends once it has taken this long."""


def sizes(_: Namespace) -> Tables:
    contenders = _contenders()
    medians: dict[str, list[float]] = {each.name: [] for each in contenders} | {"copying it": []}
    for size in SIZES:
        frames, box, _depth = clips.clip(size)
        for each in contenders:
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
    for each in _contenders():
        warm = each.create()
        warm.init(frames[0], target)
        warm.update(frames[1])
        # OpenCV's MIL never returns from a box that is too small for its features.
        tried = [box if not each.is_peer or box is target else None for box in marks.values()]
        inits, seen, lost = zip(*(_run(each, box, frames, away) for box in tried), strict=True)
        tracking.append([each.name, *map(_median, seen)])
        searching.append([each.name, *map(_median, lost)])
        slowest.append([each.name, *(_most(column) for column in (inits, seen, lost))])
    yield "Median ms while tracking at 1920×1080, by box", ["tracker", *marks], tracking
    yield "Median ms while the target is lost, by box", ["tracker", *marks], searching
    yield "The slowest call with any of them, ms", ["tracker", "init", "tracking", "lost"], slowest


def _contenders() -> list[Contender]:
    cv2.setNumThreads(1)
    peers = []
    for name in PEERS:
        with suppress(ValueError):
            peers.append(Contender.parse(name))
    return [*map(Contender.parse, TRACKERS), *(peers or [Contender.parse(PLAIN_PEER)])]


def _run(
    contender: Contender, box: Box | None, frames: list[Pixels], away: list[Pixels]
) -> tuple[list[float], list[float], list[float]]:
    """The times of init, of the updates with the target in view, and of those that had lost it."""
    if box is None:
        return [], [], []
    tracker = contender.create()
    init = timed(tracker.init, frames[0], box)[1]
    seen, lost = _updates(contender, tracker, clips.cold(frames, 2))
    mistaken, searching = _updates(contender, tracker, clips.cold(away, 2))
    return [init], seen + mistaken, lost + searching


def _updates(
    contender: Contender, tracker: Any, frames: Iterable[Pixels]
) -> tuple[list[float], list[float]]:
    """The times of the updates that gave a box, and of those that gave none."""
    seen: list[float] = []
    lost: list[float] = []
    for frame in frames:
        result, ms = timed(tracker.update, frame)
        (lost if result.box is None else seen).append(ms)
        if contender.is_peer and sum(seen + lost) > PEER_MS:
            break
    return seen, lost


def _median(times: list[float]) -> str:
    return figure(statistics.median(times)) if times else "–"


def _most(runs: Iterable[list[float]]) -> str:
    times = [ms for run in runs for ms in run]
    return figure(max(times)) if times else "–"
