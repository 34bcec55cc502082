"""How well reported boxes match labels.

Boxes are (n, 4) arrays of x, y, w, h in pixels, a row for each labelled frame. A row of NaN means
"lost" in a result and "absent" in the labels. A figure that no frame defines is NaN.
"""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import iou

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Tally = Floats
"""(n, 2): what each labelled frame adds to a figure's numerator and to its denominator."""

IOU_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51)
HIT_IOU = 0.5
PRECISION_PIXELS = 20
PROMPT_FRAMES = 15
"""A prompt recovery starts within this many frames of the return."""
PROMPT_HITS = 5
"""A prompt recovery has this many hits in a row."""


class Verdict(IntEnum):
    """What became of a labelled frame, from the best to the worst for a robot."""

    ABSENT = 0
    """No target, and no box."""
    HIT = 1
    LOOSE = 2
    """A box that touches the target, with an IoU of at most HIT_IOU."""
    LOST = 3
    ELSEWHERE = 4
    """A box that does not touch the target."""
    PHANTOM = 5
    """A box, but no target."""


def mean(values: Iterable[float]) -> float:
    """The mean of the values that are not NaN; NaN if there are none."""
    array = np.fromiter(values, float)
    array = array[~np.isnan(array)]
    return float(array.mean()) if len(array) else np.nan


def has_box(boxes: Floats) -> Flags:
    return ~np.isnan(boxes[:, 0])


def ious(boxes: Floats, truth: Floats) -> Floats:
    """Intersection over union for each frame; 0 where either has no box."""
    return iou(boxes.T, truth.T)


def centre_errors(boxes: Floats, truth: Floats) -> Floats:
    """The distance between centres for each frame; NaN where either has no box."""
    offset = boxes[:, :2] - truth[:, :2] + (boxes[:, 2:] - truth[:, 2:]) / 2
    errors: Floats = np.hypot(offset[:, 0], offset[:, 1])
    return errors


def success_curve(boxes: Floats, truth: Floats) -> Floats:
    """The share of frames with a target whose IoU is above each of IOU_THRESHOLDS."""
    found = ious(boxes, truth)[has_box(truth)]
    return np.array([mean(found > threshold) for threshold in IOU_THRESHOLDS])


def precision_curve(boxes: Floats, truth: Floats) -> Floats:
    """The share of frames with a target whose centre is within each of ERROR_THRESHOLDS."""
    errors = centre_errors(boxes, truth)[has_box(truth)]
    return np.array([mean(errors <= threshold) for threshold in ERROR_THRESHOLDS])


def verdicts(boxes: Floats, truth: Floats) -> NDArray[np.int_]:
    """Each frame's Verdict."""
    shared, present, reported = ious(boxes, truth), has_box(truth), has_box(boxes)
    cases = {
        Verdict.HIT: shared > HIT_IOU,
        Verdict.LOOSE: shared > 0,
        Verdict.ELSEWHERE: present & reported,
        Verdict.LOST: present,
        Verdict.PHANTOM: reported,
    }
    return np.select(list(cases.values()), list(cases), Verdict.ABSENT)


def tallies(boxes: Floats, truth: Floats, exact: Flags | None = None) -> dict[str, Tally]:
    """The figures that are shares of frames, as docs/evaluation.md defines them.

    Labels that are not `exact` show only about where the target is, so they count for no IoU.
    """
    shared, present, reported = ious(boxes, truth), has_box(truth), has_box(boxes)
    every = np.ones(len(truth), bool)
    exact = every if exact is None else exact
    measured = exact & present
    pairs = {
        "auc": ((shared[:, None] > IOU_THRESHOLDS).mean(axis=1) * measured, measured),
        "sr50": (shared > HIT_IOU, present),
        "precision": ((centre_errors(boxes, truth) <= PRECISION_PIXELS) & measured, measured),
        # The harmonic mean of total / reported and total / present (Lukezic et al., 2018).
        "f": (2 * shared * exact, (1.0 * reported + present) * exact),
        "phantom": (reported & ~present, ~present),
        "wrong": (reported & (shared == 0), every),
    }
    return {key: np.column_stack(pair).astype(float) for key, pair in pairs.items()}


def share(tally: Tally) -> float:
    part, whole = tally.sum(axis=0)
    return float(part / whole) if whole else np.nan


def accuracy(boxes: Floats, truth: Floats, exact: Flags | None = None) -> dict[str, float]:
    """The figures of `tallies`, and the count of hits."""
    counted = tallies(boxes, truth, exact)
    hits = int(counted["sr50"][:, 0].sum())
    return {key: share(tally) for key, tally in counted.items()} | {"hits": hits}


def recovery(
    boxes: Floats, truth: Floats, frames: NDArray[np.int_], seconds: Floats
) -> dict[str, float]:
    """The share of the target's returns that get a hit before it leaves again, and how soon.

    A return is timed only if every frame from the absence to the hit is labelled.
    """
    hit, present = ious(boxes, truth) > HIT_IOU, has_box(truth)
    found, delays = [], []
    for stay in np.split(np.arange(len(truth)), np.flatnonzero(np.diff(present)) + 1)[1:]:
        if present[back := stay[0]]:
            found.append(bool(hit[stay].any()))
            first = stay[hit[stay].argmax()]
            if found[-1] and (np.diff(frames[back - 1 : first + 1]) == 1).all():
                delays.append(seconds[first] - seconds[back])
    return {"recovered": mean(found), "recovery_s": mean(delays)}


def prompt_recovery(boxes: Floats, truth: Floats, since: NDArray[np.int_]) -> float:
    """1 or 0: whether a return was followed promptly. `since` counts each frame from it."""
    hit = ious(boxes, truth) > HIT_IOU
    starts = np.flatnonzero((since >= 0) & (since < PROMPT_FRAMES))
    streaks = [hit[start : start + PROMPT_HITS].all() for start in starts]
    return float(any(streaks)) if streaks else np.nan


def speed(milliseconds: Floats) -> dict[str, float]:
    """The mean, the 99th percentile and the longest of these update times."""
    if not len(milliseconds):
        return dict.fromkeys(("ms", "p99", "max_ms"), np.nan)
    return {
        "ms": float(milliseconds.mean()),
        "p99": float(np.percentile(milliseconds, 99)),
        "max_ms": float(milliseconds.max()),
    }
