"""Kernel-based tracking: climb the likeness of a colour histogram by mean shift."""

import math
from pathlib import Path

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.histograms import bhattacharyya, kernel_histogram
from boost_tracker.features.quantisation import colour_bins
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.common.candidates import Candidate
from boost_tracker.trackers.common.local_search import LocalTracker
from boost_tracker.trackers.common.search_window import SearchWindow
from boost_tracker.trackers.mean_shift.options import MeanShiftOptions

Floats = NDArray[np.float32]

SIDE, MARGIN = 56, 1.5
"""Of the search window: its pixels a side, and its reach in sides of the box."""
SCALES = (1.0, 0.9, 1.1)
MAX_STEPS = 20
SURROUND = 1.7
"""The background reaches this many sides of the box."""
DISCOUNT = 5
"""A colour counts by this power of the share of it that is on the target."""
ANCHOR = 0.2
"""The share of the model that stays as it was on the marked frame."""
PULL = 0.1
"""As a share of `scale_rate`: how fast the size returns to the first."""


@kernel(
    types.UniTuple(types.float64, 2)(
        reads(types.uint16, 2), reads(types.float32, 1), *[types.float64] * 4
    )
)
def climb(
    bins: NDArray[np.uint16], model: Floats, x: float, y: float, w: float, h: float
) -> tuple[float, float]:
    """Move a box to the centroid of its pixels, each weighted √(q/p), until it rests."""
    seen = np.empty(len(model), np.float32)
    for _ in range(MAX_STEPS):
        kernel_histogram(bins, x, y, w, h, seen)
        total = across = down = 0.0
        for row in range(max(int(y), 0), min(int(y + h) + 1, bins.shape[0])):
            for column in range(max(int(x), 0), min(int(x + w) + 1, bins.shape[1])):
                dx, dy, colour = column + 0.5 - x - w / 2, row + 0.5 - y - h / 2, bins[row, column]
                if (dx / w) ** 2 + (dy / h) ** 2 < 0.25 and seen[colour] > 0:
                    weight = math.sqrt(model[colour] / seen[colour])
                    total, across, down = total + weight, across + weight * dx, down + weight * dy
        if total == 0:
            break
        x, y = x + across / total, y + down / total
        if math.hypot(across, down) < 0.1 * total:
            break
    return x, y


@kernel(types.void(reads(types.uint16, 2), *[types.float64] * 5, types.float32[::1]))
def ring_histogram(
    bins: NDArray[np.uint16], cx: float, cy: float, w: float, h: float, reach: float, out: Floats
) -> None:
    """Fill `out` with the histogram of the pixels between a box and one `reach` times its size.

    The last bin is left out. A box in a corner of the frame still has 40% of its ring; a smaller
    part is too little to judge by, and gives a histogram that sums to less than 1.
    """
    out[:] = 0
    count, across, down = 0, reach * w / 2, reach * h / 2
    for row in range(max(round(cy - down), 0), min(round(cy + down), bins.shape[0])):
        for column in range(max(round(cx - across), 0), min(round(cx + across), bins.shape[1])):
            if abs(row + 0.5 - cy) > h / 2 or abs(column + 0.5 - cx) > w / 2:
                out[bins[row, column]] += 1
                count += 1
    share = np.float32(1 / max(count - out[-1], 0.4 * count, 1.0))
    out[-1] = 0
    for i in range(len(out)):
        out[i] *= share


class MeanShiftTracker(LocalTracker[MeanShiftOptions]):
    """Comaniciu, Ramesh and Meer's tracker."""

    COEFFICIENTS = Path(__file__).with_name("presence.json")

    def _mark(self, frame: Frame, box: Box) -> Candidate:
        self._crop(frame, box)
        self._first = self._appearance(self._window.box)
        self._model = self._first.copy()
        return self._candidate(self._window.box)._replace(box=box)

    def _look(self, frame: Frame, start: Box) -> Candidate:
        self._crop(frame, start)
        box = self._window.box
        self._found = Box(*climb(self._bins, self._model, *box), box.w, box.h)
        return self._candidate(self._found)

    def _accept(self, frame: Frame, learn: bool) -> Box:
        options, found = self.options, self._found
        if learn and options.scale_rate:
            found = self._resized(found)
        if learn and options.learning_rate:
            seen = (1 - ANCHOR) * self._appearance(found) + ANCHOR * self._first
            self._model += options.learning_rate * (seen - self._model)
        return self._window.placed(found)

    def _confidence(self) -> tuple[Floats, Box]:
        return np.sqrt(self._model / self._model.max())[self._bins], self._window.region

    def _candidate(self, box: Box) -> Candidate:
        inside = self._inside(box)
        cues = {
            "similarity": bhattacharyya(self._model, inside),
            "marked similarity": bhattacharyya(self._first, inside),
        }
        return Candidate(self._window.placed(box), self._fit(box), cues)

    def _crop(self, frame: Frame, box: Box) -> None:
        self._window = SearchWindow(frame, box, MARGIN, SIDE)
        bins = colour_bins(self._window.pixels, self.options.levels)
        # What is beyond the frame has the last bin, which no model has.
        x, y, w, h = self._window.visible.clipped(SIDE, SIDE)
        seen = np.s_[round(y) : round(y + h), round(x) : round(x + w)]
        self._bins = np.full_like(bins, self.options.levels**3)
        self._bins[seen] = bins[seen]

    def _resized(self, box: Box) -> Box:
        fits = {scale: self._fit(box.grown(scale)) for scale in SCALES}
        change = max(fits, key=fits.__getitem__) - 1 + PULL * math.log(self._marked.w / self._box.w)
        return box.grown(math.exp(self.options.scale_rate * change))

    def _fit(self, box: Box) -> float:
        """ρ of the box less ρ of its ring, without which a box shrinks into a plain target."""
        fit = bhattacharyya(self._model, self._inside(box))
        if self.options.use_background:
            fit -= bhattacharyya(self._model, self._ring(box))
        return fit

    def _appearance(self, box: Box) -> Floats:
        histogram = self._inside(box)
        histogram[-1] = 0
        if self.options.use_background:
            present = np.flatnonzero(histogram > 0)
            own = histogram[present]
            own *= (own / (own + self._ring(box)[present])) ** DISCOUNT
            histogram[present] = own / own.sum()
        return histogram

    def _inside(self, box: Box) -> Floats:
        histogram = np.empty(self.options.levels**3 + 1, np.float32)
        kernel_histogram(self._bins, *box, histogram)
        return histogram

    def _ring(self, box: Box) -> Floats:
        histogram = np.empty(self.options.levels**3 + 1, np.float32)
        ring_histogram(self._bins, *box.centre, box.w, box.h, SURROUND, histogram)
        return histogram
