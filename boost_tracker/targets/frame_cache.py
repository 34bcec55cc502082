"""The last seconds of frames, kept as they arrived, for boxes that come late."""

from collections import deque
from typing import Any, NamedTuple

from boost_tracker.limits import MAX_CACHED_FRAMES
from boost_tracker.targets.stream_clock import Moment

DENSE_SECONDS = 0.5
"""Frames this new are never thinned out: a detector's box needs its exact frame."""
THINNED_GAP = 0.14
"""The longest gap that thinning leaves, in seconds: every fourth frame of a 30 Hz camera."""


class CachedFrame(NamedTuple):
    """A frame that may not have been decoded yet.

    Attributes:
        stamp: In seconds.
        message: An Image, a CompressedImage or an array: anything whose `data` is a buffer.
        arrival: When it came, in seconds on a steady clock.
        camera_stamp: The stamp that it came with, if that was replaced.
    """

    stamp: float
    message: Any
    arrival: float = 0.0
    camera_stamp: float | None = None

    @property
    def moment(self) -> Moment:
        return Moment(self.stamp, self.arrival)

    @property
    def bytes(self) -> int:
        return memoryview(self.message.data).nbytes


class FrameCache:
    """Frames in order of their stamps, bounded in time, bytes and number. The newest stays."""

    def __init__(self, seconds: float, max_bytes: int) -> None:
        self.seconds, self.max_bytes = seconds, max_bytes
        self.frames: deque[CachedFrame] = deque()
        self.bytes = 0

    def add(self, frame: CachedFrame) -> None:
        """After a step back in the stamps, only the frames whose stamps will come again go."""
        frames = self.frames
        while frames and frame.stamp <= frames[-1].stamp:
            self.remove(-1)
        frames.append(frame)
        self.bytes += frame.bytes
        while frame.stamp - frames[0].stamp > self.seconds or len(frames) > MAX_CACHED_FRAMES:
            self.remove(0)
        while self.bytes > self.max_bytes and len(frames) > 1:
            self.remove(self._least_missed())

    def remove(self, index: int) -> None:
        self.bytes -= self.frames[index].bytes
        del self.frames[index]

    def clear(self) -> None:
        self.frames.clear()
        self.bytes = 0

    def nearest(self, stamp: float, tolerance: float) -> CachedFrame:
        """The frame for a box with this stamp; ValueError says by how much it misses."""
        frame = min(self.frames, key=lambda frame: abs(frame.stamp - stamp))
        if abs(frame.stamp - stamp) <= tolerance:
            return frame
        oldest, newest = self.frames[0].stamp, self.frames[-1].stamp
        if stamp > newest:
            raise ValueError(
                f"its stamp is {stamp - newest:.2f} s ahead of the newest frame's; "
                "copy the image's stamp, or send zero for the newest frame"
            )
        if stamp < oldest:
            raise ValueError(
                f"it came with a delay of {newest - stamp:.2f} s, and the cache holds "
                f"{newest - oldest:.2f} s (cache_seconds, cache_megabytes)"
            )
        raise ValueError(
            f"its stamp is {abs(frame.stamp - stamp):.3f} s from the nearest frame's, "
            f"and stamp_tolerance is {tolerance:g} s"
        )

    def own_stamp(self, stamp: float) -> float:
        """A box's stamp on the cache's clock, where frames were stamped anew on arrival.

        A box may copy its stamp from one of our outputs, or from the camera's image.
        """
        offsets = [
            (abs(frame.camera_stamp - stamp), frame.stamp + (stamp - frame.camera_stamp))
            for frame in self.frames
            if frame.camera_stamp is not None
        ]
        # A stamp that has been through floating-point seconds comes back a little off.
        if not (stamp and offsets) or any(abs(each.stamp - stamp) < 1e-6 for each in self.frames):
            return stamp
        return min(offsets)[1]

    def after(self, frame: CachedFrame) -> list[CachedFrame]:
        return [later for later in self.frames if later.stamp > frame.stamp]

    def _least_missed(self) -> int:
        """The oldest frame whose removal leaves a short gap, or else the oldest of all."""
        stamps = [frame.stamp for frame in self.frames]
        for index in range(1, len(stamps) - 1):
            if stamps[-1] - stamps[index] < DENSE_SECONDS:
                break
            if stamps[index + 1] - stamps[index - 1] <= THINNED_GAP:
                return index
        return 0
