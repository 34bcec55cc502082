"""Reading a target's place, size and presence off a map of its pixels' confidence."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.integral import integral_images
from boost_tracker.geometry import Box
from boost_tracker.kernels import kernel, reads

Whole = NDArray[np.int32]

FULL = 1024
"""The map's value for a pixel that is certainly the target's."""
MAX_STEPS = 20
RING, BAND = 1.6, 0.27
"""In sides of the box: the background around it, and the strip along an edge."""

_PLANE, _BOX = reads(types.int32, 2), [types.float64] * 4


@kernel(types.int32[:, :, ::1](reads(types.float32, 2), types.float32, *_BOX))
def rescale(
    margins: NDArray[np.float32], floor: float, x: float, y: float, w: float, h: float
) -> Whole:
    """One plane of margins from `floor` to 1, as 0 to FULL; 0 outside the visible box."""
    plane = np.zeros((1, *margins.shape), np.int32)
    gain = np.float32(FULL / (1 - floor))
    first, last = max(int(x + 0.5), 0), max(int(x + w + 0.5), 0)
    for row in range(max(int(y + 0.5), 0), min(int(y + h + 0.5), len(margins))):
        values, out = margins[row, first:last], plane[0, row, first:last]
        for i in range(len(values)):
            out[i] = np.int32(max(values[i] - floor, np.float32(0)) * gain)
    return plane


@kernel(types.float64(_PLANE, *_BOX))
def mass(sums: Whole, cx: float, cy: float, w: float, h: float) -> float:
    """The confidence in a box, in certain pixels, from an integral image. Parts of pixels count."""
    total = 0.0
    for corner in range(4):
        right, below = corner & 1, corner >> 1
        x = min(max(cx + (right - 0.5) * w, 0.0), sums.shape[1] - 1.000001)
        y = min(max(cy + (below - 0.5) * h, 0.0), sums.shape[0] - 1.000001)
        column, row = int(x), int(y)
        x, y = x - column, y - row
        upper = sums[row, column] * (1 - x) + sums[row, column + 1] * x
        lower = sums[row + 1, column] * (1 - x) + sums[row + 1, column + 1] * x
        total += (upper * (1 - y) + lower * y) * (1 if right == below else -1)
    return total / FULL


@kernel(types.UniTuple(types.float64, 2)(_PLANE, *_BOX))
def mean_shift(values: Whole, cx: float, cy: float, w: float, h: float) -> tuple[float, float]:
    """Move a box to the centroid of the confidence in it, until it rests."""
    cover = np.empty(values.shape[1], np.float32)
    for _ in range(MAX_STEPS):
        for column in range(len(cover)):
            cover[column] = min(max(w / 2 + 0.5 - abs(column + 0.5 - cx), 0.0), 1.0)
        total = across = down = 0.0
        for row in range(max(int(cy - h / 2), 0), min(int(cy + h / 2) + 1, len(values))):
            held = moment = np.float32(0)
            for column in range(len(cover)):
                value = np.float32(values[row, column]) * cover[column]
                held, moment = held + value, moment + value * np.float32(column)
            part = min(max(h / 2 + 0.5 - abs(row + 0.5 - cy), 0.0), 1.0)
            total += part * float(held)
            across, down = across + part * float(moment), down + part * float(held) * row
        if total == 0:
            break
        dx, dy = across / total + 0.5 - cx, down / total + 0.5 - cy
        cx, cy = cx + dx, cy + dy
        if math.hypot(dx, dy) < 0.05:
            break
    return cx, cy


class ConfidenceMap:
    """A classifier's verdict on each pixel of a crop. Boxes are in the crop's pixels."""

    def __init__(self, margins: NDArray[np.float32], floor: float, visible: Box) -> None:
        plane = rescale(margins, floor, *visible)
        self._values, self._sums = plane[0], integral_images(plane)[0]
        self._visible = visible.clipped(*margins.shape[::-1])

    def image(self) -> NDArray[np.float32]:
        """The map, from 0 to 1."""
        return np.asarray(self._values / FULL, np.float32)

    def peak(self, box: Box) -> Box:
        """Where mean shift ends, from this box."""
        return Box.around(*mean_shift(self._values, *box.centre, box.w, box.h), box.w, box.h)

    def levels(self, box: Box) -> tuple[float, float]:
        """The mean confidence in the box, and in the ring around it."""
        inside = mass(self._sums, *box.centre, box.w, box.h)
        ring = mass(self._sums, *box.centre, RING * box.w, RING * box.h) - inside
        seen = box.grown(RING).intersection(self._visible).area
        seen -= box.intersection(self._visible).area
        # A box in a corner has 0.69 of its area as ring. Much less is too little to judge by.
        return inside / box.area, ring / max(seen, 0.6 * box.area)

    def edge_levels(self, box: Box, inside: float, ring: float) -> list[float]:
        """How full the box's sides are, then its ends: 0 at the ring's level, 1 at the inside's."""
        sums, (cx, cy), (_, _, w, h) = self._sums, box.centre, box
        outer, inner, area = 1 + BAND, 1 - BAND, 2 * BAND * w * h
        strips = (
            mass(sums, cx, cy, outer * w, h) - mass(sums, cx, cy, inner * w, h),
            mass(sums, cx, cy, w, outer * h) - mass(sums, cx, cy, w, inner * h),
        )
        contrast = max(inside - ring, 0.02)
        return [min(max((strip / area - ring) / contrast, 0.0), 1.0) for strip in strips]
