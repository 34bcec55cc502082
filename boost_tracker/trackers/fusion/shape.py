"""The target's shape: a fast and a slow correlation filter."""

import copy

import numpy as np
from numpy.typing import NDArray

from boost_tracker.learning.correlation import CorrelationFilter
from boost_tracker.learning.fourier import Fourier
from boost_tracker.trackers.fusion.view import BAND, CELLS, FINE, GRID, View, places

Floats = NDArray[np.float32]

LABEL_SIGMA = 0.95
"""In cells."""
RIDGE, RIM_RIDGE = 0.3, 4.0
"""The penalty on a weight at the box's centre, and how many times more it is at an edge."""
FIRST_STEPS, STEPS = 30, 3
"""Conjugate gradients on the marked frame, and at each later solve."""
SOLVE_EVERY, EAGER_FRAMES = 2, 10
"""Frames between solves of the fast filter, after so many in which it is solved each time."""
SLOW_EVERY, SLOW_RATE = 6, 0.03
"""Frames between the slow filter's samples, and the share of it that each renews."""
ANCHOR = 0.1
"""The share of the slow memory that is always the marked frame."""
FAST_REJECTION, SLOW_REJECTION = 0.04, 0.02
"""The weight of one view of a look-alike, in each memory."""


class ShapeModel:
    """Two least-squares filters over the same cells, which forget at different rates."""

    def __init__(self, first: View, rate: float) -> None:
        width, height = first.target
        columns, rows = (places(count, count) for count in self.sides(first))
        rim = (2 * columns / width) ** 2 + (2 * rows[:, None] / height) ** 2
        ridge = np.repeat(RIDGE * (1 + RIM_RIDGE * rim[:, None] ** 2), first.cells.shape[1], axis=1)
        self._rate, self._frames = rate, 0
        self._first = first.spectrum, CELLS.gaussian(0.0, 0.0, LABEL_SIGMA)
        self._fast = CorrelationFilter(Fourier(rows, columns, GRID, BAND), ridge.astype(np.float32))
        self._fast.add(*self._first, 0.0, 1.0)
        self._fast.solve(FIRST_STEPS)
        self._slow = copy.deepcopy(self._fast)

    @staticmethod
    def sides(view: View) -> tuple[int, int]:
        """The columns and rows of cells that the filters cover: even, to share the view's grid."""
        return 2 * round(view.target[0] / 2), 2 * round(view.target[1] / 2)

    def respond(self, view: View) -> tuple[Floats, Floats]:
        """The fast and the slow filter's maps: 1 at a perfect match, 0 on background."""
        fast = FINE.backward(self._fast.respond(view.spectrum))
        slow = FINE.backward(self._slow.respond(view.spectrum))
        return fast[:, 0], slow[:, 0]

    def learn(self, view: View, x: float, y: float) -> None:
        """Each memory is a plain mean until it has seen as many frames as it holds."""
        self._frames += 1
        label = CELLS.gaussian(x, y, LABEL_SIGMA)
        rate = max(self._rate, 1 / (self._frames + 3))
        self._fast.add(view.spectrum, label, 1 - rate, rate)
        if self._frames % SLOW_EVERY == 0:
            rate = max(SLOW_RATE, 1 / (self._frames / SLOW_EVERY + 2))
            self._slow.add(view.spectrum, label, 1 - rate, rate * (1 - ANCHOR))
            self._slow.add(*self._first, 1.0, rate * ANCHOR)
            self._slow.solve(STEPS)
        if self._frames % SOLVE_EVERY == SOLVE_EVERY - 1 or self._frames < EAGER_FRAMES:
            self._fast.solve(STEPS)

    def reject(self, view: View, x: float, y: float) -> None:
        """Learn a view of something else. The target is at (x, y), perhaps far outside it."""
        label = CELLS.gaussian(x, y, LABEL_SIGMA) * np.float32(view.strength_at(x, y))
        self._fast.add(view.spectrum, label, 1.0, FAST_REJECTION)
        self._slow.add(view.spectrum, label, 1.0, SLOW_REJECTION)
