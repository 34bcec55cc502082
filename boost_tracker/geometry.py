"""Boxes and their IoU, in pixels from the top-left corner of the first pixel."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MIN_SIDE = 1.0
"""A marked box needs at least this many pixels inside the frame, in each direction."""


class Box(NamedTuple):
    """An upright rectangle: left, top, width and height, in pixels.

    Example:
        x, y, w, h = Box(10, 20, 30, 40).grown(2)  # -5, 0, 60, 80
    """

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, cx: float, cy: float, w: float, h: float) -> "Box":
        """The box of this size with its centre at (cx, cy)."""
        return cls(cx - w / 2, cy - h / 2, w, h)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        return self.w * self.h

    def grown(self, across: float, down: float | None = None) -> "Box":
        """The same centre, with the sides multiplied by these factors."""
        return Box.around(
            *self.centre, self.w * across, self.h * (across if down is None else down)
        )

    def scaled(self, across: float, down: float | None = None) -> "Box":
        """The same part of a picture that was resized by these factors."""
        down = across if down is None else down
        return Box(self.x * across, self.y * down, self.w * across, self.h * down)

    def toward(self, other: "Box", shift: float, growth: float) -> "Box":
        """This box, moved and resized by these shares of the way to another."""
        (x, y), (to_x, to_y) = self.centre, other.centre
        w, h = self.w * (other.w / self.w) ** growth, self.h * (other.h / self.h) ** growth
        return Box.around(x + shift * (to_x - x), y + shift * (to_y - y), w, h)

    def distance(self, other: "Box") -> float:
        """How far apart the centres are, in box sides: the boxes meet below 1."""
        (x, y), (to_x, to_y) = self.centre, other.centre
        return 2 * max(abs(to_x - x) / (self.w + other.w), abs(to_y - y) / (self.h + other.h))

    def intersection(self, other: "Box") -> "Box":
        """The part in both boxes; its area is zero when they do not meet."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(left, top, max(right - left, 0.0), max(bottom - top, 0.0))

    def clipped(self, width: float, height: float) -> "Box":
        """The part inside a frame of this size."""
        return self.intersection(Box(0.0, 0.0, width, height))

    def overlap(self, other: "Box") -> float:
        """Intersection over union (IoU), 0 to 1."""
        return float(iou(self, other))


def iou(a: Iterable[Any], b: Iterable[Any]) -> NDArray[np.float64]:
    """Intersection over union, 0 to 1, of boxes given as x, y, w, h. It is 0 for a box of NaN.

    Each of the four may be a number or an array, and they broadcast:

        iou(boxes.T, truth.T)  # two (n, 4) arrays give (n,)
        iou(boxes.T, Box(10, 20, 30, 40))
    """
    (ax, ay, aw, ah), (bx, by, bw, bh) = a, b
    across = np.fmax(np.minimum(ax + aw, bx + bw) - np.maximum(ax, bx), 0.0)
    down = np.fmax(np.minimum(ay + ah, by + bh) - np.maximum(ay, by), 0.0)
    shared = across * down
    # Rounding can put the union below the intersection, and empty boxes have none.
    ratio: NDArray[np.float64] = shared / np.fmax(aw * ah + bw * bh - shared, shared + 1e-300)
    return ratio


def checked_box(values: Iterable[float], width: int, height: int) -> Box:
    """A user's x, y, w, h, clipped to the frame; ValueError if it marks nothing there."""
    frame = f"the {width}x{height} frame"
    try:
        # Text is iterable too, but "1234" is not the box (1, 2, 3, 4).
        box = Box(*map(float, [] if isinstance(values, str | bytes) else values))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"box {values!r} on {frame} is not four numbers x, y, w, h") from None
    name = "box ({:g}, {:g}, {:g}, {:g})".format(*box)
    if not all(map(math.isfinite, box)):
        raise ValueError(f"{name} on {frame} is not finite")
    if min(box.w, box.h) <= 0:
        raise ValueError(f"{name} on {frame} is empty: width and height must be positive")
    inside = box.clipped(width, height)
    if min(inside.w, inside.h) < MIN_SIDE - 1e-9:
        raise ValueError(f"{name} has less than one pixel inside {frame}")
    return inside


def same_aspect(a: tuple[int, int], b: tuple[int, int]) -> bool:
    """Whether two frame sizes have one shape, to the 1% that rounding a resize can cost."""
    return math.isclose(a[0] * b[1], a[1] * b[0], rel_tol=0.01)
