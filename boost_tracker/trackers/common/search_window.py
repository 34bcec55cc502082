"""The neighbourhood of a box, cropped to a fixed size so that any target costs the same."""

import math

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

MIN_SIDE = 4.0
"""A box does not shrink below this many pixels."""


class SearchWindow:
    """A square crop around a box.

    Attributes:
        region: The part of the frame that was cropped.
        pixels: The crop, BGR.
        box: The box, in the crop's pixels.
        visible: The frame, in the crop's pixels.
    """

    def __init__(self, frame: Frame, box: Box, margin: float, side: int) -> None:
        """Widen and heighten the box by `margin` times the side of a square of its area.

        A thin target moves as far across as along. The limits leave it some pixels in the crop,
        and some background.
        """
        extra = margin * math.sqrt(box.area)
        across = 1 + min(max(extra / box.w, 0.5), 3.0)
        down = 1 + min(max(extra / box.h, 0.5), 3.0)
        self.region = x, y, w, h = box.grown(across, down)
        self.pixels = frame.crop(self.region, side, side)
        self.box = Box.around(side / 2, side / 2, side / across, side / down)
        self._zoom = kx, ky = side / w, side / h
        self._frame_size = frame.size
        self.visible = Box(-x * kx, -y * ky, frame.width * kx, frame.height * ky)

    def in_crop(self, box: Box) -> Box:
        """A box of the frame in the crop's pixels."""
        return box._replace(x=box.x - self.region.x, y=box.y - self.region.y).scaled(*self._zoom)

    def in_frame(self, box: Box) -> Box:
        """A box of the crop in the frame's pixels, no larger than the frame and centred in it."""
        (cx, cy), (kx, ky), (width, height) = box.centre, self._zoom, self._frame_size
        return Box.around(
            min(max(self.region.x + cx / kx, 0), width),
            min(max(self.region.y + cy / ky, 0), height),
            min(max(box.w / kx, min(MIN_SIDE, self.box.w / kx)), width),
            min(max(box.h / ky, min(MIN_SIDE, self.box.h / ky)), height),
        )
