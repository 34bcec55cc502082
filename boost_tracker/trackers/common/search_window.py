"""The neighbourhood of a box, cropped to a fixed size so that any target costs the same."""

import math

from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import SMALLEST_SIDE, Crop
from boost_tracker.imaging.frame import Frame


class SearchWindow(Crop):
    """A square crop around a box.

    Attributes:
        box: The box, in the crop's pixels.
    """

    def __init__(self, frame: Frame, box: Box, margin: float, side: int) -> None:
        """Widen and heighten the box by `margin` times the side of a square of its area.

        Both sides get the same margin, since a thin target may move as far in either direction. It
        is limited so that the crop keeps some pixels of the target and some of the background.
        """
        extra = margin * math.sqrt(box.area)
        across = 1 + min(max(extra / box.w, 0.5), 3.0)
        down = 1 + min(max(extra / box.h, 0.5), 3.0)
        super().__init__(frame, box.grown(across, down), side, side)
        self.box = Box.around(side / 2, side / 2, side / across, side / down)
        self._least = min(box.w, SMALLEST_SIDE), min(box.h, SMALLEST_SIDE)

    def placed(self, box: Box) -> Box:
        """As `in_frame`, but centred in the frame, no larger than it, and not shrunk to nothing."""
        box, (_, _, width, height) = self.in_frame(box), self._bounds
        x, y = box.centre
        return Box.around(
            min(max(x, 0), width),
            min(max(y, 0), height),
            min(max(box.w, self._least[0]), width),
            min(max(box.h, self._least[1]), height),
        )
