"""The middle of a target in the fixed frame, from its outline in depth.

The centre of a box is not that: a box drifts, perspective shifts it under a tilted camera, and it
stops at an occluder or at the edge of the image while the target walks on.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.world.camera import Camera
from boost_tracker.world.depth_layers import Layer
from boost_tracker.world.rigid import Transform
from boost_tracker.world.sampling import Grid

SIDE = 64
"""Samples along a side of the window."""
WINDOW = 1.4
"""The window is the box grown by this, so that it holds the outline though the box is off."""
MIN_SAMPLES = 20
MIN_THICKNESS = 0.05
"""Share of the range within which points belong to the body, however small it is: depth's noise."""
STEEP = 0.8
"""The sine of the steepest view in which a target is taken to stand upright."""
FOOT = 0.15
"""The lowest share of a body, which merges with the floor."""
BAND = 0.15
"""An edge is hidden when half of a band beyond it, this share of the body wide, is blocked."""
LEARNING_RATE = 0.2
"""How far the remembered size moves toward that of each unobstructed view."""


class Cloud(NamedTuple):
    """The window round a target, in the optical frame.

    Attributes:
        rays: (3, n), each with a z of 1.
        metres: (n,) depths, with 0 in holes and outside the frame.
        outside: (n,) whether a sample lies outside the frame.
        seed: (3,) a point on the target.
        sides: The shorter and the longer side of the target as it is seen, in metres.
    """

    rays: NDArray[Any]
    metres: NDArray[Any]
    outside: NDArray[np.bool_]
    seed: NDArray[Any]
    sides: tuple[float, float]

    @classmethod
    def around(
        cls, box: Box, layer: Layer, depth: NDArray[Any], camera: Camera, size: tuple[int, int]
    ) -> "Cloud":
        grid = Grid.over(box.grown(WINDOW), size, SIDE)
        outside = ~grid.in_frame.ravel()
        metres = np.where(outside, 0, grid.metres(depth).ravel())
        seed = np.array(camera.point(*layer.box.centre, layer.z, size))
        scale = layer.z * camera.width / size[0] / camera.fx
        sides = min(layer.box.w, layer.box.h) * scale, max(box.w, box.h) * scale
        return cls(camera.rays(*grid).reshape(3, -1), metres, outside, seed, sides)


class Measurement(NamedTuple):
    """A target's middle in the fixed frame.

    Attributes:
        point: (3,) metres.
        axes: (3, 3) unit rows: away from the camera, to its left, and up.
        size: (3,) metres along those: the range, the width and the height.
        doubt: (3,) the standard deviation that hidden edges add along them.
    """

    point: NDArray[np.float64]
    axes: NDArray[np.float64]
    size: NDArray[np.float64]
    doubt: NDArray[np.float64]


class Silhouette:
    """Remembers how large a target is, so that one edge in view gives its middle."""

    def __init__(self) -> None:
        self._halves = {1: 0.0, 2: 0.0}
        self._last: NDArray[np.float64] | None = None

    def measure(self, cloud: Cloud, pose: Transform) -> Measurement | None:
        """`pose` takes the optical frame into the fixed one. None if too little is in view."""
        axes = _axes(cloud.seed, pose)
        turn = axes @ pose.rotation
        rays, seed = turn @ cloud.rays, turn @ cloud.seed
        points, (short, long) = rays * cloud.metres, cloud.sides
        thickness = max(short / 2, MIN_THICKNESS * seed[0])
        # The seed may be at any height of a body that leans, or is seen from above.
        body = abs(points[0] - seed[0]) < thickness
        body &= (abs(points[1] - seed[1]) < long) & (cloud.metres > 0)
        if np.count_nonzero(body) < MIN_SAMPLES:
            return None
        bottom, top = _extent(points[2, body])
        above = body & (points[2] >= bottom + FOOT * (top - bottom))
        ahead, aside = float(np.median(points[0, above])), points[1, above]
        edges = {1: _extent(aside), 2: (bottom, top)}
        middle = np.array([ahead, aside.mean(), (bottom + top) / 2])

        nearer = (cloud.metres > 0) & (points[0] < seed[0] - thickness)
        on_floor = abs(points[2] - bottom) < FOOT / 2 * (top - bottom)
        blocked = cloud.outside | (nearer & ~on_floor)
        flat = rays * (ahead / np.maximum(rays[0], 1e-6))  # where each ray meets the body's plane
        doubt = np.zeros(3)
        last = middle if self._last is None else axes @ (self._last - pose.translation)
        for axis, (low, high) in edges.items():
            start, end = edges[3 - axis]
            beside = (flat[3 - axis] >= start) & (flat[3 - axis] <= end)
            band = BAND * max(high - low, 2 * self._halves[axis])
            low_hidden, high_hidden = (
                _mostly(blocked[beside & (abs(flat[axis] - centre) < band / 2)])
                for centre in (low - band / 2, high + band / 2)
            )
            half, known = (high - low) / 2, self._halves[axis]
            if not (low_hidden or high_hidden):
                self._halves[axis] = known + LEARNING_RATE * (half - known) if known else half
                continue
            missing = max(known - half, 0.0)
            self._halves[axis] = half + missing
            if low_hidden and high_hidden:
                middle[axis] = min(max(last[axis], middle[axis] - missing), middle[axis] + missing)
                doubt[axis] = missing
            else:
                middle[axis] += missing if high_hidden else -missing
                doubt[axis] = missing / 4
        self._last = middle @ axes + pose.translation
        size = np.array([ahead, 2 * self._halves[1], 2 * self._halves[2]])
        return Measurement(self._last, axes, size, doubt)


def _axes(seed: NDArray[Any], pose: Transform) -> NDArray[np.float64]:
    """Ahead, left and up. Up is the fixed frame's z, or in a steep view the image's up."""
    x, y, z = sight = pose.rotation @ seed / math.hypot(*seed)
    if abs(z) < STEEP:
        x, y = x / math.hypot(x, y), y / math.hypot(x, y)
        return np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])
    left = np.cross(sight, pose.rotation[:, 1])
    left /= math.hypot(*left)
    return np.array([sight, left, np.cross(sight, left)])


def _extent(values: NDArray[Any]) -> tuple[float, float]:
    """The least and the greatest value, past the outermost 1% on each side: flying pixels."""
    rank = len(values) // 100
    low, high = np.partition(values, (rank, -1 - rank))[[rank, -1 - rank]]
    return float(low), float(high)


def _mostly(flags: NDArray[np.bool_]) -> bool:
    return bool(np.count_nonzero(flags) > len(flags) / 2)
