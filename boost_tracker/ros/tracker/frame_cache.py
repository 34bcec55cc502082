"""The last seconds of frames, kept as they arrived, for boxes that come late."""

from collections import deque
from typing import Any, NamedTuple

from boost_tracker.limits import MAX_CACHED_FRAMES

DENSE_SECONDS = 0.5
"""Frames this new are never thinned out: a detector's box needs its exact frame."""
THINNED_GAP = 0.14
"""The longest gap that thinning leaves, in seconds: every fourth frame of a 30 Hz camera."""


def seconds_of(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


class Shot(NamedTuple):
    """An Image or CompressedImage, and its stamp in seconds."""

    stamp: float
    message: Any


class FrameCache:
    """Shots in order of their stamps, bounded in time, bytes and number. The newest stays."""

    def __init__(self, seconds: float, max_bytes: int) -> None:
        self.seconds, self.max_bytes = seconds, max_bytes
        self.shots: deque[Shot] = deque()
        self.bytes = 0

    def add(self, shot: Shot) -> None:
        shots = self.shots
        if shots and shot.stamp < shots[-1].stamp:
            self.clear()
        elif shots and shot.stamp == shots[-1].stamp:
            self.remove(-1)
        shots.append(shot)
        self.bytes += len(shot.message.data)
        while shot.stamp - shots[0].stamp > self.seconds or len(shots) > MAX_CACHED_FRAMES:
            self.remove(0)
        while self.bytes > self.max_bytes and len(shots) > 1:
            self.remove(self._least_missed())

    def remove(self, index: int) -> None:
        self.bytes -= len(self.shots[index].message.data)
        del self.shots[index]

    def clear(self) -> None:
        self.shots.clear()
        self.bytes = 0

    def nearest(self, stamp: float, tolerance: float) -> Shot:
        """The shot for a box with this stamp; ValueError says by how much it misses."""
        shot = min(self.shots, key=lambda shot: abs(shot.stamp - stamp))
        if abs(shot.stamp - stamp) <= tolerance:
            return shot
        oldest, newest = self.shots[0].stamp, self.shots[-1].stamp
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
            f"its stamp is {abs(shot.stamp - stamp):.3f} s from the nearest frame's, "
            f"and stamp_tolerance is {tolerance:g} s"
        )

    def after(self, shot: Shot) -> list[Shot]:
        return [later for later in self.shots if later.stamp > shot.stamp]

    def _least_missed(self) -> int:
        """The oldest shot whose neighbours can stand in for it, or else the oldest of all."""
        stamps = [shot.stamp for shot in self.shots]
        for index in range(1, len(stamps) - 1):
            if stamps[-1] - stamps[index] < DENSE_SECONDS:
                break
            if stamps[index + 1] - stamps[index - 1] <= THINNED_GAP:
                return index
        return 0
