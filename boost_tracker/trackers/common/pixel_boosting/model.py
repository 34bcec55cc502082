"""A boosted classifier of the pixels around a box, and what its map says of the target."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.pixels import (
    colour_features,
    colour_likelihood,
    count_colours,
    edge_features,
)
from boost_tracker.features.quantisation import colour_bins
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning.least_squares import LinearEnsemble
from boost_tracker.trackers.common.candidates import Candidate
from boost_tracker.trackers.common.pixel_boosting.confidence import ConfidenceMap
from boost_tracker.trackers.common.pixel_boosting.labels import label_pixels, without_outliers
from boost_tracker.trackers.common.pixel_boosting.options import PixelBoostingOptions
from boost_tracker.trackers.common.search_window import SearchWindow

SIDE = 48
"""The outer rectangle is resampled to this many pixels a side."""
STRIDE = 5
"""A batch is every fifth pixel. It does not divide SIDE, so they lie on a slanted lattice."""
RIDGE = 0.005 * SIDE**2 / STRIDE
LEVELS, COLOUR_RATE = 16, 0.03
"""For the colour histogram: levels in each channel, and the share that each batch renews."""
EDGE_LEVEL = 0.31
"""The confidence along the edges of a well-fitted box, from the ring's (0) to the inside's (1)."""
OWN_EDGES = 0.25
"""How far that goal moves toward the level along the marked box's edges."""
ASPECT_RATE = 0.2
"""How fast the aspect ratio changes, as a share of `scale_rate`."""
PULL = 0.135
"""How fast the size returns to the marked one, as a share of `scale_rate`."""


class PixelModel:
    """On each frame: `look`, then any of `settle`, `resize` and `learn`, in that order."""

    def __init__(
        self,
        frame: Frame,
        box: Box,
        options: PixelBoostingOptions,
        new_classifier: Callable[[int], LinearEnsemble],
    ) -> None:
        """Learn the marked box. `new_classifier` takes the length of a sample."""
        self.options, self._batches = options, 0
        self._colour_rows = 9 if options.use_products else 3
        rows = self._colour_rows + 4 * options.use_edges + options.use_likelihood + 1
        self._samples = np.ones((rows, SIDE * SIDE), np.float32)
        self.classifier = new_classifier(rows)
        self.classifier.ridge *= RIDGE
        self._counts = np.zeros((LEVELS**3, 2), np.float32)

        self.look(frame, box)
        labels, weights = self._labels()
        if options.use_likelihood:
            count_colours(self._bins, labels, weights, self._counts)
            colour_likelihood(self._bins, self._counts, self._samples[-2])
        self._first_counts = self._counts * np.float32(COLOUR_RATE * options.keep_first)
        self.classifier.learn(self._samples, labels, weights / np.float32(STRIDE))
        self.look(frame, box)
        inner = self._found
        peak = self._map.peak(inner)
        self._offset = (inner.x - peak.x) / inner.w, (inner.y - peak.y) / inner.h
        self._edge_goals = [
            EDGE_LEVEL + OWN_EDGES * (level - EDGE_LEVEL)
            for level in self._map.edge_levels(inner, *self._map.levels(inner))
        ]

    @property
    def box(self) -> Box:
        """Where the model has the target, in the frame."""
        return self._window.placed(self._found)

    def candidate(self) -> Candidate:
        """The box, scored by the mean confidence in it less that in its ring."""
        inside, ring = self._map.levels(self._found)
        return Candidate(self.box, inside - ring, {"empty ring": -ring})

    def confidence(self) -> tuple[NDArray[np.float32], Box]:
        return self._map.image(), self._window.region

    def look(self, frame: Frame, box: Box) -> None:
        """Classify the outer rectangle. A sample is colours, edges, likelihood and 1, in turn."""
        options, samples, colours = self.options, self._samples, self._colour_rows
        self._window = SearchWindow(frame, box, options.margin, SIDE)
        self._start, self._found = box, self._window.box
        colour_features(self._window.pixels, samples[:colours])
        if options.use_edges:
            edge_features(samples, SIDE, samples[colours : colours + 4])
        if options.use_likelihood:
            self._bins = colour_bins(self._window.pixels, LEVELS).ravel()
            colour_likelihood(self._bins, self._counts, samples[-2])
        self._margins = self.classifier.margins(samples)
        self._map = ConfidenceMap(
            self._margins.reshape(SIDE, SIDE), options.confidence_floor, self._window.visible
        )

    def settle(self) -> None:
        """Move the box to the peak of the confidence."""
        x, y, w, h = self._map.peak(self._found)
        across, down = (self.options.keep_offset * share for share in self._offset)
        self._found = Box(x + across * w, y + down * h, w, h)

    def resize(self, home: Box) -> None:
        """Grow where the edges look like the inside, and shrink where they look like the ring.

        The size is also drawn toward that of `home`, or it would wander.
        """
        sides, ends = self._map.edge_levels(self._found, *self._map.levels(self._found))
        wider, higher = sides - self._edge_goals[0], ends - self._edge_goals[1]
        size, aspect = (wider + higher) / 2, ASPECT_RATE * (wider - higher) / 2
        across = size + aspect + PULL * math.log(home.w / self._start.w)
        down = size - aspect + PULL * math.log(home.h / self._start.h)
        rate = self.options.scale_rate
        self._found = self._found.grown(math.exp(rate * across), math.exp(rate * down))

    def learn(self) -> None:
        """Take the box as the target, and the rest of the outer rectangle as background."""
        labels, weights = self._labels()
        if self.options.reject_outliers:
            labels = without_outliers(labels, self._margins * self.classifier.says.sum())
        self._batches += 1
        batch = slice(self._batches % STRIDE, None, STRIDE)
        self.classifier.learn(
            self._samples[:, batch].copy(), labels[batch].copy(), weights[batch].copy()
        )
        if self.options.use_likelihood:
            self._counts *= np.float32(1 - COLOUR_RATE)
            self._counts += self._first_counts
            count_colours(self._bins, labels, weights * np.float32(COLOUR_RATE), self._counts)

    def _labels(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        visible, balance = self._window.visible, self.options.balance_classes
        return label_pixels(SIDE, *self._found, *visible, balance)
