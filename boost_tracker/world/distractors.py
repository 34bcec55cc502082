"""Tracks in depth for what is known not to be the target: occluders and look-alikes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.world.depth_layers import Layer, find_layers

SAME_DEPTH = 0.07
"""Share of the range within which two depths may be those of one surface."""
SPEED = 2.5
"""Metres a second by which a range may change, beyond that: a run."""
ALIKE = 0.6
"""Bhattacharyya coefficient above which two surfaces have the same colours."""
MAX_DISTRACTORS = 3
"""Each costs as much as the target's own range."""
SEARCH = 1.5
"""A distractor is looked for in its last box, grown by this."""
PATIENCE = 0.5
"""Seconds for which one that is not found is kept."""
LEARNING_RATE = 0.05
"""How far remembered colours move toward those of each new view."""


@dataclass(eq=False)
class Distractor:
    """A surface with its range in metres, its box in pixels, and its colour histogram."""

    z: float
    box: Box
    colours: NDArray[np.float64]
    unseen: float = 0.0

    def covers(self, layer: Layer) -> bool:
        """Whether a surface is in this one's place."""
        near = self.box.grown(SEARCH).intersection(layer.box).area > layer.box.area / 2
        return near and abs(layer.z - self.z) < SAME_DEPTH * self.z


class Distractors:
    """Follows each for as long as it stays in view, wherever the tracker's box goes.

    So a stranger who was once seen apart from the target never gets its range, not even at a place
    that the target could have reached by then.
    """

    def __init__(self) -> None:
        self.all: list[Distractor] = []

    def add(self, layer: Layer) -> None:
        if not any(each.covers(layer) for each in self.all):
            self.all = [
                *self.all[1 - MAX_DISTRACTORS :],
                Distractor(layer.z, layer.box, layer.colours),
            ]

    def follow(
        self, pixels: NDArray[np.uint8], depth: NDArray[Any], elapsed: float, target: Layer | None
    ) -> None:
        """Find each in a new image, `elapsed` seconds after the last.

        `target` is the target's surface in the last image. None of them may take what continues it.
        """
        for each in self.all:
            each.unseen += elapsed
            if each.unseen > PATIENCE:
                continue
            window = each.box.grown(SEARCH).clipped(pixels.shape[1], pixels.shape[0])
            layers = [
                layer
                for layer in find_layers(pixels, window, depth, each.colours)
                if abs(layer.z - each.z) < SAME_DEPTH * each.z + SPEED * elapsed
                and layer.likeness(each.colours) > ALIKE
                and not (
                    target is not None
                    and layer.box.distance(target.box) < 1
                    and abs(layer.z - target.z) < abs(layer.z - each.z)
                )
            ]
            if layers:
                found = min(layers, key=lambda layer: abs(layer.z - each.z))
                each.z, each.box, each.unseen = found.z, found.box, 0.0
                each.colours = each.colours + LEARNING_RATE * (found.colours - each.colours)
        self.all = [each for each in self.all if each.unseen <= PATIENCE]
