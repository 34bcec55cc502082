"""The first paper's boosted classifier of pixels.

It knows nothing of layout, so it tells a target that turns or bends from one that is hidden.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from boost_tracker.features.pixels import colour_features, edge_features
from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting
from boost_tracker.trackers.common.pixel_boosting.labels import label_pixels
from boost_tracker.trackers.fusion.experts.base import Expert, Lesson, Vote
from boost_tracker.trackers.fusion.experts.colour import box_levels
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import MAP, Candidate, SearchPatch

FEATURES = 15
"""Nine of colour, four of edges, the colour likelihood, and 1."""
STRIDE = 7
"""A batch is every seventh pixel. That does not divide MAP, so they lie on a slanted lattice."""
EVERY = 4
"""Frames between batches."""
RIDGE = 0.005 * MAP**2 / STRIDE


class PixelClassifier(Expert):
    """It takes the colour likelihood as a feature, so it comes after `ColourCounts`."""

    CUES = COLOUR_CUES = "pixels inside", "pixels contrast"

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        super().__init__(marked, options)
        self._classifier = AdaptiveBoosting(
            3, FEATURES, memory=15, sigma=2.0, keep_first=True, graded=True
        )
        self._classifier.ridge *= RIDGE
        self._frames, self._batches = 0.0, 0
        self._describe(marked.patch)
        self._train(marked, slice(None), 1 / STRIDE)

    def votes(self, patch: SearchPatch) -> Iterable[Vote]:
        self._describe(patch)
        margins = self._classifier.margins(patch.maps["pixel features"])
        patch.maps["pixels"] = margins.reshape(MAP, MAP)
        return ()  # Its map serves the cues and `Outline`. As a vote it adds nothing to colour's.

    def cues(self, candidate: Candidate) -> Sequence[float]:
        patch, (row, column) = candidate.patch, candidate.at
        levels = box_levels(patch.maps["pixels"], 2 * patch.target[0], 2 * patch.target[1])
        inside, around = (float(each[row, column]) for each in levels)
        return inside, inside - around

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        self._frames += lesson.frames
        if self._frames >= EVERY:
            self._frames, self._batches = 0.0, self._batches + 1
            self._train(target, slice(self._batches % STRIDE, None, STRIDE), 1.0)

    @staticmethod
    def _describe(patch: SearchPatch) -> None:
        samples = patch.maps["pixel features"] = np.empty((FEATURES, MAP * MAP), np.float32)
        colour_features(patch.colour, samples[:9])
        edge_features(samples, MAP, samples[9:13])
        samples[13], samples[14] = patch.maps["colour"].ravel(), 1

    def _train(self, target: Candidate, batch: slice, weight: float) -> None:
        patch = target.patch
        labels, weights = label_pixels(MAP, *patch.in_map(target.pose), *patch.visible, True)
        samples = np.ascontiguousarray(patch.maps["pixel features"][:, batch])
        self._classifier.learn(samples, labels[batch].copy(), weights[batch] * np.float32(weight))
