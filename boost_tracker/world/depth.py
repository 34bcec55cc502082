"""The range of a target, from its own pixels in an aligned depth image."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box, same_aspect
from boost_tracker.imaging.decoding import decode_depth
from boost_tracker.world.depth_layers import Layer, find_layers

SPEED = 1.5
"""Metres a second by which the range may change unseen."""
SAME_DEPTH = 0.07
"""Share of the range by which it may differ between two frames, beyond that."""
SAME_SIZE = 0.15
"""Share by which a range may differ from the one that the box's size implies."""
ALIKE = 0.6
"""Bhattacharyya coefficient above which a surface has the target's colours."""
RIVAL = 0.25
"""A second surface with this share of the best one's evidence makes the choice a guess."""
TOUCHING = 0.15
"""Surfaces nearer to each other than this share of their range may be parts of one object."""
MIN_DISTINCTIVE = 0.25
"""With less of the box's own colours in it, a surface is background seen past holes."""
LEARNING_RATE = 0.05
FRAME_GAP = 0.2
"""Seconds. Beyond this, the time between two calls is time in which the target was not seen."""
NOISE = 0.01
"""The least error that is reported, as a share of the range."""


class Range(NamedTuple):
    """A depth along the optical axis and its standard deviation, in metres."""

    z: float
    sigma: float


def matching_depth(
    messages: Iterable[Any], header: Any, size: tuple[int, int], tolerance_s: float = 0.05
) -> NDArray[Any]:
    """Of these depth Images, the one for the frame with this header and size, decoded.

    ValueError says why none will do.
    """

    def lag(message: Any) -> float:
        ours, theirs = header.stamp, message.header.stamp
        return float(ours.sec - theirs.sec + (ours.nanosec - theirs.nanosec) * 1e-9)

    # Reversed, so that the newest wins when a driver leaves its stamps at zero.
    depth = min(reversed(list(messages)), key=lambda message: abs(lag(message)), default=None)
    if depth is None:
        raise ValueError("no depth image has arrived")
    if depth.header.frame_id.lstrip("/") != header.frame_id.lstrip("/"):
        raise ValueError(
            f"depth is not aligned to the image: its frame_id is {depth.header.frame_id!r}, "
            f"the image's {header.frame_id!r}; use the driver's aligned depth topic"
        )
    if not same_aspect((depth.width, depth.height), size):
        raise ValueError(
            f"depth is not aligned to the image: it is {depth.width}x{depth.height}, "
            f"the image {size[0]}x{size[1]}; use the driver's aligned depth topic"
        )
    if abs(lag(depth)) > tolerance_s:
        raise ValueError(
            f"depth is stale: the nearest is {abs(lag(depth)):.3f} s "
            f"{'older' if lag(depth) > 0 else 'newer'} than the image (limit {tolerance_s:g} s)"
        )
    return decode_depth(depth)


@dataclass
class _Memory:
    """What the target was like when its range was last known."""

    layer: Layer
    colours: NDArray[np.float64]
    extent: float
    """Range times the box's side as a share of the frame: constant for a rigid target."""
    reach: float = 0.0
    """Metres that it may have moved since."""


class TargetRange:
    """Picks one target's surface out of its box in each frame, whatever tracker gave the box.

    At first that is the surface which the box holds and its surroundings lack. From then on it is
    the one that continues the last range and has the target's colours. Time spent behind something
    does not widen what counts as continuing, so a cover never becomes the range by staying.
    """

    def __init__(self) -> None:
        self._memory: _Memory | None = None
        self._seconds = 0.0

    def update(
        self, pixels: NDArray[np.uint8], box: Box, depth: NDArray[Any], seconds: float
    ) -> Range | None:
        """The range in the frame stamped `seconds`, or None when it cannot be trusted.

        `depth` is uint16 millimetres or float32 metres, of any size that covers the same view.
        """
        elapsed, self._seconds = abs(seconds - self._seconds), seconds
        side = math.sqrt(box.area / (pixels.shape[0] * pixels.shape[1]))
        memory = self._memory
        layers = find_layers(pixels, box, depth, memory.colours if memory else None)
        if memory is None:
            found = _clear_winner(layers)
        else:
            memory.reach += SPEED * elapsed
            found = _continuation(layers, memory, side, SPEED * min(elapsed, FRAME_GAP))
            if found is None and layers and layers[0].z < memory.layer.z:
                memory.reach -= SPEED * min(elapsed, FRAME_GAP)
        if found is None:
            return None
        colours, extent = found.colours, found.z * side
        if memory is not None:
            colours = memory.colours + LEARNING_RATE * (colours - memory.colours)
            extent = memory.extent + LEARNING_RATE * (extent - memory.extent)
        self._memory = _Memory(found, colours, extent)
        return Range(found.z, max(found.sigma, NOISE * found.z))


def _clear_winner(layers: list[Layer]) -> Layer | None:
    """The one object among the layers. Of surfaces that nearly touch, the rear one is no cover."""
    most = max((layer.evidence for layer in layers), default=0.0)
    strong = [layer for layer in layers if layer.evidence > RIVAL * most]
    apart = any(rear.z > front.z * (1 + TOUCHING) for front, rear in pairwise(strong))
    if apart or sum(layer.distinctive for layer in strong) < MIN_DISTINCTIVE:
        return None
    return [layer for layer in strong if layer.z <= strong[0].z * (1 + TOUCHING)][-1]


def _continuation(layers: list[Layer], memory: _Memory, side: float, step: float) -> Layer | None:
    """The target among the layers. `step` is how far it can move in one frame."""
    last = memory.layer

    def within(layer: Layer, metres: float) -> bool:
        return abs(layer.z - last.z) <= SAME_DEPTH * last.z + metres

    def likeness(layer: Layer) -> float:
        return float(np.sqrt(layer.colours * memory.colours).sum())

    alike = [layer for layer in layers if likeness(layer) > ALIKE]
    if close := [layer for layer in alike if within(layer, step)]:
        return min(close, key=lambda layer: abs(layer.z - last.z))
    moved = [
        layer
        for layer in alike
        if within(layer, memory.reach) or abs(layer.z * side / memory.extent - 1) < SAME_SIZE
    ]
    if moved:
        return _clear_winner(moved)
    # A change of light alters every colour at once, but leaves the surface as it was.
    unmoved = [layer for layer in layers if within(layer, 0) and layer.share > last.share / 2]
    return _clear_winner(unmoved)
