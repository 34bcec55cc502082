"""Tracking by classifying pixels (Avidan; Parag, Porikli and Elgammal, §5)."""

import math
from abc import abstractmethod
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.histograms import colour_bins
from boost_tracker.features.pixels import (
    colour_features,
    colour_likelihood,
    count_colours,
    edge_features,
)
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning.least_squares import LinearEnsemble
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.loss import LossJudge
from boost_tracker.trackers.pixel_boosting.confidence import ConfidenceMap
from boost_tracker.trackers.pixel_boosting.labels import label_pixels, without_outliers
from boost_tracker.trackers.pixel_boosting.options import PixelBoostingOptions
from boost_tracker.trackers.search_window import SearchWindow

OptionsT = TypeVar("OptionsT", bound=PixelBoostingOptions, covariant=True)

SIDE = 48
"""The outer rectangle is resampled to this many pixels a side."""
STRIDE = 5
"""A batch is every fifth pixel. It does not divide SIDE, so they lie on a slanted lattice."""
RIDGE = 0.005 * SIDE**2 / STRIDE
LEVELS, COLOUR_RATE = 16, 0.03
"""Of the colour counts: levels a channel, and the share that each batch renews."""
EDGE_LEVEL, OWN_EDGES = 0.31, 0.25
"""How full the edges of a well-fitted box are, and how far the marked box's own correct that."""
ASPECT_RATE, PULL = 0.2, 0.135
"""As shares of `scale_rate`: how fast the aspect changes, and the size returns to the first."""


class PixelBoostingTracker(Tracker[OptionsT]):
    """Classify the pixels around the last box, move to their peak, and learn from the result."""

    @abstractmethod
    def _new_classifier(self, features: int) -> LinearEnsemble:
        """An untrained classifier for samples of this length."""

    def _start(self, frame: Frame, box: Box) -> None:
        options = self.options
        self._box = self._marked = box
        self._sure_frames = 0
        self._colour_rows = 9 if options.use_products else 3
        rows = self._colour_rows + 4 * options.use_edges + options.use_likelihood + 1
        self._samples = np.ones((rows, SIDE * SIDE), np.float32)
        self._classifier = self._new_classifier(rows)
        self._classifier.ridge *= RIDGE
        self._counts = np.zeros((LEVELS**3, 2), np.float32)

        self._describe(frame)
        inner = self._window.box
        labels, weights = self._labels(inner)
        if options.use_likelihood:
            count_colours(self._bins, labels, weights, self._counts)
            colour_likelihood(self._bins, self._counts, self._samples[-2])
        self._first_counts = self._counts * np.float32(COLOUR_RATE * options.keep_first)
        self._classifier.learn(self._samples, labels, weights / np.float32(STRIDE))
        self._classify()
        inside, ring = self._map.levels(inner)
        peak, kept = self._map.peak(inner), options.keep_offset
        self._offset = kept * (inner.x - peak.x) / inner.w, kept * (inner.y - peak.y) / inner.h
        self._edge_goals = [
            EDGE_LEVEL + OWN_EDGES * (level - EDGE_LEVEL)
            for level in self._map.edge_levels(inner, inside, ring)
        ]
        self._loss = LossJudge(
            options.lost_below, options.found_above, options.learn_above, usual=inside - ring
        )

    def _step(self, frame: Frame) -> Result:
        self._describe(frame)
        self._classify()
        x, y, w, h = self._map.peak(self._window.box)
        found = Box(x + self._offset[0] * w, y + self._offset[1] * h, w, h)
        inside, ring = self._map.levels(found)
        if not self._loss.judge(inside - ring):
            return Result(None, inside - ring)
        if self._loss.sure:
            found = self._resized(found, inside, ring)
            self._sure_frames += 1
            if self._sure_frames % self.options.learn_every == 0:
                self._learn(found)
        self._box = self._window.in_frame(found)
        return Result(self._box, inside - ring)

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return self._map.image(), self._window.region

    def _describe(self, frame: Frame) -> None:
        """Crop the outer rectangle. A sample is colours, edges, likelihood and 1, in that order."""
        self._window = SearchWindow(frame, self._box, self.options.margin, SIDE)
        samples, colours = self._samples, self._colour_rows
        colour_features(self._window.pixels, samples[:colours])
        if self.options.use_edges:
            edge_features(samples, SIDE, samples[colours : colours + 4])
        if self.options.use_likelihood:
            self._bins = colour_bins(self._window.pixels, LEVELS).ravel()
            colour_likelihood(self._bins, self._counts, samples[-2])

    def _classify(self) -> None:
        self._margins = self._classifier.margins(self._samples)
        self._map = ConfidenceMap(
            self._margins.reshape(SIDE, SIDE), self.options.confidence_floor, self._window.visible
        )

    def _resized(self, box: Box, inside: float, ring: float) -> Box:
        """Grow where the edges look like the inside, and shrink where they look like the ring."""
        sides, ends = self._map.edge_levels(box, inside, ring)
        wider, higher = sides - self._edge_goals[0], ends - self._edge_goals[1]
        size, aspect = (wider + higher) / 2, ASPECT_RATE * (wider - higher) / 2
        across = size + aspect + PULL * math.log(self._marked.w / self._box.w)
        down = size - aspect + PULL * math.log(self._marked.h / self._box.h)
        rate = self.options.scale_rate
        return box.grown(math.exp(rate * across), math.exp(rate * down))

    def _labels(self, box: Box) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return label_pixels(SIDE, *box, *self._window.visible, self.options.balance_classes)

    def _learn(self, box: Box) -> None:
        labels, weights = self._labels(box)
        if self.options.reject_outliers:
            labels = without_outliers(labels, self._margins * self._classifier.says.sum())
        batch = slice(self._sure_frames // self.options.learn_every % STRIDE, None, STRIDE)
        self._classifier.learn(
            self._samples[:, batch].copy(), labels[batch].copy(), weights[batch].copy()
        )
        if self.options.use_likelihood:
            self._counts *= np.float32(1 - COLOUR_RATE)
            self._counts += self._first_counts
            count_colours(self._bins, labels, weights * np.float32(COLOUR_RATE), self._counts)
