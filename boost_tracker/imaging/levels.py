"""16-bit frames into 8 bits, by a mapping that holds still from frame to frame."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SAMPLES = 4096
TAIL = 0.002
"""Share of the samples ignored at each end, so that stuck pixels do not set the window."""
MIN_SPAN = 128.0
"""Counts. A narrower window would stretch a sensor's noise over the whole grey scale."""
WIDEN = 0.02
"""Share of its excess by which an end moves outward in a frame, when the scene reaches past it."""
NARROW = 0.002
"""The same inward. It is slower, since unused range does less harm than clipping."""
SLACK = 0.15
"""Share of the window that may lie unused at an end before that end moves."""
MIN_GREYS = 4
"""A scene that would be left with fewer grey levels than this gets a new window at once."""


class SteadyLevels:
    """Maps a window of counts to 0-255.

    A 12-bit sensor fills a sixteenth of the range, and a thermal one a few hundred counts near
    8,000, so dropping the low byte leaves nothing. Stretching each frame by itself makes the target
    flicker whenever something hot comes into view. So the window stays put while the scene fits it,
    and glides when it does not.
    """

    def __init__(self) -> None:
        self._window: tuple[float, float] | None = None

    def to_8_bits(self, counts: NDArray[np.uint16], colour: bool) -> NDArray[np.uint8]:
        """The next frame. For `colour`, zero stays black, which keeps hue and saturation."""
        self._follow(*_extent(counts), colour)
        low, high = self._window or (0.0, 65535.0)
        gain = 255 / max(high - low, MIN_SPAN)
        mapped: NDArray[Any] = cv2.addWeighted(
            counts, gain, counts, 0, -low * gain, dtype=cv2.CV_8U
        )
        return mapped

    def _follow(self, darkest: float, brightest: float, colour: bool) -> None:
        if brightest - darkest < MIN_GREYS:
            return  # A blank frame, as behind a shutter, must not move the window.
        floor = 0.0 if colour else darkest
        low, high = self._window or (floor, brightest)
        span = max(high - low, MIN_SPAN)
        if (min(brightest, low + span) - max(darkest, low)) * 255 / span < MIN_GREYS:
            self._window = floor, brightest
        else:
            slack = SLACK * span
            self._window = low - _step(low - floor, slack), high + _step(brightest - high, slack)


def _step(beyond: float, slack: float) -> float:
    """How far an end moves outward when the scene reaches this far beyond it."""
    return WIDEN * beyond if beyond > 0 else NARROW * min(beyond + slack, 0.0)


def _extent(counts: NDArray[np.uint16]) -> tuple[float, float]:
    """The darkest and brightest counts, without zeros: those are borders and dead pixels."""
    stride = math.isqrt(counts.size // SAMPLES) | 1  # odd, to meet every colour of a mosaic
    grid = counts[::stride, ::stride]
    samples = (grid[..., :3] if grid.ndim == 3 else grid).ravel()
    values = np.sort(samples[samples > 0])
    if not values.size:
        return 0.0, 0.0
    skipped = int(TAIL * values.size)
    return float(values[skipped]), float(values[-1 - skipped])
