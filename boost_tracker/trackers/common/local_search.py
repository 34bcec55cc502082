"""Re-detection for the methods that look only near a box."""

import math
from collections.abc import Iterator
from typing import TypeVar

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.common.candidate_options import LocalOptions
from boost_tracker.trackers.common.candidates import CandidateTracker
from boost_tracker.trackers.common.tiles import nearest_tile

OptionsT = TypeVar("OptionsT", bound=LocalOptions, covariant=True)

REACHES = 4.0, 16.0
"""The sides of the areas that are searched in turn, in sides of the last box."""


class LocalTracker(CandidateTracker[OptionsT]):
    """Seeks a lost target by starting the method from places around the last box."""

    _visits = 0

    def _search(self, frame: Frame) -> Iterator[Box]:
        if not self._unseen:
            self._visits = 0
        last = self._box
        for _ in range(self.options.search_looks):
            visit, turn = divmod(self._visits, len(REACHES))
            self._visits += 1
            area = last.grown(REACHES[turn]).clipped(*frame.size)
            columns, rows = math.ceil(area.w / last.w), math.ceil(area.h / last.h)
            tile = nearest_tile(area, columns, rows, last.centre, visit)
            yield Box.around(*tile.centre, last.w, last.h)
