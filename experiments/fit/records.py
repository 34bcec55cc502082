"""What a tracker's presence filter saw in an episode, with the right answers."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from boost_tracker.geometry import Box
from boost_tracker.trackers.common.context import NO_CONTEXT, Context
from experiments.fit.episodes import Step

MARKED = -2
"""The parent of a hypothesis that continues the marked box. One with no parent has -1."""
OFF, ON = 0.1, 0.35
"""IoUs up to which a box is on something else, and from which it is on the target."""
HIDDEN, IN_VIEW = 0.3, 0.8
"""The same, for the visible share of a target behind a staged occluder."""
OVERRULING = 16.0
"""A log likelihood ratio that no cues outweigh."""
LONGEST_DELAY = 10
"""Frames by which the teacher is late, at most."""
GULLIBLE = 0.4
"""The share of episodes in which the tracker also learns what it follows while the teacher is late.
Without them the fit trusts cues that a slow occluder makes its own."""
LOST_FRAMES = 40
"""After about so many frames of one loss, the further ones add less and less."""
USUAL_FRAMES = 300
"""A longer episode counts as the square root of its length."""
REAL_ABSENCE = 4.0
"""The weight of a frame on which the labels themselves have no target: they are few."""


class Record(NamedTuple):
    """One row for each hypothesis, frame by frame. `parents` count rows back from their own."""

    inputs: np.ndarray
    followed: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    parents: np.ndarray
    continuities: np.ndarray
    last_of_frame: np.ndarray

    @classmethod
    def joined(cls, records: Sequence["Record"]) -> "Record":
        return cls(*map(np.concatenate, zip(*records, strict=True)))


class Run(NamedTuple):
    """An episode's record, and for each frame the reported box, the true one and the score."""

    record: Record
    boxes: np.ndarray
    truth: np.ndarray
    scores: np.ndarray


def label(box: Box, step: Step) -> float:
    """How far a box counts as being on the target, from 0 to 1."""
    if step.box is None:
        return 0.0
    iou = box.clipped(*step.pixels.shape[1::-1]).overlap(step.box)
    on = min(max((iou - OFF) / (ON - OFF), 0.0), 1.0)
    return on * min(max((step.visible - HIDDEN) / (IN_VIEW - HIDDEN), 0.0), 1.0)


class Teacher:
    """Steers a tracker by the truth, but gives up and takes up the target a few frames late.

    The tracker thus meets each kind of mistake, and none spoils the rest of an episode. Left to
    itself it would learn a wrong object, whose cues then look perfect and teach nothing.
    """

    def __init__(self, tracker, random) -> None:
        self._tracker, self._random = tracker, random
        self._gullible = random.random() < GULLIBLE
        self._following, self._delay = True, self._new_delay()

    def context(self, step: Step) -> Context:
        """Set the tracker up for a frame, and return what to give it."""
        late = self._delay > 0
        self._tracker.reconfigure(
            lost_below=0.0 if late else 0.5, redetect_above=1.0 if late else 0.9
        )
        if late and not self._following:
            return NO_CONTEXT
        if late and self._gullible:
            last = self._tracker.presence.target.box
            return Context(
                evidence=lambda box: (
                    OVERRULING * (2 * max(label(box, step), box.distance(last) < 0.7) - 1)
                )
            )
        return Context(evidence=lambda box: OVERRULING * (2 * label(box, step) - 1))

    def observe(self, step: Step) -> None:
        presence = self._tracker.presence
        if (presence.target is not None) != self._following:
            self._following, self._delay = not self._following, self._new_delay()
        elif not self._following:
            self._delay -= any(label(each.box, step) > 0.5 for each in presence.hypotheses)
        elif label(presence.target.box, step) > 0.5:
            self._delay = self._new_delay()
        else:
            self._delay -= 1

    def _new_delay(self) -> int:
        return int(self._random.integers(1, LONGEST_DELAY + 1))


def run(tracker, steps: Iterable[Step], teacher: Teacher | None = None, staged=False) -> Run:
    """Track an episode with a tracker that has a `presence`. `staged` absences are not real."""
    steps, absent = iter(steps), (np.nan,) * 4
    first = next(steps)
    tracker.init(first.pixels, first.box)
    rows, frames, lost = [], [(first.box, first.box, 1.0)], 0
    before = {tracker.presence.hypotheses[0]: None}
    for step in steps:
        result = tracker.update(step.pixels, None, teacher.context(step) if teacher else NO_CONTEXT)
        frames.append((result.box or absent, step.box or absent, result.score))
        lost = 0 if tracker.presence.target else lost + 1
        weight = 1 / math.hypot(1, lost / LOST_FRAMES)
        # Whether a search should take up a half-hidden target is a matter of taste.
        weights = (
            weight * (not 0.15 < step.visible < IN_VIEW),
            weight * (1 if staged or step.box else REAL_ABSENCE),
        )
        hypotheses, now = tracker.presence.hypotheses, {}
        for each in hypotheses:
            row = now[each] = len(rows)
            parent = before.get(each.parent, row + 1)
            back = MARKED if parent is None else row - parent
            answer = label(each.box, step), weights[each.followed]
            rows.append(
                (each.inputs, each.followed, *answer, back, each.continuity, each is hypotheses[-1])
            )
        before = now
        if teacher:
            teacher.observe(step)
    kinds = np.float32, np.bool_, np.float64, np.float64, np.int64, np.float64, np.bool_
    record = Record(*map(np.array, zip(*rows, strict=True), kinds))
    record.weights[:] *= min(USUAL_FRAMES / len(frames), 1) ** 0.5
    return Run(record, *map(np.array, zip(*frames, strict=True)))
