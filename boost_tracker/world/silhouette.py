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
STRAYS = 0.01
"""The share of a body's points that may lie beyond each of its edges: flying pixels."""
MIN_THICKNESS = 0.05
"""Share of the range within which points belong to the body, however small it is: depth's noise."""
STEEP = 0.8
"""The sine of the steepest view in which a target is taken to stand upright."""
THINNER = 0.7
"""Nor is it, if it is this much thinner along the optical axis than along the floor."""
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
        core: (n,) whether a sample is surely on the target.
        seed: (3,) a point on the target.
        side: The shorter side of the target as it is seen, in metres.
    """

    rays: NDArray[Any]
    metres: NDArray[Any]
    outside: NDArray[np.bool_]
    core: NDArray[np.bool_]
    seed: NDArray[Any]
    side: float

    @classmethod
    def around(
        cls, box: Box, layer: Layer, depth: NDArray[Any], camera: Camera, size: tuple[int, int]
    ) -> "Cloud":
        grid = Grid.over(box.grown(WINDOW), size, SIDE)
        outside = ~grid.in_frame.ravel()
        metres = np.where(outside, 0, grid.metres(depth).ravel())
        core = grid.within(layer.box, size).ravel() & (metres > 0)
        core &= abs(metres - layer.z) <= 2 * layer.sigma + 0.01 * layer.z
        seed = np.array(camera.point(*layer.box.centre, layer.z, size))
        scale = layer.z * camera.width / size[0] / camera.fx
        side = min(layer.box.w, layer.box.h) * scale
        return cls(camera.rays(*grid).reshape(3, -1), metres, outside, core, seed, side)


class Measurement(NamedTuple):
    """A target's middle in the fixed frame.

    Attributes:
        point: (3,) metres.
        axes: (3, 3) unit rows: away from the camera, to its left, and up.
        size: (3,) metres along those: the range, the width and the height.
        noise: (3,) the standard deviation that occlusion adds along them, in this image alone.
        bias: (3,) that which it adds for as long as it lasts.
    """

    point: NDArray[np.float64]
    axes: NDArray[np.float64]
    size: NDArray[np.float64]
    noise: NDArray[np.float64]
    bias: NDArray[np.float64]


class Silhouette:
    """Remembers how large a target is, so that one edge in view gives its middle."""

    def __init__(self) -> None:
        self._halves = np.zeros(3)
        self._last: NDArray[np.float64] | None = None
        self._occlusion = np.zeros(2)
        self._facing: float | None = None

    def measure(self, cloud: Cloud, pose: Transform) -> Measurement | None:
        """`pose` takes the optical frame into the fixed one. None if too little is in view."""
        axes = self._axes(cloud, pose)
        turn = axes @ pose.rotation
        rays = turn @ cloud.rays
        points = rays * cloud.metres
        if (body := _body(points, turn @ cloud.seed, cloud.side)) is None:
            return None
        middle, bottom, top = body.middle, body.low[2], body.high[2]
        last = middle if self._last is None else axes @ (self._last - pose.translation)
        blocked = (cloud.metres > 0) & (points[0] < body.low[0])
        if bottom < last[2] - self._halves[2] * (1 - 2 * FOOT) or self._last is None:
            # It reaches as low as before, so what lies level with its foot is the floor.
            blocked &= abs(points[2] - bottom) > FOOT / 2 * (top - bottom)
        blocked |= cloud.outside
        flat = rays * (middle[0] / np.maximum(rays[0], 1e-6))  # the rays in the body's plane

        missing, noise = np.zeros(3), np.zeros(3)
        for axis in 1, 2:
            half, known = (body.high[axis] - body.low[axis]) / 2, self._halves[axis]
            low_hidden, high_hidden = _hidden_edges(body, axis, flat, blocked, max(half, known))
            if not (low_hidden or high_hidden):
                self._halves[axis] = known + LEARNING_RATE * (half - known) if known else half
                continue
            lacking = missing[axis] = max(known - half, 0.0)
            self._halves[axis] = half + lacking
            if low_hidden and high_hidden:
                middle[axis] += min(max(last[axis] - middle[axis], -lacking), lacking)
                noise[axis] = lacking
            else:
                middle[axis] += lacking if high_hidden else -lacking

        # While an edge moves across the body, the middle of what is left moves too, along all axes.
        close = (abs(flat[1] - middle[1]) < self._halves[1] * (1 + 2 * BAND)) & (
            abs(flat[2] - middle[2]) < self._halves[2]
        )
        occlusion = 2 * np.array([_share(blocked[close]) * self._halves[1], missing[1]])
        noise = np.maximum(noise, abs(occlusion - self._occlusion).max())
        self._last, self._occlusion = middle @ axes + pose.translation, occlusion
        size = np.array([middle[0], *2 * self._halves[1:]])
        return Measurement(self._last, axes, size, noise, missing / 4)

    def _axes(self, cloud: Cloud, pose: Transform) -> NDArray[np.float64]:
        """Ahead, left and up, for the slab in which the target is thinner.

        That is an upright one for a person, and one that faces the camera for a part on a table.
        """
        facing: NDArray[Any] = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]) @ pose.rotation.T
        x, y, z = pose.rotation @ cloud.seed / math.hypot(*cloud.seed)
        if abs(z) > STEEP or np.count_nonzero(cloud.core) < MIN_SAMPLES:
            return facing
        x, y = x / math.hypot(x, y), y / math.hypot(x, y)
        upright = np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])
        points = cloud.rays[:, cloud.core] * cloud.metres[cloud.core]
        (a, b), (c, d) = (
            _quantiles(axes[0] @ pose.rotation @ points, 0.25, 0.75) for axes in (facing, upright)
        )
        vote, last = float(b - a < THINNER * (d - c)), self._facing
        self._facing = vote if last is None else last + LEARNING_RATE * (vote - last)
        return facing if self._facing > 0.5 else upright


class _Body(NamedTuple):
    """The part of a target that is in view: (3,) metres ahead, left and up from the camera."""

    middle: NDArray[np.float64]
    low: tuple[float, float, float]
    high: tuple[float, float, float]


def _body(points: NDArray[Any], seed: NDArray[Any], side: float) -> _Body | None:
    """Of (3, n) points, those in a slab through the seed."""
    widest = max(side / 2, MIN_THICKNESS * seed[0])
    rough = points[0, (abs(points[0] - seed[0]) < widest) & (points[0] > 0)]
    if len(rough) < MIN_SAMPLES:
        return None
    # The slab's back is drawn in to the body's own spread, to leave out a wall close behind it.
    near, ahead, far = _quantiles(rough, 0.25, 0.5, 0.75)
    back = ahead + min(max(far - near, 0.4 * widest), widest)
    body = points[:, (points[0] > max(ahead - widest, 0)) & (points[0] <= back)]
    bottom, top = _quantiles(body[2], STRAYS, 1 - STRAYS)
    body = body[:, body[2] >= bottom + FOOT * (top - bottom)]
    right, left = _quantiles(body[1], STRAYS, 1 - STRAYS)
    middle = np.array([ahead, body[1].mean(), (bottom + top) / 2])
    return _Body(middle, (ahead - widest, right, bottom), (ahead + widest, left, top))


def _hidden_edges(
    body: _Body, axis: int, flat: NDArray[Any], blocked: NDArray[np.bool_], half: float
) -> list[bool]:
    """Whether the view is blocked beyond the body's low and its high edge along an axis."""
    other, band = 3 - axis, BAND * half
    beside = (flat[other] >= body.low[other]) & (flat[other] <= body.high[other])
    return [
        _share(blocked[beside & (abs(flat[axis] - centre) < band)]) > 0.5
        for centre in (body.low[axis] - band, body.high[axis] + band)
    ]


def _quantiles(values: NDArray[Any], *shares: float) -> list[float]:
    """By nearest rank."""
    ranks = [round(share * (len(values) - 1)) for share in shares]
    found: list[float] = np.partition(values, ranks)[ranks].tolist()
    return found


def _share(flags: NDArray[np.bool_]) -> float:
    return np.count_nonzero(flags) / max(len(flags), 1)
