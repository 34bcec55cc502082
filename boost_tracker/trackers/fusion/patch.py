"""The search patch: the surroundings of a pose, resampled to a fixed grid of cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.chroma import chroma_bins, chroma_channels
from boost_tracker.features.gradients import CELL, gradient_channels
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.fourier import Fourier
from boost_tracker.trackers.fusion.pose import Pose

Floats = NDArray[np.float32]

GRID = 32
"""Cells along the side of a patch."""
MAP = 2 * GRID
"""Responses and colours are read at twice the cells' resolution."""
BAND = 12
"""Frequencies kept each way. The label has 7% of its amplitude left at the last."""
TARGET_CELLS = 9.5
"""The side of a square target, in cells."""
KEPT_ASPECT, MOST_STRETCH = 0.6, 1 / 0.6
"""A thin box is drawn squarer than it is, since it needs detail across as well as along."""
UPRIGHT = 0.15
"""Radians. A smaller angle changes the cells too little to pay for a warp."""


def places(count: int, span: float) -> NDArray[np.float64]:
    """The centres of `count` equal parts of a span that is centred on zero."""
    return (np.arange(count, dtype=np.float64) + 0.5) * (span / count) - span / 2


def tapered(count: int, taper: float) -> Floats:
    """A square window that falls from 1 to 0 over the outer `taper` of each half (Tukey's)."""
    line = 0.5 + 0.5 * np.cos(np.pi * np.clip((abs(places(count, 2)) - 1 + taper) / taper, 0, 1))
    return np.outer(line, line).astype(np.float32)


CELLS = Fourier(places(GRID, GRID), places(GRID, GRID), GRID, BAND)
FINE = Fourier(places(MAP, GRID), places(MAP, GRID), GRID, BAND)
_WINDOW = tapered(GRID, 0.4)


def target_cells(box: Box) -> tuple[float, float]:
    """The width and height, in cells, that a marked box has in all its patches."""
    stretch = min(max((box.w / box.h) ** (KEPT_ASPECT / 2), 1 / MOST_STRETCH), MOST_STRETCH)
    return TARGET_CELLS * stretch, TARGET_CELLS / stretch


@kernel(types.float32[:, :, ::1](reads(types.float32, 3), reads(types.float32, 2)))
def _centred_and_faded(cells: Floats, window: Floats) -> Floats:
    """Each channel less its mean, times the window, so that the border makes no edge."""
    rows, channels, columns = cells.shape
    out = np.empty(cells.shape, np.float32)
    sums, total = np.zeros((channels, columns), np.float32), np.float32(0)
    for i in range(rows):
        for j in range(columns):
            total += window[i, j]
        for k in range(channels):
            for j in range(columns):
                sums[k, j] += cells[i, k, j] * window[i, j]
    for k in range(channels):
        mean = np.float32(0)
        for j in range(columns):
            mean += sums[k, j] / total
        for i in range(rows):
            for j in range(columns):
                out[i, k, j] = (cells[i, k, j] - mean) * window[i, j]
    return out


def _halved(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    half = len(pixels) // 2
    return np.asarray(cv2.resize(pixels, (half, half), interpolation=cv2.INTER_AREA), np.uint8)


def turned_crop(frame: Frame, region: Pose, side: int) -> NDArray[np.uint8]:
    """The region, stood upright and resampled to (side, side, 3)."""
    x, y, w, h, angle = region
    if abs(angle) < UPRIGHT:
        return frame.crop(Box(x - w / 2, y - h / 2, w, h), side, side)
    cosine, sine = math.cos(angle), math.sin(angle)
    axes = np.array([[cosine * w, -sine * h], [sine * w, cosine * h]]) / side
    # The upright crop does the anti-aliasing, which the warp cannot.
    bounds = Box.around(x, y, *(side * abs(axes).sum(axis=1)).tolist())
    larger = round(side * (abs(cosine) + abs(sine)))
    axes *= np.array([[larger / bounds.w], [larger / bounds.h]])
    origin = (larger - 1) / 2 - axes.sum(axis=1, keepdims=True) * (side - 1) / 2
    pixels = cv2.warpAffine(
        frame.crop(bounds, larger, larger),
        np.hstack([axes, origin]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(pixels, np.uint8)


class SearchPatch:
    """A crop with a pose at its centre. Places in it are in cells from that centre.

    Attributes:
        target: The pose's width and height, in cells.
        region: What the crop covers of the frame.
        grey: The crop, CELL pixels a cell.
        colour: The crop as BGR, MAP pixels a side.
        bins: The colour bin of each of those pixels.
        cells: HOG and colour channels, [row, channel, column].
        maps: What experts have worked out on this patch, by name.
    """

    def __init__(self, frame: Frame, pose: Pose, target: tuple[float, float]) -> None:
        self.frame, self.pose, self.target = frame, pose, target
        self.region = pose._replace(w=pose.w * GRID / target[0], h=pose.h * GRID / target[1])
        pixels = turned_crop(frame, self.region, GRID * CELL)
        self.grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        self.colour = _halved(pixels)
        self.bins = chroma_bins(self.colour)
        self.cells = gradient_channels(self.grey, spare=3)
        chroma_channels(_halved(self.colour), self.cells)
        self.spectrum = CELLS.forward(_centred_and_faded(self.cells, _WINDOW))
        self.maps: dict[str, Any] = {}

    @property
    def visible(self) -> Box:
        """The frame, in the pixels of `colour`. That of a turned patch is only roughly so."""
        x, y, w, h = self.region.box
        return Box(-x, -y, *self.frame.size).scaled(MAP / w, MAP / h)

    def in_map(self, pose: Pose) -> Box:
        """A pose of about this patch's angle, in the pixels of `colour`."""
        x, y = self.place_of(pose)
        w, h = pose.w * MAP / self.region.w, pose.h * MAP / self.region.h
        return Box(GRID + 2 * x - w / 2, GRID + 2 * y - h / 2, w, h)

    def pose_at(self, x: float, y: float) -> Pose:
        """The patch's pose, moved to a place."""
        return self.pose.changed(x / self.target[0], y / self.target[1])

    def place_of(self, pose: Pose) -> tuple[float, float]:
        """Where the centre of a pose of the frame is."""
        right, down = self.region.offset_of(pose.x, pose.y)
        return right * GRID, down * GRID

    def strength_at(self, x: float, y: float) -> float:
        """How much of the picture the window leaves at a place, from 0 to 1."""
        row, column = math.floor(y + GRID / 2), math.floor(x + GRID / 2)
        return float(_WINDOW[row, column]) if 0 <= row < GRID and 0 <= column < GRID else 0.0


@dataclass(eq=False)
class Candidate:
    """A place in a patch at which the target may be.

    Attributes:
        x, y: In the patch's cells.
        at: The row and column of that place in a map of MAP pixels a side.
        pose: In the frame. Experts refine that of the candidate which is taken for the target.
        correction: Arguments of `Pose.changed` that apply to the reported box alone.
        notes: What experts have worked out for this candidate, by expert.
    """

    patch: SearchPatch
    x: float
    y: float
    at: tuple[int, int]
    pose: Pose
    correction: Sequence[float] = ()
    notes: dict[object, Any] = field(default_factory=dict)

    @property
    def response(self) -> float:
        """The experts' combined vote for this place."""
        return float(self.patch.maps["response"][self.at])

    @classmethod
    def centred(cls, patch: SearchPatch) -> "Candidate":
        return cls(patch, 0.0, 0.0, (GRID, GRID), patch.pose)
