"""A few characters that tell a labelled frame from another, yet survive re-encoding."""

import re

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box

TOLERANCE = 8
"""Grey levels, on average. Another decoder or a re-encoding changes the parts by less than this."""

_PART = "([0-9]{1,5})x([0-9]{1,5})x([0-9]{1,5})x([0-9]{1,5})p([0-9a-f]{32})"
PATTERN = re.compile(f"{_PART}(_{_PART})?")


def fingerprint(pixels: NDArray[np.uint8], box: Box | None = None) -> str:
    """For the frame, and the box if there is one: x, y, w, h and the brightness of 4×4 parts."""
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0])
    regions = [tuple(map(int, each.intersection(whole))) for each in (whole, box) if each]
    return "_".join(
        "{}x{}x{}x{}p".format(*region) + _parts(pixels, *region).tobytes().hex()
        for region in regions
        if min(region[2:]) > 0
    )


def matches(text: str, pixels: NDArray[np.uint8]) -> bool:
    """Whether a fingerprint is of this frame."""
    for number, (*sides, levels) in enumerate(re.findall(_PART, text)):
        x, y, w, h = map(int, sides)
        if pixels[y : y + h, x : x + w].shape[:2] != (h, w) or not w * h:
            return False
        if number == 0 and pixels.shape[:2] != (h, w):
            return False
        recorded = np.frombuffer(bytes.fromhex(levels), np.uint8).astype(int)
        if np.abs(recorded - _parts(pixels, x, y, w, h).ravel()).mean() > TOLERANCE:
            return False
    return True


def _parts(pixels: NDArray[np.uint8], x: int, y: int, w: int, h: int) -> NDArray[np.uint8]:
    # Samples first, so that the cost does not follow the frame's size.
    samples = cv2.resize(pixels[y : y + h, x : x + w], (32, 32), interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY) if samples.ndim == 3 else samples
    return np.asarray(cv2.resize(grey, (4, 4), interpolation=cv2.INTER_AREA), np.uint8)
