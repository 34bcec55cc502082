"""NanoTrack's box: it knows where objects end, which nothing learned from one target can."""

import math
from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box, iou
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning.nanotrack import (
    SEARCH_SIDE,
    TEMPLATE_SIDE,
    Proposals,
    decode,
    search_region,
    template_region,
)
from boost_tracker.trackers.fusion.experts.base import Expert
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import Candidate, turned_crop
from boost_tracker.trackers.fusion.pose import Pose
from boost_tracker.trackers.fusion_net.network import network
from boost_tracker.trackers.fusion_net.options import FusionNetOptions

SAME_OBJECT = 0.3
"""The IoU from which the network's box and another are on one object."""
FEEDBACK = 0.3
"""The share of the way to the network's box that the next frame starts from."""
NOISE = np.array([0.15, 0.15, 0.15, 0.15])
"""Smaller disagreements are mostly not fed back: two boxes that err apart have a better mean."""
REPORTED_GAIN = 0.35
"""The share of the rest that is only reported."""
KEPT = 0.92
"""The share of that which lasts a frame on which the network does not run."""
MARKED_SHARE = 0.75
"""How much of the network's disagreement with the marked box is taken as the user's wish."""
MOST = 0.5
"""The largest correction, in sides of the box or as a log ratio."""


class SiameseBox(Expert):
    """Boxes of the network are in the axes of the pose that it ran about, with that at 0, 0."""

    CUES = ("network score",)

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        super().__init__(marked, options)
        self._network, frame, pose = network(options), marked.patch.frame, marked.pose
        side = template_region(_centred(pose)).w
        crop = turned_crop(frame, pose._replace(w=side, h=side), TEMPLATE_SIDE)
        self._template = self._network.embed(crop)
        self._about, self._waited = pose, 0
        self._proposals = self._run(frame, pose)
        self._score = 0.0
        self._bias: NDArray[np.float64] = np.zeros(4)
        self._bias = MARKED_SHARE * self._match(pose)[1]
        self._correction = np.zeros(4)

    def propose(self, frame: Frame, best: Pose, doubt: bool) -> Iterable[Pose]:
        self._about, self._waited = best, self._waited + 1
        if self._waited < (1 if doubt else cast(FusionNetOptions, self.options).network_every):
            return ()
        self._proposals, self._waited, own = self._run(frame, best), 0, _centred(best)
        self._score = self._match(best)[0]
        box, _ = self._network.choose(self._proposals, own)
        if box.overlap(own) > SAME_OBJECT:
            return ()
        x, y = box.centre
        return [best.changed(x / best.w, y / best.h)._replace(w=box.w, h=box.h)]

    def cues(self, candidate: Candidate) -> Sequence[float]:
        """Between runs, the last score stands for what is at the likeliest place."""
        if self._waited:
            score = self._score * (candidate.pose.box.overlap(self._about.box) > SAME_OBJECT)
        else:
            score = self._match(candidate.pose)[0]
        return [math.log((score + 0.05) / (1.05 - score))]

    def refine(self, target: Candidate) -> None:
        score, change = (0.0, self._correction) if self._waited else self._match(target.pose)
        if score > SAME_OBJECT:
            gains = FEEDBACK * score**2 * change**2 / (change**2 + NOISE**2)
            target.pose = target.pose.changed(*(gains * change).tolist())
            self._correction = REPORTED_GAIN * (1 - gains) * change
        else:
            self._correction *= KEPT
        target.correction = (self._correction + (target.correction or 0)).tolist()

    def _run(self, frame: Frame, pose: Pose) -> Proposals:
        region = search_region(_centred(pose))
        crop = turned_crop(frame, pose._replace(w=region.w, h=region.h), SEARCH_SIDE)
        return decode(*self._network.head(self._template, self._network.embed(crop)), region)

    def _match(self, pose: Pose) -> tuple[float, NDArray[np.float64]]:
        """The score of the network's box on a pose's object, and the change that leads to it."""
        right, down = self._about.offset_of(pose.x, pose.y)
        x, y = right * self._about.w, down * self._about.h
        xs, ys, ws, hs = boxes = self._proposals.boxes.reshape(4, -1)
        ious = iou((xs - ws / 2, ys - hs / 2, ws, hs), Box.around(x, y, pose.w, pose.h))
        scores = self._proposals.scores.ravel() * np.minimum(ious / (2 * SAME_OBJECT), 1)
        # Neighbouring cells give nearly the same box, and their mean is steadier than the best's.
        weights = scores**8 + 1e-30
        cx, cy, w, h = (boxes @ weights / weights.sum()).tolist()
        change = (cx - x) / pose.w, (cy - y) / pose.h, math.log(w / pose.w), math.log(h / pose.h)
        return float(scores.max()), np.clip(change - self._bias, -MOST, MOST)


def _centred(pose: Pose) -> Box:
    return Box.around(0.0, 0.0, pose.w, pose.h)
