"""What makes a baseline look like one of our trackers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import cv2
from numpy.typing import NDArray

from boost_tracker.geometry import Box, checked_box
from boost_tracker.trackers.base import Result

Pixels = NDArray[Any]


class Baseline(ABC):
    """A method implements `_start` and `_step`, on BGR pixels. None of them uses stamps."""

    failure = ""
    """What the tracker raised, if it did. The target counts as lost from then on."""

    def init(self, frame: Pixels, box: Iterable[float], stamp: float | None = None) -> Box:
        given = Box(*box)
        inside = checked_box(given, frame.shape[1], frame.shape[0])
        try:
            self._start(_in_colour(frame), given)
        except cv2.error as error:
            self.failure = str(error.err)
        return inside

    def update(self, frame: Pixels, stamp: float | None = None) -> Result:
        try:
            if not self.failure:
                return self._step(_in_colour(frame))
        except cv2.error as error:
            self.failure = str(error.err)
        return Result(None, 0.0)

    @abstractmethod
    def _start(self, frame: Pixels, box: Box) -> None: ...

    @abstractmethod
    def _step(self, frame: Pixels) -> Result: ...


def _in_colour(frame: Pixels) -> Pixels:
    return cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) if frame.ndim == 2 else frame
