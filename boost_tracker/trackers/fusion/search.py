"""Finding a lost target anywhere in the frame, and knowing its look-alikes beforehand."""

import math
from collections import deque
from itertools import islice
from typing import NamedTuple

from boost_tracker.features.windows import fitted
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.fusion.appearance import Appearance, Sighting
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.proposals import TRIED, Proposer
from boost_tracker.trackers.fusion.size import SizeModel

BAR_POWER = 0.5
"""The bar is the best other match to this power: about midway to a perfect one, as a ratio."""
LEAD = 1.15
"""However high that is, a candidate must beat the best other by this factor."""
PROMISING, CONVINCING = 0.55, 1.5
"""In bars: a candidate that is looked at again, and one that needs no second frame."""
LEAST_STRENGTH = 0.5
"""The share of its usual peak that the fast filter must show: colour and outline are not enough."""
EARLY, EARLY_FRAMES = 0.8, 20
"""Just after a loss the target is seldom far away, so the bar is higher there, for a while."""
MEMORY, ROAMING = 20, 0.1
"""Frames for which a candidate is compared with later ones, and its box sides of travel a frame."""
RIVALS = TRIED + 2
"""Look-alikes that are remembered: long enough for each one's turn to come again."""
CLEAR, WORTH_REJECTING = 0.7, 0.3
"""The target's match from which others are surely not it, and theirs to be worth learning."""
THUMBNAIL_EVERY = 6
SCALE_GAIN = 1.5
"""The size filter falls short of a large change, so a candidate is resized by this power of it."""


class _Seen(NamedTuple):
    frame: int
    box: Box
    match: float


class Search:
    """A cascade with a fixed budget: proposals, then the full model, then a second frame.

    Attributes:
        best: The best sighting of the last `find`.
    """

    def __init__(self, appearance: Appearance, size: SizeModel, options: FusionOptions) -> None:
        self._appearance, self._size, self._options = appearance, size, options
        self._proposer = Proposer(appearance.marked, appearance.colour)
        self._rivals = deque([0.0], maxlen=RIVALS)
        self._followed = 0
        self.begin()

    @property
    def bar(self) -> float:
        """The match that sets the target apart from the look-alikes seen while it was followed."""
        return float(max(self._rivals) ** BAR_POWER)

    def begin(self) -> None:
        """Start a new search."""
        self._proposer.restart()
        self.best: Sighting | None = None
        self._candidate: Sighting | None = None
        self._seen: deque[_Seen] = deque(maxlen=MEMORY * (self._options.search_looks + 1))
        self._frames = 0

    def learn(self, frame: Frame, target: Sighting) -> None:
        """Keep up with a target that is in sight. The turns miss those of the slow filter."""
        self._followed += 1
        if self._followed % THUMBNAIL_EVERY == 3:
            self._proposer.learn(target)
        every = self._options.scout_every
        if every and (self._followed - 3) % every == 0 and target.match > CLEAR:
            self._scout(frame, target.box)

    def _scout(self, frame: Frame, target: Box) -> None:
        """Learn that the next most likely place is not it."""
        for box in islice(self._proposer.propose(frame, target, 1.2), 1):
            other = self._appearance.look(frame, box)
            if other.box.distance(target) > 1:
                self._rivals.append(other.match)
                if other.match > WORTH_REJECTING:
                    self._appearance.shape.reject(other.view, *other.view.place_of(target))

    def find(self, frame: Frame, last: Box) -> Sighting | None:
        """Spend one frame's budget. The target, if some place is clearly it."""
        self._frames += 1
        boxes = list(islice(self._proposer.propose(frame, last, 0.3), self._options.search_looks))
        before, self._candidate = self._candidate, None
        if before:
            scale = self._size.scale(before.view, before.x, before.y)
            boxes.append(fitted(before.box.grown(scale**SCALE_GAIN), frame))
        sightings = [self._appearance.look(frame, box) for box in boxes]
        self._seen.extend(_Seen(self._frames, found.box, found.match) for found in sightings)
        self.best = best = max(sightings, key=lambda found: found.match, default=None)
        if best is None:
            return None
        other = max(self._best_other(best.box), *self._rivals)
        nearness = math.exp(-0.5 * (best.box.distance(last) / (1 + ROAMING * self._frames)) ** 2)
        bar = max(self._options.found_above, other**BAR_POWER)
        bar *= 1 + EARLY * (1 - nearness) * math.exp(-self._frames / EARLY_FRAMES)
        if best.match > PROMISING * bar:
            self._candidate = best
        if best.verdict.strength < LEAST_STRENGTH:
            return None
        again = before is not None and best.box.distance(before.box) < 1
        return best if best.match > max(bar * (1 if again else CONVINCING), LEAD * other) else None

    def _best_other(self, box: Box) -> float:
        """The best recent match that is too far away to be the same object as this box."""
        others = (
            seen.match
            for seen in self._seen
            if seen.box.distance(box) > 1 + ROAMING * (self._frames - seen.frame)
        )
        return max(others, default=0.0)
