"""One camera frame, as trackers see it."""

import copy
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.resample import resample
from boost_tracker.limits import check_frame_size

T = TypeVar("T")


class Frame:
    """Checked BGR or grey pixels, and the work on them that several targets can share.

    Trackers read pixels only through `crop`, so their cost does not follow the camera's
    resolution, and they go on unchanged when that resolution changes.
    """

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        if not isinstance(pixels, np.ndarray):
            raise ValueError(f"a frame must be a NumPy array, not {type(pixels).__name__}")
        if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,)):
            raise ValueError(
                f"a frame must be BGR or grey uint8, not {pixels.dtype} of shape {pixels.shape}"
            )
        self.height, self.width = pixels.shape[:2]
        check_frame_size(self.width, self.height)
        self.pixels = np.ascontiguousarray(pixels).reshape(self.height, self.width, -1)
        self._shared: dict[Hashable, Any] = {}

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, in the units of this frame's boxes."""
        return self.width, self.height

    @property
    def bounds(self) -> Box:
        return Box(0.0, 0.0, self.width, self.height)

    def measured_as(self, size: tuple[int, int]) -> "Frame":
        """The same pixels, with boxes given as if the frame had this width and height."""
        if size == self.size:
            return self
        other = copy.copy(self)
        other.width, other.height = size
        return other

    def crop(self, region: Box, width: int, height: int) -> NDArray[np.uint8]:
        """The region resampled to (height, width, 3) BGR. Outside the frame its border repeats."""
        rows, columns = self.pixels.shape[:2]
        out = np.empty((height, width, 3), np.uint8)
        resample(self.pixels, *region.scaled(columns / self.width, rows / self.height), out)
        return out

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns, computed once for all the targets on this frame. Do not alter it."""
        key = key, self.size
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])
