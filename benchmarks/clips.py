"""The simulated hall at any frame size, so that no footage has to be downloaded."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.sources.simulation import RATE, Pose2, Scene

T = TypeVar("T")
Size = tuple[int, int]
Pixels = NDArray[np.uint8]

VGA, FULL_HD, UHD = (640, 480), (1920, 1080), (3840, 2160)
FRAMES = 24
"""Of a clip. At 4K they take 600 MB."""
DRAWN_WIDTH = 640
_SETS_OFF = 1.0
"""Seconds into the story."""
_CACHE_BYTES = 128 << 20


class Clip(NamedTuple):
    """Frames, and the target's box and the depth in millimetres in the first."""

    frames: list[Pixels]
    box: Box
    depth: NDArray[np.uint16]


def clip(size: Size, frames: int = FRAMES) -> Clip:
    """The target walks off. Sizes of one aspect show the same picture."""
    views = _views(round(DRAWN_WIDTH * size[1] / size[0]), 0.0)
    depth = cv2.resize(views[0].depth, size, interpolation=cv2.INTER_NEAREST)
    box = views[0].box.scaled(size[0] / DRAWN_WIDTH)
    return Clip([_resized(view.pixels, size) for view in views[:frames]], box, depth)


def without_target(size: Size) -> list[Pixels]:
    """The other side of the hall."""
    views = _views(round(DRAWN_WIDTH * size[1] / size[0]), math.pi)
    return [_resized(view.pixels, size) for view in views]


def spread(box: Box, count: int) -> list[Box]:
    """So many different boxes on one target."""
    return [box.grown(1 - number / 50) for number in range(count)]


def looped(frames: Sequence[T], count: int | None) -> Iterator[T]:
    """Forwards and backwards, so that the target never jumps. None is for ever."""
    return itertools.islice(itertools.cycle([*frames, *frames[-2:0:-1]]), count)


def cold(frames: Sequence[T], passes: int) -> Iterator[T]:
    """The frames after the first, forwards and back. None is in the CPU's cache when it comes."""
    for number in range(passes):
        _ballast().sum()
        yield from frames[-2::-1] if number % 2 else frames[1:]


def name_of(size: Size) -> str:
    return "{}×{}".format(*size)


@cache
def _views(height: int, heading: float) -> list[Any]:
    scene = Scene(DRAWN_WIDTH, height)
    return [
        scene.view(_SETS_OFF + number / RATE, Pose2(yaw=heading + 0.003 * number))
        for number in range(FRAMES)
    ]


def _resized(pixels: Pixels, size: Size) -> Pixels:
    """In plain memory, as a message's data is. NumPy would ask for huge pages, which are faster."""
    out = np.frombuffer(bytearray(3 * size[0] * size[1]), np.uint8).reshape(*size[::-1], 3)
    cv2.resize(pixels, size, out)
    return out


@cache
def _ballast() -> NDArray[np.int64]:
    return np.ones(_CACHE_BYTES // 8, np.int64)
