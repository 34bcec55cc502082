"""Random episodes cut from labelled footage, most with an event staged on them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from boost_tracker.evaluation import protocols
from boost_tracker.geometry import Box

LENGTH = 130
"""Frames in an episode."""
TARGET_SIDE = 48
"""Footage is shrunk to a target of this many pixels, which is more than the trackers look at."""


class Clip(NamedTuple):
    """A sequence: (frames, H, W, 3) pixels, and (frames, 4) boxes with NaN for absence."""

    name: str
    frames: np.ndarray
    boxes: np.ndarray


class Step(NamedTuple):
    """A frame, the true box if there is one, and the share of it that is not hidden."""

    pixels: np.ndarray
    box: Box | None
    visible: float = 1.0


def whole(clip: Clip) -> Iterator[Step]:
    for pixels, box in zip(clip.frames, clip.boxes, strict=True):
        yield Step(pixels, None if np.isnan(box[0]) else Box(*box.tolist()))


def episode(clip: Clip, others: Sequence[Clip], event: str, random) -> Iterator[Step]:
    """A random stretch of a clip, forward or backward and at some rate, with one of EVENTS."""
    start = int(random.choice([1, 2, 5]) if random.random() < 0.15 else random.integers(10, 50))
    back = start + int(random.integers(10, 55))
    footage = _stretch(clip, random, leaves=event == "leave", cut=start if event == "cut" else 0)
    if event in ("plain", "leave", "cut"):
        staged = footage
    elif event in ("vanish", "decoy"):
        staged = protocols.vanish(footage, start, back, seed=int(random.integers(1 << 30)))
    elif event == "night":
        staged = _relit(footage, start, back + 30, random)
    elif event == "roll":
        staged = protocols.roll(footage, start, random.uniform(-90, 90), random.integers(8, 40))
    elif event == "zoom":
        staged = protocols.zoom(footage, start, random.uniform(1.015, 1.07), random.integers(8, 18))
    elif event == "pan":
        staged = protocols.pan(footage, 1, random.uniform(0.03, 0.12), LENGTH // 2)
    else:
        staged = footage
    if event in ("cover", "cross", "decoy"):
        return _intruded(staged, event, start, back, others, random)
    return (Step(*each) for each in staged)


EVENTS = (
    *("plain", "cover", "vanish", "cross", "night", "decoy", "plain", "leave"),
    *("cover", "roll", "decoy", "cut", "plain", "zoom", "vanish", "pan"),
)
"""Taken in turn."""


def _stretch(clip: Clip, random, leaves: bool, cut: int) -> protocols.Staged:
    """With `leaves`, the picture's edge is put across the target's path. At `cut`, time jumps."""
    count, present = len(clip.boxes), ~np.isnan(clip.boxes[:, 0])
    first = random.choice(np.flatnonzero(clip.boxes[:, 2:].min(axis=1) >= 6))
    steps = np.arange(LENGTH) * random.choice([-3, -2, -1, -1, -1, 1, 1, 1, 2, 3])
    if cut:
        steps[min(cut, random.choice([1, cut])) :] += random.integers(count // 4, count)
    # At an end of the clip, time turns round.
    indices = count - 1 - abs((first + steps) % (2 * count - 2) - (count - 1))
    boxes = clip.boxes[indices]
    side = math.sqrt(np.nanmedian(boxes[:, 2] * boxes[:, 3]))
    low = np.maximum(np.nanmin(boxes[:, :2], axis=0) - 4.5 * side, 0)
    high = np.nanmax(boxes[:, :2] + boxes[:, 2:], axis=0) + 4.5 * side
    high = np.minimum(high, clip.frames.shape[2:0:-1])
    if leaves:
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        travel = centres[np.nanargmax(abs(centres - centres[0]).max(axis=1))] - centres[0]
        axis = int(abs(travel).argmax())
        reach = max(0.55 * boxes[0, 2 + axis], 0.4 * abs(travel[axis]))
        if travel[axis] > 0:
            high[axis] = min(high[axis], centres[0, axis] + reach)
        else:
            low[axis] = max(low[axis], centres[0, axis] - reach)
    (left, top), (right, bottom) = low.astype(int).tolist(), high.astype(int).tolist()
    shrink = max(int(side / TARGET_SIDE), 1)
    right, bottom = right - (right - left) % shrink, bottom - (bottom - top) % shrink
    size = (right - left) // shrink, (bottom - top) // shrink
    for number, (index, (x, y, w, h)) in enumerate(zip(indices, boxes.tolist(), strict=True)):
        pixels = cv2.resize(
            clip.frames[index, top:bottom, left:right], size, interpolation=cv2.INTER_AREA
        )
        box = Box(x - left, y - top, w, h).scaled(1 / shrink)
        inside = box.clipped(*size) if present[index] else None
        yield pixels, inside if inside and (inside.area > 0.4 * box.area or not number) else None


def _relit(footage: protocols.Footage, start: int, end: int, random) -> protocols.Staged:
    """Another exposure and white balance for a while, and often no colour."""
    gains = random.uniform(0.4, 1.4) * random.uniform(0.85, 1.15, 3)
    grey, deviation, noise = random.random() < 0.6, random.uniform(0, 5), None
    matrix = np.outer([gains[1]] * 3, [0.114, 0.587, 0.299]) if grey else np.diag(gains)
    for index, (pixels, box) in enumerate(footage):
        if start <= index < end:
            if noise is None:
                noise = random.normal(0, deviation, (len(pixels) + 16, pixels.shape[1], 1))
                noise = noise.round().astype(np.int16).repeat(3, axis=2)
            shifted = noise[index * 7 % 16 :][: len(pixels)]
            pixels = cv2.add(cv2.transform(pixels, matrix), shifted, dtype=cv2.CV_8U)
        yield pixels, box


def _intruded(
    footage: protocols.Footage, event: str, start: int, back: int, others: Sequence[Clip], random
) -> Iterator[Step]:
    """Something covers the target and moves on, crosses it, or stands aside as a decoy."""
    kind = random.choice(["scene", "other", "recoloured", "patchwork"])
    sizes = random.uniform(0.85, 1.15, 2) * (1 if event == "decoy" else random.uniform(1.3, 1.9))
    slide = math.exp(random.uniform(math.log(4), math.log(60)))
    turn = random.choice([0, math.pi, random.uniform(0, math.tau)])
    direction = np.array([math.cos(turn), math.sin(turn)])
    direction /= abs(direction).max()
    enters = random.choice([0, start + 5]) if event == "decoy" else 1
    back += (event == "cover") * int(slide)
    # Scenery is often foliage or a fence, through which some of the target shows.
    solid = random.random(random.integers(6, 20, 2)) < (
        random.uniform(0.6, 1.1) if kind == "scene" else 1
    )
    pictures, anchor, aside = None, None, None
    for index, (pixels, box) in enumerate(footage):
        if box is not None:
            anchor = box if anchor is None else anchor.toward(box, 0.25, 0.1)
        if pictures is None:
            pictures = _pictures(kind, pixels, box, others, random)
            bounds = np.array(pixels.shape[1::-1])
            spots = random.uniform(0.1, 0.9, (20, 2)) * bounds
            gaps = (abs(spots - box.centre) / box[2:]).max(axis=1)
            aside = spots[np.argmin(abs(gaps - random.uniform(1.6, 4)))]
        if event == "decoy":
            centre = aside + 0.01 * index * direction * anchor[2:]
        else:
            place = (index - start) / slide - 1
            if event == "cover":
                place = min(place, 0) + max(index - back, 0) / min(slide, 15)
            centre = anchor.centre + place * direction * (1 + sizes) / 2 * anchor[2:]
        where, visible = Box.around(*centre, *(sizes * anchor[2:])), 1.0
        if index >= enters:
            picture = pictures[
                abs((index + len(pictures)) % (2 * len(pictures)) - len(pictures)) - 1
            ]
            pixels = _pasted(pixels, picture, where, 30 if kind == "patchwork" else 6, solid)
            hidden = box.intersection(where.grown(0.9)).area / box.area if box else 0
            visible -= hidden * solid.mean()
        yield Step(pixels, box if visible > 0.3 or not index else None, visible)


def _pictures(kind: str, pixels: np.ndarray, box: Box, others: Sequence[Clip], random) -> list:
    """What an intruder looks like, frame by frame."""
    if kind == "other":
        clip = others[random.integers(len(others))]
        present = np.flatnonzero(~np.isnan(clip.boxes[:, 0]))
        chosen = present[random.integers(len(present) - 30) :][:30]
        return [_cut(clip.frames[i], Box(*clip.boxes[i].tolist())) for i in chosen]
    if kind == "scene":
        spots = random.uniform(0, 1, (12, 2)) * pixels.shape[1::-1]
        boxes = [Box.around(x, y, box.w, box.h) for x, y in spots.tolist()]
        best = max(boxes, key=lambda b: (-b.overlap(box), _cut(pixels, b).std()))
        return [_cut(pixels, best)[::-1].copy()]
    own = _cut(pixels, box)
    if kind == "patchwork":
        colours = _cut(pixels, box.grown(0.7)).reshape(-1, 3)
        cells = colours[random.integers(len(colours), size=random.integers(4, 14, 2))]
        return [cv2.resize(cells, (64, 64), interpolation=cv2.INTER_NEAREST)]
    # Other clothes: the middle of the picture is dyed, and its outline stays.
    dye = random.uniform(0, 255, 3) - own.mean(axis=(0, 1))
    dye *= random.uniform(60, 130) / np.linalg.norm(dye)
    dyed = np.clip(own + dye, 0, 255).astype(np.uint8)
    inner = Box(0, 0, *own.shape[1::-1]).grown(0.85)
    return [_pasted(own, _cut(dyed, inner), inner, 4)[:, :: random.choice([-1, 1])].copy()]


def _cut(pixels: np.ndarray, box: Box) -> np.ndarray:
    return cv2.getRectSubPix(pixels, (max(round(box.w), 2), max(round(box.h), 2)), box.centre)


def _pasted(
    pixels: np.ndarray, picture: np.ndarray, where: Box, squareness: float, solid=None
) -> np.ndarray:
    """A copy with the picture in a rounded box, squarer the higher that power is."""
    x, y, w, h = map(round, where)
    left, top, width, height = map(int, Box(x, y, w, h).clipped(*pixels.shape[1::-1]))
    if min(width, height) < 1:
        return pixels
    part = np.s_[top - y : top - y + height, left - x : left - x + width]
    across, down = (abs(np.linspace(-1, 1, n, dtype=np.float32)) ** squareness for n in (w, h))
    alpha = np.clip(3 * (1 - across - down[:, None]), 0, 1)[part].copy()
    if solid is not None:
        alpha *= cv2.resize(solid.astype(np.float32), (w, h))[part]
    pixels = pixels.copy()
    under = pixels[top : top + height, left : left + width]
    under[:] = cv2.blendLinear(cv2.resize(picture, (w, h))[part], under, alpha, 1 - alpha)
    return pixels
