"""How well reported boxes match labels.

Boxes are (n, 4) arrays of x, y, w, h in pixels, a row for each labelled frame. A row of NaN means
"lost" in a result and "absent" in the labels. A figure that no frame defines is NaN.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

IOU_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51)
HIT_IOU = 0.5
PRECISION_PIXELS = 20


def mean(values: Iterable[float]) -> float:
    """The mean of the values that are not NaN; NaN if there are none."""
    array = np.fromiter(values, float)
    array = array[~np.isnan(array)]
    return float(array.mean()) if len(array) else np.nan


def has_box(boxes: Floats) -> NDArray[np.bool_]:
    return ~np.isnan(boxes[:, 0])


def ious(boxes: Floats, truth: Floats) -> Floats:
    """Intersection over union for each frame; 0 where either has no box."""
    low = np.maximum(boxes[:, :2], truth[:, :2])
    high = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
    shared = np.clip(high - low, 0, None).prod(axis=1)
    union = boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared
    ratio: Floats = np.divide(shared, union, out=np.zeros(len(shared)), where=shared > 0)
    return np.minimum(ratio, 1.0)


def centre_errors(boxes: Floats, truth: Floats) -> Floats:
    """The distance between centres for each frame; NaN where either has no box."""
    offset = boxes[:, :2] - truth[:, :2] + (boxes[:, 2:] - truth[:, 2:]) / 2
    errors: Floats = np.hypot(offset[:, 0], offset[:, 1])
    return errors


def success_curve(boxes: Floats, truth: Floats) -> Floats:
    """The share of frames with a target whose overlap is above each of IOU_THRESHOLDS."""
    found = ious(boxes, truth)[has_box(truth)]
    return np.array([mean(found > threshold) for threshold in IOU_THRESHOLDS])


def precision_curve(boxes: Floats, truth: Floats) -> Floats:
    """The share of frames with a target whose centre is within each of ERROR_THRESHOLDS."""
    errors = centre_errors(boxes, truth)[has_box(truth)]
    return np.array([mean(errors <= threshold) for threshold in ERROR_THRESHOLDS])


def recovery_times(boxes: Floats, truth: Floats, seconds: Floats) -> list[float]:
    """For each return of the target, the time to the first hit; NaN if it leaves before one."""
    hit = ious(boxes, truth) > HIT_IOU
    present = has_box(truth)
    times = []
    for stay in np.split(np.arange(len(truth)), np.flatnonzero(np.diff(present)) + 1)[1:]:
        if present[stay[0]]:
            hits = stay[hit[stay]]
            times.append(float(seconds[hits[0]] - seconds[stay[0]]) if len(hits) else np.nan)
    return times


def accuracy(boxes: Floats, truth: Floats) -> dict[str, float]:
    """auc, sr50, hits, precision, f, phantom and wrong, as docs/evaluation.md defines them."""
    overlap, present, reported = ious(boxes, truth), has_box(truth), has_box(boxes)
    # The harmonic mean of total / reported and total / present (Lukezic et al., 2018).
    counted = int(reported.sum() + present.sum())
    return {
        "auc": mean(success_curve(boxes, truth)),
        "sr50": mean(overlap[present] > HIT_IOU),
        "hits": int((overlap > HIT_IOU).sum()),
        "precision": float(precision_curve(boxes, truth)[PRECISION_PIXELS]),
        "f": 2 * float(overlap.sum()) / counted if counted else np.nan,
        "phantom": mean(reported[~present]),
        "wrong": mean(reported & (overlap == 0)),
    }


def speed(milliseconds: Floats) -> dict[str, float]:
    """The mean, the 99th percentile and the longest of these update times."""
    if not len(milliseconds):
        return dict.fromkeys(("ms", "p99", "max_ms"), np.nan)
    return {
        "ms": float(milliseconds.mean()),
        "p99": float(np.percentile(milliseconds, 99)),
        "max_ms": float(milliseconds.max()),
    }


# The old names, until their last importer has moved.
overlaps, HIT_OVERLAP = ious, HIT_IOU
