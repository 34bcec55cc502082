"""Tracking by classifying pixels (Avidan; Parag, Porikli and Elgammal, §5)."""

from abc import abstractmethod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning.least_squares import LinearEnsemble
from boost_tracker.trackers.common.candidates import Candidate
from boost_tracker.trackers.common.local_search import LocalTracker
from boost_tracker.trackers.common.pixel_boosting.model import PixelModel
from boost_tracker.trackers.common.pixel_boosting.options import PixelBoostingOptions

OptionsT = TypeVar("OptionsT", bound=PixelBoostingOptions, covariant=True)


class PixelBoostingTracker(LocalTracker[OptionsT]):
    """Classify the pixels around the last box, move to their peak, and learn from the result."""

    @abstractmethod
    def _new_classifier(self, features: int) -> LinearEnsemble:
        """An untrained classifier for samples of this length."""

    @abstractmethod
    def _configure(self, classifier: Any) -> None:
        """Give the classifier the present values of its live options."""

    def _mark(self, frame: Frame, box: Box) -> Candidate:
        self._learnable_frames = 0
        self._model = PixelModel(frame, box, self.options, self._new_classifier)
        return self._model.candidate()._replace(box=box)

    def _look(self, frame: Frame, start: Box) -> Candidate:
        self._model.options = self.options
        self._model.look(frame, start)
        self._model.settle()
        return self._model.candidate()

    def _accept(self, frame: Frame, learn: bool) -> Box:
        if learn:
            self._model.resize(self._marked)
            self._learnable_frames += 1
            if self._learnable_frames % self.options.learn_every == 0:
                self._configure(self._model.classifier)
                self._model.learn()
        return self._model.box

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return self._model.confidence()
