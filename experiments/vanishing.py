"""Ways for a target to go and come back, drawn over labelled footage."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.evaluation.contenders import Contender
from boost_tracker.evaluation.metrics import HIT_OVERLAP, accuracy, mean, overlaps
from boost_tracker.evaluation.running import run
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.sources.base import RecordedFrame
from boost_tracker.sources.labels import Label
from boost_tracker.sources.sequences import Sequence, with_labels

Pixels = NDArray[np.uint8]
Way = Callable[[int, Pixels, Box, "Props"], tuple[Pixels, Box | None]]

GOES, RETURNS, LENGTH = 60, 105, 150
GRACE, STREAK = 15, 5
"""Recovered is this many hits in a row, starting within this many frames of the return."""


class Props:
    """What is fixed for one sequence: the thing that covers, and the size and light of a return."""

    def __init__(self, sequence: Sequence, stranger: Sequence) -> None:
        shot, label = next(_footage(stranger))
        self.cover = Frame(shot.pixels).crop(label.box, 96, 96)
        random = np.random.default_rng(zlib.crc32(sequence.name.encode()))
        self.zoom = random.choice([0.6, 0.75, 1.3, 1.6])
        self.gains = random.choice([0.55, 0.7, 1.35]) * random.uniform(0.9, 1.1, 3)
        self.shift = random.uniform(-0.2, 0.2, 2)


def covered(index: int, pixels: Pixels, box: Box, props: Props) -> tuple[Pixels, Box | None]:
    """Another object slides over it and stays. It returns elsewhere, resized, in other light."""
    if index >= RETURNS:
        return _returned(pixels, box, props)
    cover, arrived = box.grown(1.6), min((index - GOES + 1) / 6, 1.0)
    cover = cover._replace(x=cover.x - (1 - arrived) * cover.w)
    return _pasted(pixels, props.cover, cover), box if arrived < 0.6 else None


def crossed(index: int, pixels: Pixels, box: Box, props: Props) -> tuple[Pixels, Box | None]:
    """Another object of about its size passes in front, and hides it for five frames."""
    offset = (index - (RETURNS - 3)) / 10
    cover = box._replace(x=box.x + offset * box.w).grown(1.25, 1.2)
    return _pasted(pixels, props.cover, cover), box if abs(offset) > 0.25 else None


def blacked_out(index: int, pixels: Pixels, box: Box, props: Props) -> tuple[Pixels, Box | None]:
    """The lens is covered. It returns elsewhere, resized, in other light."""
    return _returned(pixels, box, props) if index >= RETURNS else (pixels // 32, None)


WAYS: dict[str, Way] = {"covered": covered, "crossed": crossed, "blacked out": blacked_out}


def measure(
    way: Way, contenders: list[Contender], sequences: list[Sequence]
) -> dict[str, dict[str, float]]:
    """Each contender's figures, with `recovered`, as means over the sequences that are fit.

    Those are long enough, and have no absence of their own in that time.
    """
    rows: dict[str, list[dict[str, float]]] = {contender.name: [] for contender in contenders}
    for sequence, stranger in zip(sequences, sequences[1:] + sequences[:1], strict=True):
        labels = list(islice(sequence.read_labels().rows.values(), LENGTH))
        if len(labels) < LENGTH or not all(label.box for label in labels):
            continue
        outcome = run(contenders, _staged(way, sequence, Props(sequence, stranger)))
        for name, result in outcome.runs.items():
            hits = overlaps(result.boxes, outcome.truth) > HIT_OVERLAP
            recovered = any(hits[i : i + STREAK].all() for i in range(RETURNS, RETURNS + GRACE))
            rows[name].append(accuracy(result.boxes, outcome.truth) | {"recovered": recovered})
    figures = "f", "phantom", "wrong", "recovered"
    return {n: {key: mean(row[key] for row in each) for key in figures} for n, each in rows.items()}


def _footage(sequence: Sequence) -> Iterator[tuple[RecordedFrame, Label]]:
    return with_labels(sequence.open(), sequence.read_labels())


def _staged(way: Way, sequence: Sequence, props: Props) -> Iterable[tuple[RecordedFrame, Label]]:
    for index, (shot, label) in enumerate(islice(_footage(sequence), LENGTH)):
        if index >= GOES:
            frame = Frame(shot.pixels)
            pixels, box = way(index, frame.crop(frame.bounds, *frame.size), label.box, props)
            shot, label = replace(shot, pixels=pixels), Label(box)
        yield shot, label


def _pasted(pixels: Pixels, patch: Pixels, where: Box) -> Pixels:
    height, width = patch.shape[:2]
    placing = np.array([[where.w / width, 0, where.x], [0, where.h / height, where.y]])
    size = pixels.shape[1::-1]
    return cv2.warpAffine(patch, placing, size, pixels, borderMode=cv2.BORDER_TRANSPARENT)


def _returned(pixels: Pixels, box: Box, props: Props) -> tuple[Pixels, Box]:
    size, centre = np.array(pixels.shape[1::-1]), np.array(box.centre)
    zoom = min(props.zoom, *(0.9 * size / box[2:]))
    sides = zoom * np.array(box[2:])
    to = np.clip(centre + props.shift * size, sides / 2, size - sides / 2)
    placing = np.column_stack([zoom * np.eye(2), to - zoom * centre])
    moved = cv2.warpAffine(pixels, placing, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return cv2.multiply(moved, (*props.gains, 1.0)), Box.around(*to, *sides)
