"""Keeping varied pictures of the target, from which it can be learned again another day."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.trackers.common.saved_target import SIDE, View
from boost_tracker.trackers.fusion.patch import Candidate, turned_crop

MOST = 12
SECONDS = 0.5
"""Between views. One is kept only when the next is taken, as proof that all went on well."""


class Views:
    """The marked view, and later ones that are as unlike each other as may be.

    Attributes:
        kept: The marked one first, and the latest last.
    """

    def __init__(self, kept: list[View]) -> None:
        self.kept = list(kept)
        self._thumbnails = [_thumbnail(view) for view in kept]
        self._waiting: View | None = None
        self._due = SECONDS

    def offer(self, target: Candidate, now: float, settled: bool) -> None:
        if not settled:
            self._waiting = None
        elif now >= self._due:
            if self._waiting:
                self._keep(self._waiting)
            self._waiting, self._due = view_of(target), now + SECONDS

    def _keep(self, view: View) -> None:
        self.kept.append(view)
        self._thumbnails.append(_thumbnail(view))
        if len(self.kept) > MOST:
            stack = np.array(self._thumbnails)
            gaps = np.square(stack[1:-1, None] - stack).sum(axis=2)
            gaps[np.arange(len(gaps)), np.arange(len(gaps)) + 1] = np.inf
            redundant = 1 + int(gaps.min(axis=1).argmin())
            del self.kept[redundant], self._thumbnails[redundant]


def view_of(target: Candidate) -> View:
    """A square that holds all that the target's search patch does."""
    pose, patch = target.pose, target.patch
    side = max(patch.region.w, patch.region.h, pose.w, pose.h)
    pixels = turned_crop(patch.frame, pose._replace(w=side, h=side), SIDE)
    box = Box.around(SIDE / 2, SIDE / 2, pose.w * SIDE / side, pose.h * SIDE / side)
    return View(pixels, box.clipped(SIDE, SIDE), pose.side / math.sqrt(patch.frame.bounds.area))


def _thumbnail(view: View) -> NDArray[np.float32]:
    x, y, w, h = map(int, view.box)
    inside = view.pixels[y : y + h + 1, x : x + w + 1]
    return np.asarray(cv2.resize(inside, (6, 6), interpolation=cv2.INTER_AREA), np.float32).ravel()
