"""Pictures of the moments at which a tracker did worst."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.evaluation.metrics import HIT_IOU, has_box, ious
from boost_tracker.evaluation.running import Outcome
from boost_tracker.geometry import Box
from boost_tracker.imaging.compressed import as_jpeg
from boost_tracker.imaging.drawing import OTHER, PRIMARY, draw_box, draw_overlay
from boost_tracker.sources.base import RecordedFrame, Source

MOMENTS = 3
PICTURE_SIDE = 600
"""Pixels: large enough that `draw_box` takes a pen that shows."""


class Picture(NamedTuple):
    caption: str
    jpeg: bytes


def worst_pictures(source: Source, outcome: Outcome, labelled: bool) -> dict[str, list[Picture]]:
    """For each tracker, a frame from each of its longest failures. This reads the source again."""
    wanted: dict[int, list[tuple[str, int, str]]] = {}
    for name in outcome.runs:
        for row, caption in (_failures if labelled else _losses)(outcome, name):
            wanted.setdefault(outcome.frames[row], []).append((name, row, caption))
    pictures: dict[str, list[Picture]] = {name: [] for name in outcome.runs}
    for frame in source:
        for name, row, caption in wanted.pop(frame.index, []):
            label, box = outcome.labels[row], Box(*outcome.runs[name].boxes[row])
            jpeg = _drawn(frame, label.box if label else None, box)
            pictures[name].append(Picture(f"Frame {frame.index}: {caption}", jpeg))
        if not wanted:
            break
    return pictures


def _longest(flags: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The longest stretches of rows in which `flags` is true."""
    stretches = np.split(np.arange(len(flags)), np.flatnonzero(np.diff(flags)) + 1)
    return sorted((rows for rows in stretches if flags[rows[0]]), key=len, reverse=True)[:MOMENTS]


def _failures(outcome: Outcome, name: str) -> Iterator[tuple[int, str]]:
    rows, truth = outcome.labelled, outcome.truth
    boxes = outcome.runs[name].boxes[rows]
    present, reported = has_box(truth), has_box(boxes)
    quality = np.where(present | reported, ious(boxes, truth), 1.0)
    for stretch in _longest(quality <= HIT_IOU) or [np.arange(len(rows))]:
        # A box in the wrong place is worse than no box.
        worst = stretch[np.argmin(quality[stretch] - 1e-6 * reported[stretch])]
        if not reported[worst]:
            fault = "reported lost, but the target is there"
        else:
            fault = f"overlap {quality[worst]:.2f}" if present[worst] else "a box, but no target"
        if quality[worst] <= HIT_IOU and len(stretch) > 1:
            first, last = (outcome.frames[rows[end]] for end in stretch[[0, -1]])
            fault += f" (failing from {first} to {last})"
        yield rows[worst], fault


def _losses(outcome: Outcome, name: str) -> Iterator[tuple[int, str]]:
    run = outcome.runs[name]
    stretches = _longest(~has_box(run.boxes))
    for stretch in stretches:
        yield int(stretch[0]) - 1, f"the last box before {len(stretch)} frames reported lost"
    if not stretches:
        yield int(run.scores.argmin()), f"the lowest score, {run.scores.min():.2f}"


def _drawn(frame: RecordedFrame, truth: Box | None, box: Box) -> bytes:
    height, width = frame.pixels.shape[:2]
    zoom = PICTURE_SIDE / max(width, height)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    small = cv2.resize(frame.pixels, size, interpolation=cv2.INTER_AREA)
    canvas = draw_overlay(np.asarray(small, np.uint8), [])
    if truth:
        draw_box(canvas, truth.scaled(zoom), OTHER, "label")
    if not np.isnan(box.x):
        draw_box(canvas, box.scaled(zoom), PRIMARY, "tracker")
    return as_jpeg(canvas, 60)
