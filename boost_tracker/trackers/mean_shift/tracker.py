"""Kernel-based tracking: climb the likeness of a colour histogram by mean shift."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.histograms import bhattacharyya, colour_bins, kernel_histogram
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.loss import LossJudge
from boost_tracker.trackers.mean_shift.options import MeanShiftOptions

SIDE, WINDOW = 24, 64
"""The sides of the box and of its search window, in the pixels of the crop."""
MIDDLE = WINDOW / 2
SCALES = (1.0, 0.9, 1.1)
MAX_STEPS = 20


@kernel(
    types.UniTuple(types.float64, 3)(
        reads(types.uint16, 2), reads(types.float32, 1), *[types.float64] * 3
    )
)
def climb(
    bins: NDArray[np.uint16], model: NDArray[np.float32], cx: float, cy: float, side: float
) -> tuple[float, float, float]:
    """The centre at which a square's histogram is most like the model, and ρ there."""
    seen = np.empty(len(model), np.float32)
    radius = side / 2
    for _ in range(MAX_STEPS):
        kernel_histogram(bins, cx - radius, cy - radius, side, side, seen)
        total = across = down = 0.0
        for row in range(max(int(cy - radius), 0), min(int(cy + radius) + 1, bins.shape[0])):
            for column in range(max(int(cx - radius), 0), min(int(cx + radius) + 1, bins.shape[1])):
                dx, dy, colour = column + 0.5 - cx, row + 0.5 - cy, bins[row, column]
                if dx * dx + dy * dy < radius * radius and seen[colour] > 0:
                    weight = math.sqrt(model[colour] / seen[colour])
                    total, across, down = total + weight, across + weight * dx, down + weight * dy
        if total == 0:
            break
        cx, cy = cx + across / total, cy + down / total
        if math.hypot(across, down) < 0.1 * total:
            break
    kernel_histogram(bins, cx - radius, cy - radius, side, side, seen)
    return cx, cy, bhattacharyya(model, seen)


class MeanShiftTracker(Tracker[MeanShiftOptions]):
    """Comaniciu, Ramesh and Meer's tracker, with a report of loss."""

    def _start(self, frame: Frame, box: Box) -> None:
        options = self.options
        self._box = box
        self._look(frame)
        self._model = self._histogram(MIDDLE, MIDDLE, SIDE)
        self._loss = LossJudge(
            options.lost_below, options.found_above, options.learn_above, usual=1.0
        )

    def _step(self, frame: Frame) -> Result:
        self._look(frame)
        tries = [(*climb(self._bins, self._model, MIDDLE, MIDDLE, SIDE * s), s) for s in SCALES]
        cx, cy, likeness, scale = max(tries, key=lambda found: found[2])
        if not self._loss.judge(likeness):
            return Result(None, likeness)
        scale = 1 + self.options.scale_rate * (scale - 1)
        window, box = self._window, self._box
        x, y = window.x + cx * window.w / WINDOW, window.y + cy * window.h / WINDOW
        self._box = Box.around(x, y, box.w * scale, box.h * scale)
        if self._loss.sure:
            seen = self._histogram(cx, cy, SIDE * scale)
            self._model += np.float32(self.options.learning_rate) * (seen - self._model)
        return Result(self._box, likeness)

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return np.sqrt(self._model / self._model.max())[self._bins], self._window

    def _look(self, frame: Frame) -> None:
        self._window = self._box.grown(WINDOW / SIDE)
        self._bins = colour_bins(frame.crop(self._window, WINDOW, WINDOW), self.options.levels)

    def _histogram(self, cx: float, cy: float, side: float) -> NDArray[np.float32]:
        histogram = np.empty(self.options.levels**3, np.float32)
        kernel_histogram(self._bins, *Box.around(cx, cy, side, side), histogram)
        return histogram
