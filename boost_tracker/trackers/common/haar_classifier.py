"""The boosted Haar classifier that `cascade` and `haar_boosting` share."""

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.haar import COLOUR, EDGES, GREY, haar_values, random_features
from boost_tracker.features.peaks import vertex
from boost_tracker.features.windows import CELLS, SPAN, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning.selectors import Selectors
from boost_tracker.trackers.common.haar_options import HaarOptions

_FIRST_ROUNDS = 8
_SPARE_FEATURES = 2048
_EXAMPLES = 64
"""The size of a batch. It is a multiple of the SIMD width, so that loops vectorise fully."""
_RANDOM_NEGATIVES = 8
_NEAREST_NEGATIVE = 6
"""A negative example is at least this many cells from the target."""
_REMEMBER_CHANCE = 0.03
"""That a frame's view replaces one of the past views."""
_ENDS_WEIGHT = 3.0
"""The weight of the marked view and of the newest, where each other past view has 1."""
_JITTER = 0.05
"""Until past views exist, the first stands in for them, moved and stretched by up to this share."""
_REPLACED = 2
"""Features that each batch replaces."""
_PLANES = GREY * 2 + COLOUR + EDGES * 2
_EVEN = 0.5
"""The score of a margin of zero."""
_ORIGIN = np.zeros(1, np.int64)


class HaarClassifier:
    """Tells the target's window from others, and goes on learning both."""

    def __init__(
        self,
        frame: Frame,
        box: Box,
        options: HaarOptions,
        gentle: bool,
        random: np.random.Generator,
    ) -> None:
        self._random = random
        rich, count = options.features == "all", options.selectors * options.pool
        drawn = random_features(
            random, count + _SPARE_FEATURES, SPAN, _PLANES if rich else GREY, rich
        )
        self._features, self._spares = drawn[:count], drawn[count:]
        self._selectors = Selectors(
            options.selectors, options.pool, gentle, options.learning_rate, options.shrinkage
        )
        self._voters = self._features[self._selectors.chosen]
        target, around = Scan.of(frame, box), Scan(frame, Windows.around(box, CELLS))
        # The integral images of past views and of the newest, one under another.
        self._views = np.tile(target.sums, (1, options.memory + 1, 1))
        self._view_rows = np.arange(options.memory + 1) * (SPAN + 1)
        for view in range(1, options.memory):
            dx, dy, dw, dh = random.uniform(-_JITTER, _JITTER, 4).tolist()
            moved = box._replace(x=box.x + dx * box.w, y=box.y + dy * box.h)
            self._remember(Scan.of(frame, moved.grown(1 + dw, 1 + dh)), view)
        self._importance = np.full(_EXAMPLES, -1, np.float32)
        self._importance[: options.memory] = 1
        self._importance[[0, options.memory]] = _ENDS_WEIGHT
        for _ in range(_FIRST_ROUNDS):
            self.learn(target, around, self.scores(around, around.windows.every()), options)

    def scores(self, scan: Scan, alive: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Each live window's margin plus a half, and -inf for the others."""
        scores = np.full(alive.size, -np.inf, np.float32)
        (windows,) = alive.ravel().nonzero()
        if len(windows):
            scores[windows] = self._margins(scan, windows) + _EVEN
        return scores.reshape(alive.shape)

    def score(self, target: Scan) -> float:
        """The score of a scan of one window."""
        return float(self._margins(target, _ORIGIN)[0]) + _EVEN

    def pinpoint(self, scan: Scan, row: int, column: int) -> Box:
        """The box near a window, to a fraction of a cell, where the margin is highest."""
        rows, columns = scan.windows.shape
        if not (0 < row < rows - 1 and 0 < column < columns - 1):
            return scan.windows.box(row, column)
        cross = row * columns + column + np.array([0, -columns, columns, -1, 1])
        at, up, down, left, right = self._margins(scan, cross).tolist()
        return scan.windows.box(row + vertex(up, at, down), column + vertex(left, at, right))

    def learn(
        self, target: Scan, around: Scan, scores: NDArray[np.float32], options: HaarOptions
    ) -> None:
        """Learn a scan of the target's window against the best scored windows of `around`."""
        self._selectors.rate, self._selectors.shrinkage = options.learning_rate, options.shrinkage
        self._remember(target, len(self._view_rows) - 1)
        if len(self._view_rows) > 2 and self._random.random() < _REMEMBER_CHANCE:
            self._remember(target, int(self._random.integers(1, len(self._view_rows) - 1)))
        negatives = self._negatives(target.windows.first, around.windows, scores)
        if not len(negatives):
            return
        values = (
            haar_values(self._views, self._features, self._view_rows, 1),
            haar_values(around.sums, self._features, negatives, around.windows.columns),
        )
        self._selectors.learn(np.concatenate(values, axis=1), self._importance)
        self._voters = self._features[self._selectors.chosen]
        for _ in range(_REPLACED):
            self._features[self._selectors.retire()] = self._spares[
                self._random.integers(_SPARE_FEATURES)
            ]

    def _margins(self, scan: Scan, windows: NDArray[np.int64]) -> NDArray[np.float32]:
        values = haar_values(scan.sums, self._voters, windows, scan.windows.columns)
        return self._selectors.margins(values)

    def _remember(self, target: Scan, view: int) -> None:
        self._views[:, self._view_rows[view] :][:, : SPAN + 1] = target.sums

    def _negatives(
        self, box: Box, windows: Windows, scores: NDArray[np.float32]
    ) -> NDArray[np.int64]:
        """Hard-negative mining: the best scored windows off the target, and a few at random."""
        # Every second window, since neighbours are nearly the same example.
        (far,) = (windows.distances(box).ravel()[::2] >= _NEAREST_NEGATIVE).nonzero()
        far *= 2
        if not len(far):
            return far
        wanted = _EXAMPLES - len(self._view_rows)
        negatives = far[self._random.integers(len(far), size=wanted)]
        scored = far[scores.ravel()[far] > -np.inf]
        hardest = scored[np.argsort(-scores.ravel()[scored])[: wanted - _RANDOM_NEGATIVES]]
        negatives[: len(hardest)] = hardest
        return negatives


def runner_up(windows: Windows, scores: NDArray[np.float32], best: Box) -> float:
    """The highest score of a window that is off the best box, or 0."""
    return float(scores.max(where=windows.distances(best) >= _NEAREST_NEGATIVE, initial=0))
