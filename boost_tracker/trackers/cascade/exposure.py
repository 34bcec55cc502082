"""Undoing a change of light that came while the target was lost and the models stood still."""

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

_NOTICEABLE, _LARGEST = 1.15, 4.0
_FADE = 0.98
"""Each frame keeps this power of the gain, which is slow enough for the models to follow."""


class _Relit(Frame):
    def __init__(self, frame: Frame, gain: float) -> None:
        vars(self).update(vars(frame))
        self._gain = gain

    def crop(self, region: Box, width: int, height: int) -> NDArray[np.uint8]:
        pixels = super().crop(region, width, height)
        return np.asarray(cv2.convertScaleAbs(pixels, alpha=self._gain), np.uint8)


class Exposure:
    """The gain under which frames look as the models remember them."""

    def __init__(self, frame: Frame) -> None:
        self._brightness = _brightness(frame)
        self._gain = self._tried = 1.0

    def adjusted(self, frame: Frame, guess: bool) -> Frame:
        """The frame at the present gain or, to `guess`, as bright as when the target was seen."""
        change = min(max(self._brightness / _brightness(frame), 1 / _LARGEST), _LARGEST)
        changed = max(change / self._gain, self._gain / change) > _NOTICEABLE
        self._tried = change if guess and changed else self._gain
        return frame if abs(self._tried - 1) < 0.01 else _Relit(frame, self._tried)

    def confirm(self, frame: Frame) -> None:
        """The target was seen in this frame, at the gain last given out."""
        self._brightness = _brightness(frame) * self._tried
        self._gain = self._tried**_FADE


def _brightness(frame: Frame) -> float:
    return frame.shared("brightness", lambda: float(frame.crop(frame.bounds, 12, 8).mean()) + 1)
