"""Whether colours can be trusted: they cannot just after the whole picture's light has changed."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads

ROWS, COLUMNS = 12, 16
"""Of the pixels that are sampled."""
BRIGHTNESS, SATURATION = 0.35, 0.7
"""The changes of each, as log ratios, that leave little trust."""
LEAST_TRUST = 0.3
"""What a change of brightness alone leaves, since hues outlast it."""
SECONDS = 1.0
"""The time constant with which a new light becomes the usual one."""


@kernel(types.UniTuple(types.float64, 2)(reads(types.uint8, 3)))
def _measure(pixels: NDArray[np.uint8]) -> tuple[float, float]:
    """The logarithms of brightness and of saturation. The constants stand for sensor noise."""
    height, width, depth = pixels.shape
    light = colour = 0.0
    for i in range(ROWS):
        for j in range(COLUMNS):
            pixel = pixels[(2 * i + 1) * height // (2 * ROWS), (2 * j + 1) * width // (2 * COLUMNS)]
            blue, green, red = float(pixel[0]), float(pixel[depth // 3]), float(pixel[-1])
            light += green + 10
            colour += abs(blue - green) + abs(red - green)
    return math.log(light / (ROWS * COLUMNS)), math.log(colour / light + 0.02)


class Lighting:
    """Compares each frame's light with that in which the target was learned."""

    def __init__(self, frame: Frame) -> None:
        self._usual = self._now = complex(*_measure(frame.pixels))

    def trust(self, frame: Frame) -> float:
        """From 1 in the usual light to 0 when, say, a night camera has switched to grey."""
        self._now = frame.shared("lighting", lambda: complex(*_measure(frame.pixels)))
        change = self._now - self._usual
        bright = LEAST_TRUST + (1 - LEAST_TRUST) * math.exp(-((change.real / BRIGHTNESS) ** 2))
        return bright * math.exp(-((change.imag / SATURATION) ** 2))

    def learn(self, seconds: float) -> None:
        """The target was learned for so long in the light of the last call to `trust`."""
        self._usual += -math.expm1(-seconds / SECONDS) * (self._now - self._usual)
