"""Tracking by classifying pixels (Avidan; Parag, Porikli and Elgammal, §5)."""

from abc import abstractmethod
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning.least_squares import LinearEnsemble
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.common.loss import LossJudge
from boost_tracker.trackers.common.pixel_boosting.model import PixelModel
from boost_tracker.trackers.common.pixel_boosting.options import PixelBoostingOptions

OptionsT = TypeVar("OptionsT", bound=PixelBoostingOptions, covariant=True)


class PixelBoostingTracker(Tracker[OptionsT]):
    """Classify the pixels around the last box, move to their peak, and learn from the result."""

    @abstractmethod
    def _new_classifier(self, features: int) -> LinearEnsemble:
        """An untrained classifier for samples of this length."""

    def _start(self, frame: Frame, box: Box) -> None:
        options = self.options
        self._box = self._marked = box
        self._sure_frames = 0
        self._model = PixelModel(frame, box, options, self._new_classifier)
        self._loss = LossJudge(
            options.lost_below,
            options.found_above,
            options.learn_above,
            usual=self._model.contrast(),
        )

    def _step(self, frame: Frame) -> Result:
        model = self._model
        model.look(frame, self._box)
        model.settle()
        contrast = model.contrast()
        if not self._loss.judge(contrast):
            return Result(None, contrast)
        if self._loss.sure:
            model.resize(self._marked)
            self._sure_frames += 1
            if self._sure_frames % self.options.learn_every == 0:
                model.learn()
        self._box = model.box
        return Result(self._box, contrast)

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return self._model.confidence()
