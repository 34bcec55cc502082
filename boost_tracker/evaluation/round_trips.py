"""The forward-backward error (Kalal et al.), a check of consistency that needs no labels."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import HIT_IOU, mean
from boost_tracker.geometry import Box
from boost_tracker.sources.base import SECOND, RecordedFrame

TRIP_FRAMES = 30
TRIP_BYTES = 256 * 2**20
"""A trip's frames are held in memory, so very large ones make it shorter."""


class RoundTrips:
    """After each stretch of frames, a new tracker follows the box back to where it began."""

    def __init__(self, configs: Iterable[TrackerConfig]) -> None:
        self._configs = list(configs)
        self._stretch: list[tuple[RecordedFrame, Mapping[str, Box | None]]] = []
        self._trips: dict[str, list[tuple[Box, Box | None]]] = {
            config.name: [] for config in self._configs
        }

    def add(self, frame: RecordedFrame, boxes: Mapping[str, Box | None]) -> None:
        """The next frame, with each config's box on the way forward."""
        self._stretch.append((frame, boxes))
        if len(self._stretch) > min(TRIP_FRAMES, TRIP_BYTES // frame.pixels.nbytes):
            self._go_back()

    def figures(self, name: str) -> dict[str, float]:
        """The median miss in pixels of the trips that end in a box, and the share that return."""
        self._go_back()
        trips = self._trips[name]
        misses = [math.dist(start.centre, end.centre) for start, end in trips if end]
        return {
            "forward_backward_px": float(np.median(misses)) if misses else math.nan,
            "returned": mean(bool(end and start.overlap(end) > HIT_IOU) for start, end in trips),
        }

    def _go_back(self) -> None:
        stretch, self._stretch = self._stretch, self._stretch[-1:]
        for config in self._configs:
            seen = [(i, box) for i, (_, by) in enumerate(stretch) if (box := by[config.name])]
            if len(seen) < 2:
                continue
            (first, start), (last, turn) = seen[0], seen[-1]
            tracker, latest, end = config.create(), stretch[last][0], None
            try:
                tracker.init(latest.pixels, turn, 0.0)
            except ValueError:  # The box was on its way out of the frame.
                continue
            for frame, _ in reversed(stretch[first:last]):
                end = tracker.update(frame.pixels, (latest.stamp - frame.stamp) / SECOND).box
            self._trips[config.name].append((start, end))
