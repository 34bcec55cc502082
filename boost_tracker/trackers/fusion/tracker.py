"""The default tracker: follow, judge, and then learn or search."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.windows import fitted
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.fusion.appeal import CERTAIN, Appeal
from boost_tracker.trackers.fusion.appearance import CLOSE_BY, Sighting
from boost_tracker.trackers.fusion.models import Models
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.report import Reporter

LOST = Result(None, 0.0)

OFF_CENTRE = 3.0
"""Cells from the middle of a view beyond which the target gets a view of its own."""
JUMP = 0.8
"""Box sides. A longer move in one frame must also beat the known look-alikes."""
RESUME_FRAMES, RESUME_COST = 12, 0.5
"""For this long a target may reappear as it left, with this much less drop allowed each frame."""
RETURNED, NEAR_BAR = 0.58, 0.9
"""A target back at its last place is believed from this match, and this share of the bar."""
CARRY_WITHIN, CARRY_FRAMES, CARRY_MATCH = 6, 30, 0.13
"""The companion may hold the target this soon after a loss, for so long, down to this match."""
COLLAPSE, CARRIED_COLLAPSE, LATELY = 0.35, 0.22, 6
"""A match under this share of the second best of so many frames means a cover has slid over it."""
KEPT_GROWTH = 0.04
"""How far the filters' size is drawn to the companion's on each frame."""
TRUSTED = 0.5
"""The match from which a companion that has strayed is retrained on the filters' box."""
IN_VIEW, WHOLE = 0.55, 0.85
"""The shares of the box that must be inside the frame to report it, and to judge its size."""


class FusionTracker(Tracker[FusionOptions]):
    """Learns nothing while the target is lost, and stays lost when in doubt."""

    def _start(self, frame: Frame, box: Box) -> None:
        self._box = fitted(box, frame)
        self._models = Models(frame, self._box, self.options)
        self._shown = self._models.appearance.marked
        self._appeal: Appeal | None = None
        self._reporter = Reporter(self._box)
        self._lost = self._carried = 0
        self._matches = deque([0.0] * LATELY, maxlen=LATELY)

    def _step(self, frame: Frame) -> Result:
        found = self._reconsider(frame) or self._follow(frame) or self._find(frame)
        if found is None:
            self._reporter.interrupt()
            return LOST
        companion = self._models.companion
        second = companion.opinion(found.box) if companion else found.box
        presence = self._reporter.weigh(found, second)
        doubtful = self._lost or presence < self.options.report_above
        if doubtful and found.match < CERTAIN and not self._appeal:
            self._appeal = Appeal(self._models, found)
        self._shown, self._lost = found, 0
        self._matches.append(found.match)
        if presence < self.options.learn_above:
            self._box = fitted(found.box, frame)
            if companion:
                companion.move_to(self._box)
            return LOST
        in_view = found.box.clipped(*frame.size).area / found.box.area
        result = self._learn(frame, found, whole=in_view > WHOLE)
        return result if in_view > IN_VIEW and presence >= self.options.report_above else LOST

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return 2 * self._shown.response, self._shown.view.region

    def _reconsider(self, frame: Frame) -> Sighting | None:
        """The target, if what has been followed since a doubt turns out to be something else."""
        if self._appeal is None:
            return None
        found = self._appeal.better(frame, self._box)
        if found:
            self._models = self._appeal.models
            self._reporter.interrupt()
        if found or not self._appeal.open:
            self._appeal = None
        return found

    def _follow(self, frame: Frame) -> Sighting | None:
        """The target, if it is near its last place."""
        found = self._models.appearance.look(frame, self._box)
        worth_it = not self._lost or found.match > self.options.lost_below
        if worth_it and math.hypot(found.x, found.y) > OFF_CENTRE:
            found = self._models.appearance.look(frame, found.box)
        self._shown = found
        companion, held, disputed = self._models.companion, None, False
        if companion and self._lost < CARRY_WITHIN:
            held = companion.follow(frame)
            held = held if self._carried < CARRY_FRAMES else None
            # Filters can lock onto sharp background in the box, which the target then leaves.
            disputed = held is not None and companion.disputes(found.box)
        if self._believable(found) and not disputed:
            self._carried = max(self._carried - 1, 0)
            return found
        if held:
            found = self._models.appearance.look(frame, self._box.toward(held, 1, 0), CLOSE_BY)
            if found.match > max(CARRY_MATCH, CARRIED_COLLAPSE * self._match_lately):
                self._carried += 1
                return found
        return None

    def _believable(self, found: Sighting) -> bool:
        options, bar = self.options, NEAR_BAR * self._models.search.bar
        if found.match > (max(RETURNED, bar) if self._lost else 1) or not options.lost_below:
            return True
        if found.match < bar and found.box.distance(self._box) > JUMP:
            return False
        allowed = options.lost_drop - min(RESUME_COST * self._lost, 3)
        least = max(options.lost_below, COLLAPSE * self._match_lately)
        return self._lost < RESUME_FRAMES and found.match > least and found.verdict.drop < allowed

    @property
    def _match_lately(self) -> float:
        return sorted(self._matches)[-2]

    def _find(self, frame: Frame) -> Sighting | None:
        """The target, if this frame's part of the search shows it."""
        if not self._lost:
            self._models.search.begin()
        self._lost += 1
        if self._models.companion:
            self._models.companion.interrupt()
        found = self._models.search.find(frame, self._box)
        if (best := self._models.search.best) and best.match > self._shown.match:
            self._shown = best
        return found

    def _learn(self, frame: Frame, found: Sighting, whole: bool) -> Result:
        """Take a sighting as the target, in every model."""
        box = found.box
        if whole and self.options.use_size:
            box = self._models.size.follow(found.view, found.x, found.y)
        self._box = box = fitted(box, frame)
        self._models.appearance.learn(found)
        self._models.search.learn(frame, found)
        second = None
        if self._models.companion:
            second = self._models.companion.confirm(frame, box, found.match > TRUSTED)
        if second and whole:
            self._box = box.toward(second, 0, KEPT_GROWTH)
        return self._reporter.result(found, box, second)
