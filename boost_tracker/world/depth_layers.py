"""Splits what a box holds into surfaces at different depths."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box

SIDE, RIM = 32, 8
"""Samples along a side of the box, and beyond it on each side. So the cost is fixed."""
NEAREST, FARTHEST = 0.02, 65.0
"""Metres. Anything else is a hole; some drivers write 65,535 mm for "no return"."""
BIN = 0.02
"""Width of a depth bin as a share of the depth, since a sensor's noise grows with range."""
MIN_SHARE = 0.04
"""A surface that covers less of the box is speckle."""
COLOURS = 8 * 7 * 7

_BINS = int(np.log(FARTHEST / NEAREST) / BIN) + 2
_STEPS = (np.arange(-RIM, SIDE + RIM) + 0.5) / SIDE
_IN_BOX = np.pad(np.ones((SIDE, SIDE), bool), RIM)
_LEVELS = np.arange(256)
_CHROMA = np.clip((_LEVELS - 72) // 16, 0, 6)  # neutral is the middle of a bin, not an edge
_COLOUR_BINS = np.stack([_LEVELS // 32 * 49, _CHROMA * 7, _CHROMA])


class Layer(NamedTuple):
    """One surface in a box."""

    z: float
    sigma: float
    """Half the span of the middle 68% of its depths."""
    share: float
    """How much of the box it covers."""
    evidence: float
    """How much of it is found in the box and not around it, in both depth and colour."""
    distinctive: float
    """Its part of all the pixels whose colour sets the box apart, holes included."""
    colours: NDArray[np.float64]
    """A histogram that sums to one."""


def find_layers(
    pixels: NDArray[np.uint8], box: Box, depth: NDArray[Any], known: NDArray[np.float64] | None
) -> list[Layer]:
    """The surfaces in a box, nearest first. Pixels of the `known` colours count for more."""
    unit = box.scaled(1 / pixels.shape[1], 1 / pixels.shape[0])
    across, down = unit.x + unit.w * _STEPS, unit.y + unit.h * _STEPS
    seen = np.outer((down >= 0) & (down < 1), (across >= 0) & (across < 1))
    inside, around = seen & _IN_BOX, seen & ~_IN_BOX
    colour = _colour_bins(_sample(pixels, across, down))
    metres = _sample(depth, across, down).astype(np.float32)
    metres[~np.isfinite(metres)] = 0
    if depth.dtype == np.uint16:
        metres /= 1000
    valid = (metres > NEAREST) & (metres < FARTHEST)
    level = (np.log(np.where(valid, metres, NEAREST) / NEAREST) / BIN).astype(np.intp)

    colours_in, colours_out = (_shares(colour[part], COLOURS) for part in (inside, around))
    by_colour = _excess(colours_in, colours_out)
    if known is not None:
        by_colour *= 0.1 + np.minimum(known / (colours_in + 1e-9), 1.0)
    by_depth = _excess(*(_smooth(_shares(level[part & valid], _BINS)) for part in (inside, around)))
    all_distinctive = by_colour[colour[inside]].sum()

    order = np.argsort(metres[inside & valid])
    metres, level, colour = (values[inside & valid][order] for values in (metres, level, colour))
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
                float(share),
                float(total[-1]),
                float(by_colour[colour[own]].sum() / all_distinctive),
                _shares(colour[own], COLOURS),
            )
        )
    return layers


def _sample(image: NDArray[Any], across: NDArray[Any], down: NDArray[Any]) -> NDArray[Any]:
    """Nearest pixels, never a blend: that would invent depths between two surfaces."""
    rows, columns = (
        np.clip(share * count, 0, count - 1).astype(np.intp)
        for share, count in zip((down, across), image.shape, strict=False)
    )
    sampled: NDArray[Any] = image[rows[:, None], columns]
    return sampled


def _colour_bins(patch: NDArray[Any]) -> NDArray[Any]:
    if patch.shape[2:] != (3,):
        patch = cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR)
    planes = cv2.split(cv2.cvtColor(patch, cv2.COLOR_BGR2YCrCb))
    luma, red, blue = (table[plane] for table, plane in zip(_COLOUR_BINS, planes, strict=True))
    bins: NDArray[Any] = luma + red + blue
    return bins


def _shares(bins: NDArray[Any], count: int) -> NDArray[np.float64]:
    return np.bincount(bins, minlength=count) / max(len(bins), 1)


def _smooth(histogram: NDArray[Any]) -> NDArray[Any]:
    return np.convolve(histogram, (0.25, 0.5, 0.25), "same")


def _dips(density: NDArray[Any]) -> NDArray[Any]:
    """The floors of clear valleys, which part surfaces that nearly touch."""
    near = np.lib.stride_tricks.sliding_window_view(np.pad(density, 3), 7).T
    peaks = np.minimum(near[:3].max(axis=0), near[4:].max(axis=0))
    dips: NDArray[Any] = (density <= np.minimum(near[2], near[4])) & (density < 0.7 * peaks)
    return dips


def _excess(inside: NDArray[Any], around: NDArray[Any]) -> NDArray[Any]:
    """Near 1 for what only the box holds. Never 0: a poster has the depth of its wall."""
    excess: NDArray[Any] = np.maximum((inside - around) / (inside + around + 1e-9), 0.05)
    return excess
