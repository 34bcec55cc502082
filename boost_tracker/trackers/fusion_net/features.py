"""Who the target is, by the features of the network's backbone."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boost_tracker.trackers.fusion.experts.identity import GalleryExpert
from boost_tracker.trackers.fusion.gallery import FIRST, LAST, block_distances
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import Candidate, turned_crop
from boost_tracker.trackers.fusion_net.network import network

SIDE = 64
"""A box is resampled to this many pixels a side, which gives 4×4 cells."""
CHANNELS = 96
WHOLE = np.array([0, 16 * CHANNELS])
"""The part of a descriptor that is compared. The channels' means follow, for the learner."""


class DeepIdentity(GalleryExpert):
    CUES = (
        *("features to last", "features to first", "features to gallery"),
        *("features margin", "boosted features"),
    )
    FEATURES = CHANNELS

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        self._network = network(options)
        super().__init__(marked, options)

    def compare(self, descriptor: NDArray[np.float32]) -> Sequence[float]:
        distances = block_distances(self.gallery.rows, descriptor, WHOLE)[:, 0].tolist()
        own, other = min(distances[FIRST : self.gallery.own]), min(distances[self.gallery.own :])
        return -distances[LAST], -distances[FIRST], -own, math.log((other + 0.1) / (own + 0.1))

    def describe(self, candidate: Candidate) -> NDArray[np.float32]:
        pose = candidate.patch.pose_at(candidate.x, candidate.y)
        cells = self._network.embed(turned_crop(candidate.patch.frame, pose, SIDE))
        cells = cells.reshape(CHANNELS, -1) / (np.linalg.norm(cells) + np.float32(1e-6))
        return np.concatenate([cells.ravel(), cells.sum(axis=1)], dtype=np.float32)
