"""Splits what a box holds into surfaces at different depths."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.quantisation import colour_bins
from boost_tracker.geometry import Box
from boost_tracker.world.sampling import FARTHEST, NEAREST, Grid

SIDE, RIM = 32, 8
"""Samples along a side of the box, and beyond it on each side."""
BIN = 0.02
"""Width of a depth bin as a share of the depth, since a sensor's noise grows with range."""
MIN_SHARE = 0.04
"""A surface that covers less of the box is speckle."""
MIN_EVIDENCE = 0.03
"""A surface with less evidence in each sample, out of 1, is background."""
LEVELS = 7
"""Of each colour channel. An odd number puts mid-grey inside a bin, not on an edge."""

_COLOURS = LEVELS**3
_BINS = int(np.log(FARTHEST / NEAREST) / BIN) + 2
_IN_BOX = np.pad(np.ones((SIDE, SIDE), bool), RIM)
_PLACES = (np.indices(_IN_BOX.shape)[::-1].reshape(2, -1).T - RIM + 0.5) / SIDE
"""Each sample's x and y, as shares of the box."""
_NEIGHBOURS = np.arange(7)[:, None] + np.arange(_BINS)


class Layer(NamedTuple):
    """One surface in a box.

    Attributes:
        z: Its weighted median depth, in metres.
        sigma: Half the span of the middle 68% of its depths.
        box: The rectangle with the centre and the spread of its pixels.
        share: How much of the box it covers.
        evidence: How much of it is found in the box and not around it, in depth and in colour.
        distinctive: Its part of all the pixels whose colour sets the box apart, holes included.
        colours: A histogram that sums to one.
    """

    z: float
    sigma: float
    box: Box
    share: float
    evidence: float
    distinctive: float
    colours: NDArray[np.float64]

    @property
    def stands_out(self) -> bool:
        """Whether it is a thing in the box, and not a background that is all round it too."""
        return self.evidence > MIN_EVIDENCE * self.share * SIDE**2

    def likeness(self, colours: NDArray[np.float64]) -> float:
        """The Bhattacharyya coefficient of its colours and these, from 0 to 1."""
        return float(np.sqrt(self.colours * colours).sum())


def find_layers(
    pixels: NDArray[np.uint8],
    box: Box,
    depth: NDArray[Any],
    known: NDArray[np.float64] | None,
    gain: float = 1.0,
) -> list[Layer]:
    """The surfaces in a box, nearest first. Pixels of the `known` colours count for more.

    The pixels' brightness is multiplied by `gain` first.
    """
    size = pixels.shape[1], pixels.shape[0]
    grid = Grid.over(box.grown(len(_IN_BOX) / SIDE), size, len(_IN_BOX))
    seen = grid.in_frame
    inside, around = seen & _IN_BOX, seen & ~_IN_BOX
    colour, metres = colours_at(grid, pixels, gain), grid.metres(depth)
    valid = metres > 0
    level = (np.log(np.maximum(metres, NEAREST) / NEAREST) / BIN).astype(np.intp)

    colours_in, colours_out = (_shares(colour[part], _COLOURS) for part in (inside, around))
    by_colour = _excess(colours_in, colours_out)
    if known is not None:
        by_colour *= 0.1 + np.minimum(known / (colours_in + 1e-9), 1.0)
    by_depth = _excess(*(_smooth(_shares(level[part & valid], _BINS)) for part in (inside, around)))
    all_distinctive = by_colour[colour[inside]].sum()

    chosen = np.flatnonzero(inside & valid)
    chosen = chosen[np.argsort(metres.take(chosen))]
    metres, level, colour = metres.take(chosen), level.take(chosen), colour.take(chosen)
    weight = by_colour[colour] * by_depth[level]
    density = _smooth(np.bincount(level, weight, _BINS))
    occupied = (density > 0.01 * density.sum()) & ~_dips(density)
    edges = np.flatnonzero(np.diff(occupied, prepend=False, append=False))
    layers = []
    for start, stop in np.searchsorted(level, edges).reshape(-1, 2):
        if (share := (stop - start) / SIDE**2) < MIN_SHARE:
            continue
        own = slice(start, stop)
        total = np.cumsum(weight[own])
        near, z, far = metres[own][np.searchsorted(total, total[-1] * np.array([0.16, 0.5, 0.84]))]
        layers.append(
            Layer(
                float(z),
                float(far - near) / 2,
                _spread(_PLACES[chosen[own]], box),
                float(share),
                float(total[-1]),
                float(by_colour[colour[own]].sum() / all_distinctive),
                _shares(colour[own], _COLOURS),
            )
        )
    return layers


def joined(parts: list[Layer]) -> Layer:
    """Layers of one box as one surface."""
    if len(parts) == 1:
        return parts[0]
    shares = np.array([part.share for part in parts])
    weights, depths = shares / shares.sum(), np.array([part.z for part in parts])
    z, boxes = float(weights @ depths), np.array([part.box for part in parts])
    corner, opposite = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    return Layer(
        z,
        math.sqrt(weights @ ((depths - z) ** 2 + [part.sigma**2 for part in parts])),
        Box(*corner.tolist(), *(opposite - corner).tolist()),
        float(shares.sum()),
        sum(part.evidence for part in parts),
        sum(part.distinctive for part in parts),
        weights @ np.array([part.colours for part in parts]),
    )


def colours_at(grid: Grid, pixels: NDArray[np.uint8], gain: float = 1.0) -> NDArray[np.uint16]:
    """Each sample's bin in a colour histogram."""
    patch: NDArray[Any] = cv2.convertScaleAbs(grid.sample(pixels), alpha=gain)
    if patch.shape[2:] != (3,):
        patch = cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR)
    return colour_bins(patch, LEVELS)


def _spread(places: NDArray[Any], box: Box) -> Box:
    """A uniform rectangle is √12 standard deviations wide."""
    (x, y), (w, h) = (each.ravel().tolist() for each in cv2.meanStdDev(places[:, None]))
    w, h = (math.hypot(math.sqrt(12) * side, 1 / SIDE) for side in (w, h))
    return Box.around(box.x + x * box.w, box.y + y * box.h, w * box.w, h * box.h)


def _shares(bins: NDArray[Any], count: int) -> NDArray[np.float64]:
    return np.bincount(bins, minlength=count) / max(len(bins), 1)


def _smooth(histogram: NDArray[Any]) -> NDArray[Any]:
    return np.convolve(histogram, (0.25, 0.5, 0.25), "same")


def _dips(density: NDArray[Any]) -> NDArray[Any]:
    """The floors of clear valleys, which part surfaces that nearly touch."""
    near = np.concatenate([(0, 0, 0), density, (0, 0, 0)])[_NEIGHBOURS]
    peaks = np.minimum(near[:3].max(axis=0), near[4:].max(axis=0))
    dips: NDArray[Any] = (density <= np.minimum(near[2], near[4])) & (density < 0.7 * peaks)
    return dips


def _excess(inside: NDArray[Any], around: NDArray[Any]) -> NDArray[Any]:
    """Near 1 for what only the box holds. Never 0: a poster has the depth of its wall."""
    excess: NDArray[Any] = np.maximum((inside - around) / (inside + around + 1e-9), 0.05)
    return excess
