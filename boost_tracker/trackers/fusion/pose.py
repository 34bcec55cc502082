"""A box that may be turned in the picture."""

import math
from typing import NamedTuple

from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import SMALLEST_SIDE


class Pose(NamedTuple):
    """A centre and two sides in pixels, and an angle in radians, clockwise as seen."""

    x: float
    y: float
    w: float
    h: float
    angle: float = 0.0

    @classmethod
    def of(cls, box: Box) -> "Pose":
        return cls(*box.centre, box.w, box.h)

    @property
    def box(self) -> Box:
        """The upright bounds of the ellipse that fills the pose."""
        x, y, w, h, angle = self
        cosine, sine = math.cos(angle), math.sin(angle)
        w, h = math.hypot(cosine * w, sine * h), math.hypot(sine * w, cosine * h)
        return Box(x - w / 2, y - h / 2, w, h)

    @property
    def side(self) -> float:
        """Of the square with the same area."""
        return math.sqrt(self.w * self.h)

    def changed(
        self,
        right: float = 0.0,
        down: float = 0.0,
        wider: float = 0.0,
        higher: float = 0.0,
        turn: float = 0.0,
    ) -> "Pose":
        """Moved along its own axes by shares of its sides, resized by log ratios, and turned."""
        x, y, w, h, angle = self
        cosine, sine, dx, dy = math.cos(angle), math.sin(angle), right * w, down * h
        x, y = x + cosine * dx - sine * dy, y + sine * dx + cosine * dy
        return Pose(x, y, w * math.exp(wider), h * math.exp(higher), angle + turn)

    def offset_of(self, x: float, y: float) -> tuple[float, float]:
        """The `right` and `down` that would move the centre to a point."""
        cosine, sine, dx, dy = math.cos(self.angle), math.sin(self.angle), x - self.x, y - self.y
        return (cosine * dx + sine * dy) / self.w, (cosine * dy - sine * dx) / self.h

    def fitted(self, width: float, height: float) -> "Pose":
        """The nearest pose that is centred in a frame of this size, and neither huge nor a dot."""
        x, y, w, h, angle = self
        most = max(width, height)
        w, h = min(max(w, SMALLEST_SIDE), most), min(max(h, SMALLEST_SIDE), most)
        return Pose(min(max(x, 0.0), width), min(max(y, 0.0), height), w, h, angle)
