"""A region of a frame at a fixed resolution, and boxes between its pixels and the frame's."""

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

SMALLEST_SIDE = 4.0
"""Pixels. Smaller boxes hold too little to recognise, and a frame has too many of them."""


class Crop:
    """A region resampled to a given size, so that the cost of using it is the same for any target.

    Attributes:
        region: The part of the frame that was cropped, in the frame's pixels.
        pixels: (height, width, 3) BGR. Outside the frame its border repeats.
    """

    def __init__(self, frame: Frame, region: Box, width: int, height: int) -> None:
        self.region = region
        self.pixels = frame.crop(region, width, height)
        self._zoom = width / region.w, height / region.h
        self._bounds = frame.bounds

    @property
    def visible(self) -> Box:
        """The whole frame, in the crop's pixels."""
        return self.in_crop(self._bounds)

    def in_crop(self, box: Box) -> Box:
        """A box of the frame, in the crop's pixels."""
        (x, y, w, h), (kx, ky) = box, self._zoom
        return Box((x - self.region.x) * kx, (y - self.region.y) * ky, w * kx, h * ky)

    def in_frame(self, box: Box) -> Box:
        """A box of the crop, in the frame's pixels."""
        (x, y, w, h), (kx, ky) = box, self._zoom
        return Box(self.region.x + x / kx, self.region.y + y / ky, w / kx, h / ky)


def fitted(box: Box, frame: Frame) -> Box:
    """The nearest box that is centred in the frame, no larger than it and not too small to use."""
    x, y = box.centre
    w, h = min(box.w, frame.width), min(box.h, frame.height)
    x, y = min(max(x, 0), frame.width), min(max(y, 0), frame.height)
    return Box.around(x, y, max(w, SMALLEST_SIDE), max(h, SMALLEST_SIDE))
