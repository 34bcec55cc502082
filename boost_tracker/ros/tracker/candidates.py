"""Choosing a target among a detector's boxes."""

import math
from collections.abc import Iterable

from boost_tracker.geometry import MIN_SIDE
from boost_tracker.ros.tracker.options import NodeOptions
from boost_tracker.targets.messages import Message, box_of


def best_result(detection: Message) -> tuple[str, float]:
    """The class and score of the likeliest hypothesis. With none, the box is taken as sure."""
    hypotheses = [(each.hypothesis.class_id, each.hypothesis.score) for each in detection.results]
    return max(hypotheses, key=lambda hypothesis: hypothesis[1], default=("", 1.0))


def choose_candidate(
    detections: Iterable[Message], options: NodeOptions, size: tuple[int, int]
) -> Message | None:
    """The Detection2D to follow in a frame of this size, or None if none qualifies."""
    classes = {name.strip().casefold() for name in options.candidate_classes.split(",")} - {""}
    ranked = []
    for detection in detections:
        (class_id, score), box = best_result(detection), box_of(detection)
        inside = box.clipped(*size)
        if (
            (not classes or class_id.casefold() in classes)
            and score >= options.candidate_min_score
            and all(map(math.isfinite, box))
            and min(inside.w, inside.h) >= MIN_SIDE
        ):
            off_centre = math.dist(inside.centre, (size[0] / 2, size[1] / 2))
            merits = {"largest": inside.area, "central": -off_centre, "score": score}
            ranked.append((merits[options.candidate_choice], detection))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None
