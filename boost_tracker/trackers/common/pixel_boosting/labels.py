"""Turning a box into training examples: the inner rectangle against the outer (Parag, §5)."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel

Floats = NDArray[np.float32]

BEYOND_FRAME = 0.05
"""The weight of the repeated border: next to nothing, unless there is no other background."""
TAPER = 0.58
"""How much less the middle of a box's edge counts than its centre; edges are often background."""
TARGET_SHARE = 0.44
"""The target's part of the weight. Under a half, so that a colour common to both is background."""
OUTLIER = 3.0
"""Avidan's limit on a boosting weight, in mean weights."""


@kernel(types.UniTuple(types.float32[::1], 2)(types.int64, *[types.float64] * 8, types.boolean))
def label_pixels(
    side: int,
    x: float,
    y: float,
    w: float,
    h: float,
    left: float,
    top: float,
    width: float,
    height: float,
    balance: bool,
) -> tuple[Floats, Floats]:
    """Labels of ±1 and weights near 1, for a square crop with a box and a frame in it."""
    labels, weights = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    target = background = 1e-9
    for row in range(side):
        down = (2 * (row + 0.5 - y) / h - 1) ** 2
        for column in range(side):
            across = (2 * (column + 0.5 - x) / w - 1) ** 2
            seen = 0 < column + 0.5 - left < width and 0 < row + 0.5 - top < height
            weight, inside = 1.0 if seen else BEYOND_FRAME, max(across, down) < 1
            if inside:
                weight *= max(1 - TAPER * (across + down), 0.0) if balance else 1.0
                target += weight
            else:
                background += weight
            labels[row * side + column], weights[row * side + column] = 1 if inside else -1, weight
    share = TARGET_SHARE if balance else target / (target + background)
    inner, outer = share * side * side / target, (1 - share) * side * side / background
    # A box that fills the frame leaves a sliver of background, which must not speak for all of it.
    outer = min(outer, 2.0) if balance else outer
    for i in range(len(weights)):
        weights[i] *= inner if labels[i] > 0 else outer
    return labels, weights


def without_outliers(labels: Floats, votes: Floats) -> Floats:
    """Relabel as background the pixels of the box that the vote Σ c·f(x) finds too hard."""
    weights = np.exp(-labels * votes.astype(np.float64))
    return np.where(weights > OUTLIER * weights.mean(), np.float32(-1), labels)
