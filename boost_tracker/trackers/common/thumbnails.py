"""Cues from small pictures of the target, which show an occluder of the target's own colours."""

import math

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

Floats = NDArray[np.float32]

SIDE, BOX_SIDE = 12, 10
"""Pixels along a view, and along the box in its middle."""
REACH = 2
"""Pixels each way by which a view may shift to match, since these trackers' boxes jitter."""
NOISE = 3.0
"""Grey levels. Contrast below this does not correlate."""
RECENT_SECONDS, USUAL_SECONDS = 0.1, 0.7
"""The time constants of the two running means."""
KEPT_VIEWS, KEEP_SECONDS = 24, 0.4
"""The gallery's size, and the time from one view of it to the next."""
_RECENT, _USUAL, _MARKED = range(3)
"""The first rows of the views. The gallery follows."""

_CROP = SIDE + 2 * REACH
_SHIFTS = np.lib.stride_tricks.sliding_window_view(
    np.arange(3 * _CROP**2).reshape(_CROP, _CROP, 3), (SIDE, SIDE, 1)
).reshape(-1, 3, SIDE**2)
"""For each shift, the places in the flattened crop of a view's channels and pixels."""
_SIDES = np.indices((3, SIDE, SIDE))[1:].reshape(2, -1) < SIDE // 2
_HALVES = np.vstack([_SIDES, ~_SIDES]).T.astype(np.float32) * np.float32(2 / _SIDES.shape[1])
"""Averages the upper, left, lower and right half of a view."""


class Thumbnails:
    """The target's recent, usual, marked and past views."""

    CUES = (
        "recent correlation",
        "usual correlation",
        "marked correlation",
        "gallery correlation",
        "recent colours",
        "usual colours",
        "gallery colours",
        "worst half",
    )

    def __init__(self, frame: Frame, box: Box) -> None:
        patterns, pixels = _views(frame, box)
        middle, count = len(patterns) // 2, _MARKED + 1 + KEPT_VIEWS
        self._patterns = np.tile(patterns[middle], (count, 1))
        self._colours = np.tile(np.sqrt(pixels[middle].ravel() / 255), (count, 1))
        self._seconds, self._kept = 0.0, 0

    def cues(self, frame: Frame, box: Box) -> list[float]:
        """CUES for a box, which `learn` may then take in."""
        patterns, pixels = _views(frame, box)
        shifted = patterns @ self._patterns.T
        best = (shifted[:, _RECENT] + shifted[:, _USUAL]).argmax()
        self._seen = patterns[best], np.sqrt(pixels[best].ravel() / 255)
        correlations = shifted.max(axis=0).tolist()
        halves = abs(self._colours - self._seen[1]) @ _HALVES
        errors = (halves.sum(axis=1) / 4).tolist()
        # Logarithms, so that a change counts by its share of what is usual for the target.
        return [
            *(-math.log(1.03 - c) for c in (*correlations[:3], max(correlations[_MARKED:]))),
            *(
                -math.log(0.01 + e)
                for e in (*errors[:2], min(errors[_MARKED:]), max(halves[_USUAL]))
            ),
        ]

    def learn(self, seconds: float) -> None:
        """Take the last box as the target, this long after the frame before."""
        self._seconds += seconds
        for views, seen in zip((self._patterns, self._colours), self._seen, strict=True):
            for row, constant in (_RECENT, RECENT_SECONDS), (_USUAL, USUAL_SECONDS):
                views[row] -= math.expm1(-seconds / constant) * (seen - views[row])
            if self._seconds >= KEEP_SECONDS:
                views[_MARKED + 1 + self._kept % KEPT_VIEWS] = seen
        if self._seconds >= KEEP_SECONDS:
            self._seconds, self._kept = 0.0, self._kept + 1


def _views(frame: Frame, box: Box) -> tuple[Floats, Floats]:
    """For each shift, the pattern, of zero mean and unit length, and the pixels themselves."""
    crop = frame.crop(box.grown(_CROP / BOX_SIDE), _CROP, _CROP)
    pixels = crop.astype(np.float32).take(_SHIFTS)
    patterns = (pixels - pixels.sum(axis=2, keepdims=True) / SIDE**2).reshape(len(pixels), -1)
    energies = np.einsum("ij,ij->i", patterns, patterns) + patterns.shape[1] * NOISE**2
    return patterns / np.sqrt(energies)[:, None], pixels
