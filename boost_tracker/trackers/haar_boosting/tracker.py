"""Grabner and Bischof's tracker: the best window of one size, near the last, is learned next."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.peaks import peak
from boost_tracker.features.windows import CELLS, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import fitted
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.common.candidates import Candidate
from boost_tracker.trackers.common.haar_classifier import HaarClassifier, runner_up
from boost_tracker.trackers.common.local_search import LocalTracker
from boost_tracker.trackers.haar_boosting.options import HaarBoostingOptions


class HaarBoostingTracker(LocalTracker[HaarBoostingOptions]):
    """Scores the windows near a box, all of the marked size."""

    COEFFICIENTS = Path(__file__).with_name("presence.json")

    def _mark(self, frame: Frame, box: Box) -> Candidate:
        random, box = np.random.default_rng(self.options.seed), fitted(box, frame)
        self._classifier = HaarClassifier(frame, box, self.options, False, random)
        return self._look(frame, box)._replace(box=box)

    def _look(self, frame: Frame, start: Box) -> Candidate:
        windows = Windows.around(start, round(CELLS * (self.options.search_factor - 1) / 2))
        self._scan = Scan(frame, windows)
        self._scores = scores = self._classifier.scores(self._scan, windows.every())
        place = peak(scores)
        self._found = fitted(self._classifier.pinpoint(self._scan, *place), frame)
        cues = {"lead": float(scores[place]) - runner_up(windows, scores, self._found)}
        return Candidate(self._found, float(scores[place]), cues)

    def _accept(self, frame: Frame, learn: bool) -> Box:
        if learn:
            target = Scan.of(frame, self._found)
            self._classifier.learn(target, self._scan, self._scores, self.options)
        return self._found

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return self._scores, self._scan.windows.centres()
