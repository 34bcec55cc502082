"""The default tracker: predict, weigh the candidates, and learn the target or search on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.common.presence import load_model
from boost_tracker.trackers.common.saved_target import View
from boost_tracker.trackers.fusion.experts.base import Expert
from boost_tracker.trackers.fusion.experts.colour import ColourCounts
from boost_tracker.trackers.fusion.experts.correlation import CorrelationFilters
from boost_tracker.trackers.fusion.experts.identity import Identity
from boost_tracker.trackers.fusion.experts.outline import Outline
from boost_tracker.trackers.fusion.experts.pixels import PixelClassifier
from boost_tracker.trackers.fusion.experts.size import SizeFilters
from boost_tracker.trackers.fusion.memory import Memory
from boost_tracker.trackers.fusion.options import FusionOptions


class FusionTracker(Tracker[FusionOptions]):
    """Tracking, occluded or lost, as one fitted probability decides."""

    COEFFICIENTS = Path(__file__).with_name("presence.json")

    def __init__(self, options: FusionOptions) -> None:
        super().__init__(options)
        self.presence_model = load_model(self.COEFFICIENTS)

    def experts(self) -> list[type[Expert]]:
        """In the order in which they are asked. One may use the maps of those before it."""
        experts: list[type[Expert]] = [CorrelationFilters, ColourCounts, Identity]
        experts += [PixelClassifier] * self.options.use_pixels
        return experts + [SizeFilters, Outline] * self.options.use_size

    def _start(self, frame: Frame, box: Box) -> None:
        self.memory = Memory(self.experts(), self.presence_model, self.options, frame, box)
        self.presence = self.memory.presence

    def _step(self, frame: Frame) -> Result:
        memory, presence, options = self.memory, self.presence, self.options
        now, seconds = self._clock.now, self._clock.interval

        memory.advance(frame, seconds, self._context, options)
        candidates = memory.search.candidates(frame, now, self._context, options)
        presence.settle(list(candidates), options)
        memory.search.dispose(candidates)
        memory.reconsider()
        memory.show(candidates[presence.target or presence.hypotheses[0]])

        box, visible = None, 0.0
        if presence.target:
            target = candidates[presence.target]
            memory.follow(target)
            if presence.learning:
                memory.learn(target, now, seconds)
            box = target.pose.changed(*target.correction).box
            shortfall = -presence.input("fast peak less usual")
            visible = memory.visibility.of(shortfall, box, frame.size, seconds)
        box = memory.search.detections.corrected(box, now, seconds)
        return presence.result(options, box, visible)

    def _confidence(self) -> tuple[NDArray[np.float32], Box]:
        return self.memory.shown

    def _views(self) -> list[View]:
        return self.memory.views.kept

    def _recall(self, frame: Frame, views: Sequence[View]) -> None:
        self._start(Frame(views[0].pixels), views[0].box)
        self.memory.recall(frame, views)
