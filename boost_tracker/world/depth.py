"""The range of a target, from its own pixels in an aligned depth image."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.world.depth_layers import Layer, colours_at, find_layers, joined
from boost_tracker.world.distractors import (
    ALIKE,
    LEARNING_RATE,
    SAME_DEPTH,
    SEARCH,
    SPEED,
    Distractor,
    Distractors,
)
from boost_tracker.world.sampling import Grid

AMBIGUOUS = 0.25
"""A second surface with this share of the best one's evidence makes the choice a guess."""
TOUCHING = 0.15
"""Surfaces nearer to each other than this share of their range may be parts of one object."""
MIN_DISTINCTIVE = 0.25
"""With less of the box's own colours in it, a surface is background seen past holes."""
CLEARLY_LIKER = 0.15
"""By this much more likeness to the target than to a distractor, colour outweighs place."""
GAINS = 0.8, 1.25, 0.62, 1.6
"""The changes of light that are allowed for while the target was out of sight."""
SPEED_UP = 1.5
"""A target that is faster than SPEED may get this many times faster still."""
FRAME_GAP = 0.2
"""Seconds. After longer than this, a range no longer continues the last one."""
WATCH = 1.0
"""Seconds for which the place where the target vanished is watched for occluders."""
SLIVER = 0.25
"""With less of its usual area in view beside a distractor, the target's middle is unknown."""
PROBES = 12
"""Samples along a side of a box that is weighed as evidence."""
BLOCK = 4
"""Pixels along a side of the finest detail that a depth camera resolves."""
CONVINCING = 24
"""The independent probes that must miss the target before its absence is sure."""
OWN_COLOUR = 4.0
"""A colour that is this many times commoner on the target than on a distractor is the target's."""
RARE = 0.02
"""A colour with a smaller share of the target is not one of its own."""
TAKEN = 0.5, 0.7
"""The distractors' part of what fills a box, from which it may be theirs, and surely is."""
ABSENT = -6.0
"""The log likelihood ratio of a box in which no depth can be the target's."""
PRESENT = 1.0
"""That of a box in which as much is at the target's range as last time."""


@dataclass
class _Memory:
    """What the target was like when its range was last known."""

    layer: Layer
    box: Box
    colours: NDArray[np.float64]
    area: float
    """Pixels times the range squared, when nothing else was in its box."""
    share: float
    """How much of the box it covered then."""
    seconds: float
    rate: float = 0.0
    """Of the range, in m/s."""


class TargetRange:
    """Picks one target's surface out of its box in each frame, whatever tracker gave the box.

    At first that is the surface which the box holds and its surroundings lack. From then on it is
    the one with the target's colours, at a range that the target could have reached, that is no
    known distractor. Depth is uint16 millimetres or float32 metres, of any size that covers the
    same view as the pixels.

    Attributes:
        approach: Metres by which the camera's own motion has changed the last range.
        speed: The m/s at which the target may have moved since.
    """

    def __init__(self) -> None:
        self.approach, self.speed = 0.0, SPEED
        self._memory: _Memory | None = None
        self._distractors = Distractors()
        self._seconds = 0.0

    def update(
        self,
        pixels: NDArray[np.uint8],
        box: Box | None,
        depth: NDArray[Any],
        seconds: float,
        reachable: Callable[[Layer], bool] = lambda layer: True,
    ) -> Layer | None:
        """The target's surface at this time, or None when it cannot be trusted.

        Call it while there is no box too, so that distractors are followed.
        """
        elapsed, self._seconds = seconds - self._seconds, seconds
        memory = self._memory
        recent = memory.layer if memory and seconds - memory.seconds <= FRAME_GAP else None
        self._distractors.follow(pixels, depth, elapsed, recent)
        if memory is None:
            found = None if box is None else _clear_winner(find_layers(pixels, box, depth, None))
            if box is not None and found is not None:
                self._memory = _Memory(
                    found, box, found.colours, _area(found, box), found.share, seconds
                )
            return found
        if box is None and seconds - memory.seconds > WATCH:
            return None
        layers = find_layers(pixels, box or memory.box, depth, memory.colours)
        near, far = self._gate(memory, seconds)
        possible = [
            layer
            for layer in layers
            if near <= layer.z <= far
            and reachable(layer)
            and not self._is_distractor(layer, memory)
        ]
        found = None
        if box is not None:
            found = self._continuation(possible, memory)
            if found is None and (found := _relit(possible, memory, pixels, box, depth)):
                memory.colours = found.colours
        if found is not None:
            parts = [each for each in possible if _is_part(each, found, memory)]
            # What was seen beside the target is not the target.
            possible = parts + [e for e in layers if abs(e.z - found.z) < SAME_DEPTH * found.z]
            found = joined(parts)
        for layer in layers:
            in_front = layer.z < (found or memory.layer).z
            apart = not any(layer is each for each in possible)
            if apart and (
                in_front or (layer.stands_out and layer.likeness(memory.colours) > ALIKE)
            ):
                self._distractors.add(layer)
        if box is None or found is None:
            return None
        self._distractors.all = [each for each in self._distractors.all if not each.covers(found)]
        area, share = _area(found, box), found.share
        if self._is_shared(box):
            if area < SLIVER * memory.area:
                return None
            area, share = memory.area, memory.share
        colours = memory.colours + LEARNING_RATE * (found.colours - memory.colours)
        rate = (found.z - memory.layer.z) / max(seconds - memory.seconds, 1e-3)
        rate = (rate + memory.rate) / 2
        self._memory, self.approach = _Memory(found, box, colours, area, share, seconds, rate), 0.0
        return found

    def centre(self, box: Box, layer: Layer) -> tuple[float, float]:
        """The box's centre, or the surface's where the box's may lie on something else."""
        on_surface = layer.box.distance(Box(*box.centre, 0, 0)) < 1
        if on_surface and not self._is_shared(box):
            return box.centre
        # Of a tall target with its legs or its head hidden, the box has the better height.
        (x, y), box_y = layer.box.centre, box.centre[1]
        return x, (box_y if box.h > max(box.w, 2 * layer.box.h) else y)

    def evidence(
        self,
        pixels: NDArray[np.uint8],
        box: Box,
        depth: NDArray[Any],
        seconds: float,
        growth: float = 1.0,
    ) -> float:
        """The log likelihood ratio that a box holds the target, by its depth. Changes nothing.

        The target may be anywhere in the box grown by `growth`, for depth of another moment.
        """
        if (memory := self._memory) is None:
            return 0.0
        size = pixels.shape[1], pixels.shape[0]
        grid = Grid.over(box.grown(growth), size, PROBES)
        metres, (near, far) = grid.metres(depth), self._gate(memory, seconds)
        in_gate, theirs = (metres > max(near, 0)) & (metres <= far), np.zeros(metres.shape, bool)
        expected = memory.share * (PROBES / growth) ** 2
        taken = 0.0
        if others := [d for d in self._distractors.all if d.box.intersection(box).area]:
            colours = colours_at(grid, pixels)
            for each in others:
                theirs |= (
                    grid.within(each.box.grown(SEARCH), size)
                    & (abs(metres - each.z) < SAME_DEPTH * each.z)
                    & self._outweighs_target(each, metres, memory, seconds)
                    & (memory.colours <= OWN_COLOUR * each.colours)[colours]
                )
            # The background may be in the gate too, so only the target's colours speak for it.
            inside = grid.within(box, size)
            ours = np.count_nonzero(inside & in_gate & ~theirs & (memory.colours > RARE)[colours])
            filled = np.count_nonzero(inside & theirs)
            taken = float(np.interp(filled / max(filled + ours, expected / 2), TAKEN, (0, 1)))
        seen, holes = np.count_nonzero(in_gate & ~theirs), PROBES**2 - np.count_nonzero(metres)
        # A hole may be the target, and a few probes may miss it.
        blocks = box.area * growth**2 * depth.size / (size[0] * size[1]) / BLOCK**2
        independent = expected * min(blocks / PROBES**2, 1.0)
        missed = (1 - (seen + holes) / (SLIVER * expected)) * min(independent / CONVINCING, 1.0)
        if max(missed, taken) > 0:
            return ABSENT * max(missed, taken)
        # The wider the gate, the more of the room falls into it by chance.
        return PRESENT * min(seen / expected, 1.0) * math.exp(memory.seconds - seconds)

    def _is_shared(self, box: Box) -> bool:
        return any(box.intersection(each.box).area for each in self._distractors.all)

    def _gate(self, memory: _Memory, seconds: float) -> tuple[float, float]:
        """The ranges that the target could have reached. They hold also if tf has jumped."""
        z = memory.layer.z
        speed = max(self.speed, SPEED_UP * abs(memory.rate))
        reach = SAME_DEPTH * z + speed * (seconds - memory.seconds)
        return z + min(self.approach, 0) - reach, z + max(self.approach, 0) + reach

    def _is_distractor(self, layer: Layer, memory: _Memory) -> bool:
        return any(
            each.covers(layer)
            and self._outweighs_target(each, layer.z, memory, self._seconds)
            and layer.likeness(memory.colours) < layer.likeness(each.colours) + CLEARLY_LIKER
            for each in self._distractors.all
        )

    @staticmethod
    def _outweighs_target(other: Distractor, z: Any, memory: _Memory, seconds: float) -> Any:
        """Whether depths continue the distractor's range better than the target's."""
        return seconds - memory.seconds > FRAME_GAP or abs(z - other.z) < abs(z - memory.layer.z)

    def _continuation(self, layers: list[Layer], memory: _Memory) -> Layer | None:
        last = memory.layer
        alike = [layer for layer in layers if layer.likeness(memory.colours) > ALIKE]
        alike = [layer for layer in alike if layer.stands_out] or alike
        if alike and self._seconds - memory.seconds <= FRAME_GAP:
            return min(alike, key=lambda layer: abs(layer.z - last.z))
        # A change of light alters every colour at once, but leaves the surface as it was.
        unmoved = [
            layer
            for layer in layers
            if abs(layer.z - last.z) <= SAME_DEPTH * last.z and layer.share > last.share / 2
        ]
        return _clear_winner(alike or unmoved)


def _is_part(layer: Layer, found: Layer, memory: _Memory) -> bool:
    """Whether a layer belongs with the one found. Under a tilted camera, legs and jacket may part.

    Parts lie one after the other along the target's length. Another person stands beside it.
    """
    (x, y), (found_x, found_y), (_, _, w, h) = layer.box.centre, found.box.centre, memory.box
    across, down = abs(x - found_x) / w, abs(y - found_y) / h
    return layer is found or (
        abs(layer.z - found.z) < TOUCHING * found.z
        and layer.likeness(memory.colours) > ALIKE / 2
        and (down > across) == (h > w)
    )


def _relit(
    layers: list[Layer], memory: _Memory, pixels: NDArray[np.uint8], box: Box, depth: NDArray[Any]
) -> Layer | None:
    """The one object among the layers, if in another light it would have the target's colours."""
    if (found := _clear_winner(layers)) is None or not found.stands_out:
        return None
    likenesses = (
        layer.likeness(memory.colours)
        for gain in GAINS
        for layer in find_layers(pixels, box, depth, None, gain)
        if abs(layer.z - found.z) < SAME_DEPTH * found.z
    )
    return found if any(each > ALIKE + CLEARLY_LIKER for each in likenesses) else None


def _area(layer: Layer, box: Box) -> float:
    return layer.share * box.area * layer.z**2


def _clear_winner(layers: list[Layer]) -> Layer | None:
    """The one object among the layers. Of touching surfaces, the rear one is no occluder."""
    most = max((layer.evidence for layer in layers), default=0.0)
    strong = [layer for layer in layers if layer.evidence > AMBIGUOUS * most]
    apart = any(rear.z > front.z * (1 + TOUCHING) for front, rear in pairwise(strong))
    if apart or sum(layer.distinctive for layer in strong) < MIN_DISTINCTIVE:
        return None
    return [layer for layer in strong if layer.z <= strong[0].z * (1 + TOUCHING)][-1]
