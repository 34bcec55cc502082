"""Hard events, staged on labelled footage so that the truth stays known.

A protocol is a generator over (pixels, box) pairs. Pixels are BGR (H, W, 3) or grey (H, W) uint8,
and the box is None while the target is absent. The first pair has a box. Times are in frames from
that pair, and a protocol answers each pair before it asks for the next.

Example:
    for pixels, box in cover(footage, start=30, back=60):
        ...
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box

Pixels = NDArray[Any]
Pair = tuple[Pixels, Box | None]
Footage = Iterable[Pair]
Staged = Iterator[Pair]
Protocol = Callable[[Footage], Staged]
Occluder = Pixels | Literal["scene", "target"]
"""A picture with the footage's channels, a textured part of the scene, or the target upturned."""

LENGTH = 150
"""Frames in a protocol, unless it says otherwise."""
VANISH_RETURN = 145
"""The frame on which `vanish` brings the target back."""
LARGE_TARGET = 0.2
"""From this share of the picture's side on, `zoom` shrinks the target, which would not fit."""
HIDDEN_SHARE = 0.8
"""A target counts as absent while an occluder hides this much of its box."""


def plain(footage: Footage) -> Staged:
    """All of it, untouched."""
    yield from footage


def steady(footage: Footage, length: int | None = LENGTH) -> Staged:
    """The first frames, untouched: what the other protocols are compared with."""
    yield from islice(footage, length)


def vanish(
    footage: Footage,
    start: int = 100,
    back: int = VANISH_RETURN,
    length: int | None = 300,
    seed: int = 0,
) -> Staged:
    """The target is painted over with what is beside it, and from `back` on moves elsewhere."""
    # As shares of the frame: far outside any search window, yet inside the picture.
    shares, jump = np.random.default_rng(seed).uniform((0.25, 0.05), (0.45, 0.3)), None
    for index, (pixels, box) in enumerate(islice(footage, length)):
        if index < start or box is None:
            yield pixels, box
            continue
        size = np.array(_size(pixels))
        inward = np.where(np.array(box.centre) < size / 2, 1, -1)
        without = _inlaid(pixels, box, pixels, -1.5 * inward[0] * box.w, 0)
        if index < back:
            yield without, None
            continue
        jump = inward * size * shares if jump is None else jump
        corner = np.clip(jump + box[:2], 0, size - box[2:])
        dx, dy = np.round(corner - box[:2]).tolist()
        moved = Box(box.x + dx, box.y + dy, box.w, box.h)
        yield _inlaid(without, moved, pixels, dx, dy), moved


def roll(
    footage: Footage,
    start: int = 30,
    degrees: float = 45,
    frames: int = 10,
    length: int | None = LENGTH,
) -> Staged:
    """The camera banks about the target over so many frames, and stays so."""
    for index, (pixels, box, centre) in enumerate(_centred(footage, length)):
        progress = _ramp(index - start, frames)
        yield _turned(pixels, box, centre, degrees * progress, 1.0)


def zoom(
    footage: Footage,
    start: int = 30,
    step: float = 1.05,
    frames: int = 18,
    length: int | None = LENGTH,
) -> Staged:
    """The picture grows about the target by `step` a frame. With a large target it shrinks."""
    factor = None
    for index, (pixels, box, centre) in enumerate(_centred(footage, length)):
        progress = _ramp(index - start, frames)
        if factor is None and box:
            width, height = _size(pixels)
            large = max(box.w / width, box.h / height) >= LARGE_TARGET
            factor = step ** (-frames if large else frames)
        yield _turned(pixels, box, centre, 0.0, (factor or 1.0) ** progress)


def night(
    footage: Footage,
    start: int = 30,
    end: int = 100,
    gain: float = 0.6,
    noise: float = 3.0,
    length: int | None = LENGTH,
) -> Staged:
    """The picture is grey, darker and noisy for a while. `noise` is a deviation in grey levels."""
    random = np.random.default_rng(0)
    for index, (pixels, box) in enumerate(islice(footage, length)):
        if start <= index < end:
            colour = pixels.ndim == 3
            grey: Pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if colour else pixels
            dark = (gain * grey + random.normal(0, noise, grey.shape)).clip(0, 255).astype(np.uint8)
            pixels = cv2.cvtColor(dark, cv2.COLOR_GRAY2BGR) if colour else dark
        yield pixels, box


def pan(
    footage: Footage, every: int = 2, swing: float = 0.08, length: int | None = LENGTH
) -> Staged:
    """Every few frames, from a camera that swings by up to this share of the width between two.

    The picture moves inside a larger frame, so that the target never leaves it.
    """
    reach = np.array([0.2, 0.1])  # To each side, as shares of the width and the height.
    rates = np.array([1, 0.7])  # Unequal, so that the path is no straight line.
    for index, (pixels, box) in enumerate(islice(footage, 0, length, every)):
        size = np.array(_size(pixels))
        dx, dy = np.round(reach * size * (1 + np.sin(index * swing / reach[0] * rates))).tolist()
        width, height = ((1 + 2 * reach) * size).astype(int).tolist()
        moved = _warped(pixels, np.array([[1, 0, dx], [0, 1, dy]]), (width, height))
        yield moved, box and Box(box.x + dx, box.y + dy, box.w, box.h)


def cover(
    footage: Footage,
    start: int = 60,
    back: int = 105,
    slide: int = 6,
    size: float = 1.6,
    occluder: Occluder = "scene",
    length: int | None = LENGTH,
) -> Staged:
    """An occluder `size` times the box slides over the target, and from `back` slides on."""

    def place(index: int) -> float:
        return _ramp(index + 1 - start, slide) + _ramp(index + 1 - back, slide) - 1

    return _occluded(islice(footage, length), place, size, occluder)


def cross(
    footage: Footage,
    start: int = 60,
    frames: int = 30,
    size: float = 1.25,
    occluder: Occluder = "scene",
    length: int | None = LENGTH,
) -> Staged:
    """An occluder `size` times the box passes in front of the target at an even speed."""

    def place(index: int) -> float:
        return 2 * _ramp(index + 1 - start, frames) - 1

    return _occluded(islice(footage, length), place, size, occluder)


def blackout(
    footage: Footage, start: int = 60, back: int = 105, length: int | None = LENGTH
) -> Staged:
    """The lens is covered for a while."""
    for index, (pixels, box) in enumerate(islice(footage, length)):
        yield (pixels // 32, None) if start <= index < back else (pixels, box)


PROTOCOLS: dict[str, Protocol] = {
    each.__name__: each
    for each in (plain, steady, vanish, roll, zoom, night, pan, cover, cross, blackout)
}
_SHORTEST = {
    "vanish": 190,
    "cover": 120,
    "blackout": 120,
    "cross": 90,
    "roll": 40,
    "zoom": 40,
    "night": 40,
}
"""Frames that a protocol needs for its event to play out."""


def misfit(name: str, present: list[bool]) -> str:
    """Why a run of the named protocol tested nothing, if so. `present` flags each frame."""
    if len(present) < (needed := _SHORTEST.get(name, 0)):
        return f"{name} needs {needed} frames from the first box, and it has {len(present)}"
    if name == "vanish" and not all(present[VANISH_RETURN:][:30]):
        return "its target is absent when vanish would bring it back"
    return ""


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _ramp(elapsed: int, frames: int) -> float:
    """0 before an event, rising to 1 over its frames."""
    return min(max(elapsed / frames, 0.0), 1.0)


def _warped(pixels: Pixels, matrix: NDArray[Any], size: tuple[int, int]) -> Pixels:
    return cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _inlaid(pixels: Pixels, box: Box, source: Pixels, dx: float, dy: float) -> Pixels:
    """A copy in which the box shows `source` moved by (dx, dy), fading out over a quarter of it."""
    (columns, across), (rows, down) = (
        (np.flatnonzero(fade > 0), np.minimum(fade[fade > 0], 1))
        for extent, middle, side in zip(_size(pixels), box.centre, box[2:], strict=True)
        for fade in [3 - 4 * np.abs(np.arange(extent) + 0.5 - middle) / side]
    )
    result = pixels.copy()
    if len(rows) and len(columns):
        part = result[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        shift = np.array([[1, 0, round(dx) - columns[0]], [0, 1, round(dy) - rows[0]]], float)
        weights = np.outer(down, across).astype(np.float32)
        part[:] = cv2.blendLinear(_warped(source, shift, _size(part)), part, weights, 1 - weights)
    return result


def _centred(
    footage: Footage, length: int | None
) -> Iterator[tuple[Pixels, Box | None, tuple[float, float]]]:
    """Each pair, with the centre of the last box so far."""
    centre = 0.0, 0.0
    for pixels, box in islice(footage, length):
        centre = box.centre if box else centre
        yield pixels, box, centre


def _turned(
    pixels: Pixels, box: Box | None, centre: tuple[float, float], degrees: float, scale: float
) -> Pair:
    """Turned and scaled about `centre`. The new box bounds the ellipse inside the old one."""
    matrix = cv2.getRotationMatrix2D(centre, degrees, scale)
    if box:
        box = Box.around(*centre, *np.linalg.norm(matrix[:, :2] * box[2:], axis=1).tolist())
    return _warped(pixels, matrix, _size(pixels)), box


def _occluded(
    footage: Footage, path: Callable[[int], float], size: float, occluder: Occluder
) -> Staged:
    """`path` gives each frame a place from -1, left of the target, to 1. The ends are not drawn."""
    picture = None if isinstance(occluder, str) else occluder
    for index, (pixels, box) in enumerate(footage):
        place = path(index)
        if picture is None and box:
            picture = _cut(pixels, box)[::-1] if occluder == "target" else _scenery(pixels, box)
        if box is None or picture is None or abs(place) == 1:
            yield pixels, box
            continue
        x, y, w, h = box.grown(size)
        where = Box(x + place * (w + box.w) / 2, y, w, h)
        drawn = _pasted(pixels, picture, where)
        yield drawn, None if box.intersection(where).area >= HIDDEN_SHARE * box.area else box


def _pasted(pixels: Pixels, picture: Pixels, where: Box) -> Pixels:
    """A copy with the picture stretched over a box."""
    result, (columns, rows) = pixels.copy(), _size(picture)
    x, y, w, h = map(round, where.clipped(*_size(pixels)))
    if (part := result[y : y + h, x : x + w]).size:
        matrix = np.array([[where.w / columns, 0, where.x - x], [0, where.h / rows, where.y - y]])
        part[:] = _warped(picture, matrix, _size(part))
    return result


def _cut(pixels: Pixels, box: Box) -> Pixels:
    # Two pixels at least, or there is nothing to interpolate between.
    return cv2.getRectSubPix(pixels, (max(round(box.w), 2), max(round(box.h), 2)), box.centre)


def _scenery(pixels: Pixels, target: Box) -> Pixels:
    """Of some patches of the target's size, the most textured among those furthest off it."""
    (width, height), shares = _size(pixels), np.linspace(0, 1, 5).tolist()
    boxes = [
        target._replace(x=across * (width - target.w), y=down * (height - target.h))
        for across, down in product(shares, shares)
    ]
    best = max(
        boxes, key=lambda b: (-target.intersection(b).area, _cut(pixels, b).std((0, 1)).sum())
    )
    return _cut(pixels, best)
