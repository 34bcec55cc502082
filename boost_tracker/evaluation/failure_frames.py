"""Pictures of the frames on which a tracker did worst."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.evaluation.metrics import Flags, Verdict, has_box, ious, verdicts
from boost_tracker.evaluation.running import Labelled, Outcome
from boost_tracker.geometry import Box
from boost_tracker.imaging.compressed import as_jpeg
from boost_tracker.imaging.drawing import OTHER, PRIMARY, Colour
from boost_tracker.imaging.frame import Frame

PICTURES = 3
"""For each tracker on each sequence."""
WIDTH, HEIGHT = 600, 400
"""A picture's largest size, in pixels."""
CONTEXT = 3.5
"""A picture shows this many times the target's box."""
MAX_ZOOM = 6.0
INSET = 1 / 3
"""The whole frame takes this share of a picture's sides, in a corner."""

_CAPTIONS = {
    Verdict.LOST: "reported lost, but the target is there",
    Verdict.PHANTOM: "a box, but no target",
    Verdict.ELSEWHERE: "the box is on something else",
}


class Picture(NamedTuple):
    caption: str
    jpeg: bytes


def worst_pictures(
    footage: Iterable[Labelled], outcome: Outcome, labelled: bool
) -> dict[str, list[Picture]]:
    """For each tracker, a frame from each of its longest failures. `footage` is a second pass."""
    wanted: dict[int, list[tuple[str, str]]] = {}
    for name in outcome.runs:
        for row, caption in (_failures if labelled else _losses)(outcome, name):
            wanted.setdefault(row, []).append((name, caption))
    pictures: dict[str, list[Picture]] = {name: [] for name in outcome.runs}
    for row, (frame, label) in enumerate(footage):
        for name, caption in wanted.pop(row, []):
            box = Box(*outcome.runs[name].boxes[row])
            marks = {OTHER: label and label.box, PRIMARY: None if np.isnan(box.x) else box}
            picture = close_up(Frame(frame.pixels), {k: box for k, box in marks.items() if box})
            pictures[name].append(Picture(f"Frame {frame.index}: {caption}", as_jpeg(picture, 70)))
        if not wanted:
            break
    return pictures


def close_up(frame: Frame, boxes: dict[Colour, Box]) -> NDArray[np.uint8]:
    """The surroundings of the first box, enlarged, with the whole frame in a corner. BGR."""
    whole = min(WIDTH / frame.width, HEIGHT / frame.height)
    focus = next(iter(boxes.values()), frame.bounds)
    zoom = max(min(WIDTH / focus.w / CONTEXT, HEIGHT / focus.h / CONTEXT, MAX_ZOOM), whole)
    w, h = min(WIDTH / zoom, frame.width), min(HEIGHT / zoom, frame.height)
    x, y = np.clip(Box.around(*focus.centre, w, h)[:2], 0, (frame.width - w, frame.height - h))
    region = Box(x, y, w, h)
    picture = _view(frame, region, zoom, boxes, pen=3)
    if region.area < frame.bounds.area / 2 or any(
        not box.intersection(region).area for box in boxes.values()
    ):
        inset = _view(frame, frame.bounds, whole * INSET, {(255, 255, 255): region} | boxes, pen=2)
        cv2.rectangle(inset, (0, 0, inset.shape[1], inset.shape[0]), (255, 255, 255))
        # In the corner that is furthest from the target.
        (rows, columns), (across, down) = inset.shape[:2], np.less(focus.centre, region.centre)
        top, left = (picture.shape[0] - rows) * down, (picture.shape[1] - columns) * across
        picture[top : top + rows, left : left + columns] = inset
    return picture


def _view(
    frame: Frame, region: Box, zoom: float, boxes: dict[Colour, Box], pen: int
) -> NDArray[np.uint8]:
    canvas = frame.crop(region, max(round(region.w * zoom), 1), max(round(region.h * zoom), 1))
    for colour, box in boxes.items():
        x, y, w, h = Box(box.x - region.x, box.y - region.y, box.w, box.h).scaled(zoom)
        # Outside the box, so that the line hides nothing of a small target.
        corners = (round(x) - pen, round(y) - pen), (round(x + w) + pen, round(y + h) + pen)
        cv2.rectangle(canvas, *corners, colour, pen)
    return canvas


def _longest(flags: Flags) -> list[NDArray[np.intp]]:
    """The longest stretches of rows in which `flags` is true."""
    stretches = np.split(np.arange(len(flags)), np.flatnonzero(np.diff(flags)) + 1)
    return sorted((rows for rows in stretches if flags[rows[0]]), key=len, reverse=True)[:PICTURES]


def _failures(outcome: Outcome, name: str) -> Iterator[tuple[int, str]]:
    rows, truth = outcome.labelled, outcome.truth
    boxes = outcome.runs[name].boxes[rows]
    found, iou = verdicts(boxes, truth), ious(boxes, truth)
    badness = found - iou
    if not (stretches := _longest(found > Verdict.HIT)):
        worst = int(np.argmin(iou + ~has_box(truth)))
        yield rows[worst], f"no failure; the lowest IoU is {iou[worst]:.2f}"
    for stretch in stretches:
        worst = stretch[badness[stretch].argmax()]
        caption = _CAPTIONS.get(found[worst], f"IoU {iou[worst]:.2f}")
        first, last = (outcome.frames[rows[end]] for end in stretch[[0, -1]])
        if last - first >= len(stretch):
            caption += f" (failing on the {len(stretch)} labelled frames among {first} to {last})"
        elif len(stretch) > 1:
            caption += f" (failing from {first} to {last})"
        yield rows[worst], caption


def _losses(outcome: Outcome, name: str) -> Iterator[tuple[int, str]]:
    run = outcome.runs[name]
    stretches = _longest(~has_box(run.boxes))
    for stretch in stretches:
        yield int(stretch[0]) - 1, f"the last box before {len(stretch)} frames reported lost"
    if not stretches:
        yield int(run.scores.argmin()), f"the lowest score, {run.scores.min():.2f}"
