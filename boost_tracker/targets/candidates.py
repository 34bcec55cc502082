"""A detector's boxes: which of them count, which becomes a target, and when they are due."""

import math
from collections import deque
from collections.abc import Iterable, Sequence

from boost_tracker.geometry import MIN_SIDE, Box
from boost_tracker.limits import MAX_TARGETS
from boost_tracker.targets.messages import Message, box_of
from boost_tracker.targets.options import TargetOptions

MAX_AGE = 2.0
"""Seconds. Boxes from longer ago, or from as far ahead, say nothing of this frame."""
MAX_WAITING = 16
"""Arrays that may wait for their frames."""


def best_result(detection: Message) -> tuple[str, float]:
    """The class and score of the likeliest hypothesis. With none, the box is taken as sure."""
    hypotheses = [(each.hypothesis.class_id, each.hypothesis.score) for each in detection.results]
    return max(hypotheses, key=lambda hypothesis: hypothesis[1], default=("", 1.0))


def qualified(
    detections: Iterable[Message], options: TargetOptions, size: tuple[int, int]
) -> list[Message]:
    """The Detection2Ds of a wanted class and score that lie in a frame of this size, best first."""
    classes = {name.strip().casefold() for name in options.candidate_classes.split(",")} - {""}
    scored = []
    for detection in detections:
        (class_id, score), box = best_result(detection), box_of(detection)
        if (
            (not classes or class_id.casefold() in classes)
            and score >= options.candidate_min_score
            and all(map(math.isfinite, box))
            and min(box.clipped(*size)[2:]) >= MIN_SIDE
        ):
            scored.append((score, detection))
    return [detection for _, detection in sorted(scored, key=lambda pair: -pair[0])]


def choose_candidate(
    detections: Sequence[Message], options: TargetOptions, size: tuple[int, int]
) -> Message | None:
    """Of these qualified Detection2Ds, the one to follow, if any."""

    def merit(detection: Message) -> float:
        inside = box_of(detection).clipped(*size)
        off_centre = math.dist(inside.centre, (size[0] / 2, size[1] / 2))
        merits = {
            "largest": inside.area,
            "central": -off_centre,
            "score": best_result(detection)[1],
        }
        return merits[options.candidate_choice]

    return None if options.candidate_choice == "none" else max(detections, key=merit, default=None)


class DetectionQueue:
    """Holds a detector's boxes until the first frame that is not older than they are."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, tuple[Box, ...]]] = deque(maxlen=MAX_WAITING)

    def add(self, boxes: Sequence[Box], stamp: float) -> None:
        self._waiting.append((stamp, tuple(boxes[:MAX_TARGETS])))

    def take(self, now: float) -> tuple[tuple[Box, ...], float]:
        """The newest boxes that are due at this stamp, given once, and their age in seconds."""
        due: tuple[tuple[Box, ...], float] = (), 0.0
        for _ in range(len(self._waiting)):
            stamp, boxes = self._waiting.popleft()
            age = now - stamp if stamp else 0.0
            if 0 <= age <= MAX_AGE:
                due = boxes, age
            elif -MAX_AGE <= age < 0:
                self._waiting.append((stamp, boxes))
        return due
