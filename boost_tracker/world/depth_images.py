"""Pairs each frame with an aligned depth image."""

from collections import deque
from typing import Any, NamedTuple

from numpy.typing import NDArray

from boost_tracker.geometry import same_aspect
from boost_tracker.imaging.decoding import decode_depth
from boost_tracker.world.transforms import stamp_of

DEPTH_FRAMES = 8
"""How many of the newest depth images are kept."""
SAME_EXPOSURE = 0.01
"""Seconds within which a depth image and a frame are a pair."""


class Depth(NamedTuple):
    """A depth image, (H, W) uint16 millimetres or float32 metres, and its stamp in seconds."""

    image: NDArray[Any]
    stamp: float


class DepthImages:
    """The newest depth messages. Each is decoded once, when a frame first needs it.

    Attributes:
        messages: Images or compressedDepth, oldest first.
    """

    def __init__(self) -> None:
        self.messages: deque[Any] = deque(maxlen=DEPTH_FRAMES)
        self._decoded: tuple[Any, Depth] | None = None

    def matching(self, header: Any, size: tuple[int, int], tolerance: float) -> Depth:
        """The depth for the frame with this header and size; ValueError says why none will do.

        The same message gives the same object.
        """
        stamp = stamp_of(header)

        def rank(message: Any) -> tuple[bool, bool, float]:
            """A live node does not wait for a later exposure, so a bag's comes last too."""
            lag = stamp - stamp_of(message.header)
            return abs(lag) > tolerance, lag < -SAME_EXPOSURE, abs(lag)

        # Reversed, so that the newest wins when a driver leaves its stamps at zero.
        message = min(reversed(self.messages), key=rank, default=None)
        if message is None:
            raise ValueError("no depth image has arrived")
        if message.header.frame_id.lstrip("/") != header.frame_id.lstrip("/"):
            raise ValueError(
                f"depth is not aligned to the image: its frame_id is {message.header.frame_id!r}, "
                f"the image's {header.frame_id!r}; use the driver's aligned depth topic"
            )
        if abs(lag := stamp - stamp_of(message.header)) > tolerance:
            raise ValueError(
                f"depth is stale: the nearest is {abs(lag):.3f} s "
                f"{'older' if lag > 0 else 'newer'} than the image (limit {tolerance:g} s)"
            )
        if self._decoded is None or self._decoded[0] is not message:
            self._decoded = message, Depth(decode_depth(message), stamp_of(message.header))
        height, width = (depth := self._decoded[1]).image.shape
        if not same_aspect((width, height), size):
            raise ValueError(
                f"depth is not aligned to the image: it is {width}x{height}, "
                f"the image {size[0]}x{size[1]}; use the driver's aligned depth topic"
            )
        return depth
