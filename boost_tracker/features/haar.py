"""Haar-like features over planes of grey, colour and edge strength.

A feature is a row of ten integers: its plane, a rectangle (top, left, height, width), a part of
that rectangle, and the part's weight. Its value is the rectangle's sum less the weighted part's,
for each cell of the rectangle. So one form holds a plain mean, an edge, a line and a centre.
"""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import inlined, kernel, reads

GREY, COLOUR, EDGES = (0,), (1, 2), (3, 4, 5, 6)
"""The planes of each kind."""

_PLANES = 7
_HALF_ROOT = np.float32(math.sqrt(0.5))
_FAINT_EDGE = np.float32(24)
"""A step of this many grey levels counts half, so that strong light does not outweigh shape."""
_SIDES = 2, 8


@kernel(types.int32[:, :, ::1](reads(types.uint8, 3)))
def haar_planes(pixels: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Grey, red and blue against green, and edges at 0°, 90°, 45° and 135°, summed over 2×2 pixels.

    Edges are not valid in the outermost cells.
    """
    height, width = pixels.shape[:2]
    flat = pixels.reshape(-1)
    fine = np.zeros((_PLANES, height * width), np.float32)
    grey, red, blue = fine[0], fine[1], fine[2]
    for i in range(len(grey)):
        b, g, r = np.float32(flat[3 * i]), np.float32(flat[3 * i + 1]), np.float32(flat[3 * i + 2])
        grey[i] = (b + g + g + r) * np.float32(0.25)
        gain = np.float32(256) / (grey[i] + np.float32(32))
        red[i], blue[i] = (r - g) * gain, (b - g) * gain
        # Nearly a logarithm, so that dimmer light leaves differences much as they were.
        grey[i] = np.sqrt(np.sqrt(grey[i] + np.float32(8))) * np.float32(128)
    up, left, right, down = grey[1:], grey[width:], grey[width + 2 :], grey[2 * width + 1 :]
    upright, level = fine[3, width + 1 :], fine[4, width + 1 :]
    rising, falling = fine[5, width + 1 :], fine[6, width + 1 :]
    for i in range(len(down)):
        dx, dy = right[i] - left[i], down[i] - up[i]
        length = np.sqrt(dx * dx + dy * dy)
        # A gradient counts for the directions within 45° of it, with no arctangent.
        gain, least = np.float32(512) / (length + _FAINT_EDGE), length * _HALF_ROOT
        upright[i] = (max(abs(dx), least) - least) * gain
        level[i] = (max(abs(dy), least) - least) * gain
        rising[i] = (max(abs(dx + dy) * _HALF_ROOT, least) - least) * gain
        falling[i] = (max(abs(dx - dy) * _HALF_ROOT, least) - least) * gain
    planes = np.empty((_PLANES, height // 2, width // 2), np.int32)
    for plane in range(_PLANES):
        for y in range(height // 2):
            top, bottom = fine[plane, 2 * y * width :], fine[plane, (2 * y + 1) * width :]
            out = planes[plane, y]
            for x in range(len(out)):
                out[x] = np.int32(top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1])
    return planes


def random_features(
    random: np.random.Generator, count: int, span: int, planes: tuple[int, ...], means: bool
) -> NDArray[np.int32]:
    """Edges, lines and centres, and plain `means` if asked, within a square of `span` cells."""
    # The kinds are mean, edge, line and centre, of 1, 2, 3 and 3×3 equal parts.
    kind = random.choice(4, count, p=[0.3, 0.3, 0.2, 0.2] if means else [0, 0.5, 0.3, 0.2])
    size = random.integers(_SIDES[0], _SIDES[1] + 1, (count, 2))
    one_axis = np.eye(2, dtype=bool)[random.integers(2, size=count)]
    divided = one_axis | (kind == 3)[:, None]
    parts = np.array([1, 2, 3, 3])[kind, None]
    part = np.where(divided, np.maximum(2 * size // (parts + 1), 1), size)
    size = np.where(divided, part * parts, size)
    corner = random.integers(0, span - size + 1)
    part_corner = corner + divided * part * (parts > 1)
    weight = np.array([0, 2, 3, 9])[kind]
    columns = random.choice(planes, count), corner, size, part_corner, part, weight
    return np.column_stack(columns).astype(np.int32)


@inlined
def _corners(rectangle: NDArray[np.int32], pitch: int) -> tuple[np.uint64, ...]:
    # Unsigned indices spare Numba the test for negative ones, which would stop vectorising.
    top, width = rectangle[0] * pitch + rectangle[1], rectangle[3]
    bottom = top + rectangle[2] * pitch
    return np.uint64(top), np.uint64(top + width), np.uint64(bottom), np.uint64(bottom + width)


@inlined
def _sum(
    sums: NDArray[np.int32], start: int | np.uint64, corners: tuple[np.uint64, ...]
) -> np.int32:
    a, b, c, d = corners
    return np.int32(sums[start + a] - sums[start + b] - sums[start + c] + sums[start + d])


@kernel(
    types.float32[:, ::1](
        reads(types.int32, 3), reads(types.int32, 2), reads(types.int64, 1), types.int64
    )
)
def haar_values(
    sums: NDArray[np.int32], features: NDArray[np.int32], windows: NDArray[np.int64], columns: int
) -> NDArray[np.float32]:
    """(features, windows) values from integral images. Window i starts at divmod(i, columns)."""
    pitch = sums.shape[2]
    flat = sums.reshape(len(sums), -1)
    values = np.empty((len(features), len(windows)), np.float32)
    starts = np.empty(len(windows), np.uint64)
    low, high = flat.shape[1], 0
    for i in range(len(windows)):
        start = windows[i] // columns * pitch + windows[i] % columns
        starts[i], low, high = start, min(low, start), max(high, start + 1)
    # A run of neighbours vectorises, which beats picking windows out unless they are few.
    dense = high - low < 8 * len(windows)
    run = np.empty(high, np.float32)
    for f in range(len(features)):
        feature, out = features[f], values[f]
        plane, weight = flat[feature[0]], feature[9]
        whole, part = _corners(feature[1:5], pitch), _corners(feature[5:9], pitch)
        share = np.float32(0.25 / (feature[3] * feature[4]))
        if dense:
            for at in range(np.uint64(low), np.uint64(high)):
                run[at] = np.float32(
                    np.int32(_sum(plane, at, whole) - weight * _sum(plane, at, part))
                )
            for i in range(len(starts)):
                out[i] = run[starts[i]] * share
        else:
            for i in range(len(starts)):
                total = _sum(plane, starts[i], whole) - weight * _sum(plane, starts[i], part)
                out[i] = np.float32(np.int32(total)) * share
    return values
