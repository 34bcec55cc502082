"""The default tracker: follow, judge, learn or search."""

import math

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.windows import fitted
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.fusion.appearance import CLOSE_BY, Appearance, Sighting
from boost_tracker.trackers.fusion.companion import Companion
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.search import Search
from boost_tracker.trackers.fusion.size import SizeModel

OFF_CENTRE = 3.0
"""Cells from the middle of a view beyond which the target gets a view of its own."""
JUMP = 0.8
"""Box sides. A longer move in one frame must also beat the known look-alikes."""
RESUME_FRAMES, RESUME_COST = 12, 0.5
"""For this long a target may reappear as it left, with this much less drop allowed each frame."""
RETURNED = 0.58
NEAR_BAR = 0.9
"""The match at which a target that is back at its last place is believed at any time."""
CARRY_WITHIN, CARRY_FRAMES, CARRY_MATCH = 6, 30, 0.13
"""The companion may hold the target this soon after a loss, for so long, down to this match."""
REPORTED_SHIFT, REPORTED_GROWTH, KEPT_GROWTH = 0.3, 0.38, 0.04
"""The companion's part in the reported place and size, and in the size that the filters keep."""
TRUSTED, CLEAR = 0.5, 0.7
"""The matches from which the companion is retrained on the box, and look-alikes are learned."""
IN_VIEW = 0.55
"""The share of the box that must be inside the frame for it to be reported."""


class FusionTracker(Tracker[FusionOptions]):
    """Learns nothing while the target is lost, and stays lost when in doubt."""

    def _start(self, frame: Frame, box: Box) -> None:
        self._box = fitted(box, frame)
        self._appearance = Appearance(frame, self._box, self.options)
        self._shown = self._appearance.marked
        self._size = SizeModel(self._shown.view)
        self._search = Search(self._appearance, self._size, self.options)
        self._companion = Companion(frame, self._box) if self.options.use_pixels else None
        self._frames = self._lost = self._carried = 0

    def _step(self, frame: Frame) -> Result:
        found = self._follow(frame) or self._find(frame)
        if found is None:
            return Result(None, 0.0)
        self._shown, self._lost = found, 0
        self._frames += 1
        box = self._learn(frame, found)
        self.log = (found, box, self._own)
        if box.clipped(*frame.size).area < IN_VIEW * box.area:
            return Result(None, 0.0)
        return Result(box, min(found.match, 1.0))

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return 2 * self._shown.response, self._shown.view.region

    def _follow(self, frame: Frame) -> Sighting | None:
        """The target, if it is near its last place."""
        found = self._appearance.look(frame, self._box)
        worth_it = not self._lost or found.match > self.options.lost_below
        if worth_it and math.hypot(found.x, found.y) > OFF_CENTRE:
            found = self._appearance.look(frame, found.box)
        self._shown = found
        held = None
        if self._companion and self._lost < CARRY_WITHIN:
            held = self._companion.follow(frame)
        if self._believable(found):
            self._carried = max(self._carried - 1, 0)
            return found
        if held and self._carried < CARRY_FRAMES:
            found = self._appearance.look(frame, self._box.toward(held, 1, 0), CLOSE_BY)
            if found.match > CARRY_MATCH:
                self._carried += 1
                return found
        return None

    def _believable(self, found: Sighting) -> bool:
        options, bar = self.options, NEAR_BAR * self._search.bar
        if found.match > (max(RETURNED, bar) if self._lost else 1) or not options.lost_below:
            return True
        if found.match < bar and found.box.distance(self._box) > JUMP:
            return False
        allowed = options.lost_drop - min(RESUME_COST * self._lost, 3)
        recent = self._lost < RESUME_FRAMES
        return recent and found.match > options.lost_below and found.drop < allowed

    def _find(self, frame: Frame) -> Sighting | None:
        if not self._lost:
            self._search.begin()
        self._lost += 1
        if self._companion:
            self._companion.ratio = 0.0
        found = self._search.find(frame, self._box) if self.options.search_looks else None
        if (best := self._search.best) and best.match > self._shown.match:
            self._shown = best
        return found

    def _learn(self, frame: Frame, found: Sighting) -> Box:
        """Take a sighting as the target. Returns the box to report."""
        options = self.options
        box = self._size.follow(found.view, found.x, found.y) if options.use_size else found.box
        self._box = box = fitted(box, frame)
        self._appearance.learn(found)
        if self._frames % 6 == 3:
            self._search.proposer.learn(found)
        if (
            options.scout_every
            and (self._frames - 3) % options.scout_every == 0
            and found.match > CLEAR
        ):
            self._search.scout(frame, box)
        self._own = None
        if self._companion and (own := self._companion.confirm(frame, box, found.match > TRUSTED)):
            self._own = own
            self._box = box.toward(own, 0, KEPT_GROWTH)
            return box.toward(own, REPORTED_SHIFT, REPORTED_GROWTH)
        return box
