"""Descriptors of the target and of other things, and a boosted learner that tells them apart."""

from collections import deque

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting
from boost_tracker.trackers.fusion.experts.base import Lesson

Floats = NDArray[np.float32]

LAST, MEAN, FIRST, LATER = range(4)
"""Rows of a gallery: two running means, the marked view, and from there on the later views."""
VIEWS, NEGATIVES = 16, 16
"""The most later views that are kept of the target, and views of other things."""
LAST_RATE, MEAN_RATE = 0.5, 0.03
"""The share of each running mean that a frame renews."""
VIEW_SECONDS, WAITING_VIEWS = 0.33, 3
"""A view is taken this often, and enters the gallery only after so many later ones. An occluder
that creeps over the target is thus compared with the target, and not with itself."""
LEARNERS, BATCHES, RIDGE = 2, 8, 1.0
"""Of the boosted learner: weak learners, batches that each remembers, and its regularisation."""


@kernel(
    types.float32[:, ::1](reads(types.float32, 2), reads(types.float32, 1), reads(types.int64, 1))
)
def block_distances(views: Floats, descriptor: Floats, blocks: NDArray[np.int64]) -> Floats:
    """[view, block]: squared distances to a descriptor."""
    out = np.empty((len(views), len(blocks) - 1), np.float32)
    for view in range(len(views)):
        for block in range(len(blocks) - 1):
            start, end = blocks[block], blocks[block + 1]
            a, b, total = views[view, start:end], descriptor[start:end], np.float32(0)
            for i in range(len(a)):
                total += (a[i] - b[i]) * (a[i] - b[i])
            out[view, block] = total
    return out


class Gallery:
    """Bounded sets of descriptors in one array, and the first paper's learner over them.

    Attributes:
        rows: The running means, the target's views, and then the negatives.
        own: How many of the rows are the target's.
    """

    def __init__(self, first: Floats, negatives: list[Floats], features: int) -> None:
        """The learner takes the last `features` values of a descriptor."""
        self.rows, self.own = np.stack([first] * LATER + negatives), LATER
        self._waiting: deque[Floats] = deque()
        self._due, self._sample = 0.0, np.ones((features + 1, 1), np.float32)
        self._learner = AdaptiveBoosting(LEARNERS, features + 1, memory=BATCHES, graded=True)
        self._learner.ridge *= RIDGE
        self._train()

    def margin(self, descriptor: Floats) -> float:
        """The boosted learner's vote, from −1 for something else to 1 for the target."""
        self._sample[:-1, 0] = descriptor[1 - len(self._sample) :]
        return float(self._learner.margins(self._sample)[0])

    def learn(self, descriptor: Floats, lesson: Lesson) -> None:
        for row, rate in (
            (LAST, LAST_RATE * min(lesson.frames, 1)),
            (MEAN, MEAN_RATE * lesson.frames),
        ):
            self.rows[row] += np.float32(rate) * (descriptor - self.rows[row])
        if not lesson.settled:
            self._waiting.clear()
        elif lesson.now >= self._due:
            self._due = lesson.now + VIEW_SECONDS
            self._waiting.append(descriptor)
            if len(self._waiting) > WAITING_VIEWS:
                self.admit(self._waiting.popleft())

    def admit(self, descriptor: Floats) -> None:
        """Add a view. In a full gallery it takes the place of the view most like it."""
        if self.own < LATER + VIEWS:
            self.rows = np.insert(self.rows, self.own, descriptor, axis=0)
            self.own += 1
        else:
            views = self.rows[LATER : self.own]
            whole = np.array([0, len(descriptor)])
            views[block_distances(views, descriptor, whole).argmin()] = descriptor
        self._train()

    def reject(self, descriptor: Floats) -> None:
        """Add a negative. With enough of them, the oldest makes way."""
        if len(self.rows) < self.own + NEGATIVES:
            self.rows = np.vstack([self.rows, descriptor])
        else:
            self.rows[self.own : -1] = self.rows[self.own + 1 :]
            self.rows[-1] = descriptor

    def _train(self) -> None:
        """One batch: the views against the negatives, with each class weighing the same."""
        rows = self.rows[MEAN:, 1 - len(self._sample) :]
        samples = np.ones((len(self._sample), len(rows)), np.float32)
        samples[:-1] = rows.T
        labels = np.ones(len(rows), np.float32)
        labels[self.own - MEAN :] = -1
        weights = np.float32(1) / (np.float32(1) + labels * labels.mean())
        self._learner.learn(samples, labels, weights)
