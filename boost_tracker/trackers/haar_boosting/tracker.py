"""Grabner and Bischof's tracker: the best window of one size, near the last, is learned next."""

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.peaks import peak
from boost_tracker.features.windows import CELLS, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import fitted
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.common.haar_classifier import HaarClassifier
from boost_tracker.trackers.haar_boosting.options import HaarBoostingOptions


class HaarBoostingTracker(Tracker[HaarBoostingOptions]):
    """While the target is lost, it learns nothing and watches the place where it was last seen."""

    def _start(self, frame: Frame, box: Box) -> None:
        random = np.random.default_rng(self.options.seed)
        self._box = fitted(box, frame)
        self._classifier = HaarClassifier(frame, self._box, self.options, False, random)
        self._visible = True
        self._map: tuple[NDArray[np.float32], Box] | None = None

    def _step(self, frame: Frame) -> Result:
        options = self.options
        windows = Windows.around(self._box, round(CELLS * (options.search_factor - 1) / 2))
        scan = Scan(frame, windows)
        scores = self._classifier.scores(scan, windows.every())
        self._map = scores, windows.centres()
        place = peak(scores)
        score = max(float(scores[place]), 0.0)
        self._visible = score >= max(
            options.lost_below, 0 if self._visible else options.found_above
        )
        if not self._visible:
            return Result(None, score)
        self._box = fitted(self._classifier.pinpoint(scan, *place), frame)
        self._classifier.learn(Scan.of(frame, self._box), scan, scores)
        return Result(self._box, score)

    def _confidence(self) -> tuple[NDArray[np.float32], Box] | None:
        return self._map
