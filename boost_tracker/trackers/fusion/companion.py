"""A second opinion on the box, from the first paper's boosted classifier of pixels.

It knows nothing of layout, so it holds a target that turns or bends, where the filters fail.
"""

from functools import partial

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.adaptive_linear.options import AdaptiveLinearOptions
from boost_tracker.trackers.adaptive_linear.tracker import new_classifier
from boost_tracker.trackers.pixel_boosting.model import PixelModel

OPTIONS = AdaptiveLinearOptions()
AGREEMENT = 0.3
"""The overlap from which the two boxes are taken to be on one object."""
SURE, LEAST_CONTRAST = 0.68, 0.2
"""The share of its usual contrast, and the contrast, at which it can hold the target alone."""
SHIFT, GROWTH = 0.15, 0.03
"""How far its box is drawn to the filters' on each frame."""
USUAL_RATE = 0.05


class Companion:
    """Follows the target with a box of its own, kept near the filters' box.

    Attributes:
        ratio: The last contrast, as a share of the usual one.
    """

    def __init__(self, frame: Frame, box: Box) -> None:
        self._model = PixelModel(frame, box, OPTIONS, partial(new_classifier, OPTIONS))
        self._box, self._frames, self.ratio = box, 0, 1.0
        self._usual = self._contrast = max(self._model.contrast(), 0.05)

    def follow(self, frame: Frame) -> Box | None:
        """Find the target near its last place. Returns the box, if it is sure of it."""
        self._model.look(frame, self._box)
        self._model.settle()
        self._contrast = self._model.contrast()
        self.ratio = self._contrast / self._usual
        return self._model.box if self.ratio > SURE and self._contrast > LEAST_CONTRAST else None

    def confirm(self, frame: Frame, target: Box, trusted: bool) -> Box | None:
        """Learn, now that the target is known. Returns its own box, if that is on the target.

        If it is not, it starts again from `target`, and learns that when it is `trusted`.
        """
        model, own = self._model, None
        self._frames += 1
        if self.ratio > OPTIONS.lost_below and model.box.overlap(target) > AGREEMENT:
            model.resize()
            own = model.box
            self._box = own.toward(target, SHIFT, GROWTH)
            if self._frames % OPTIONS.learn_every == 0:
                model.learn()
        else:
            self._box = target
            if not (trusted and self._frames % 2):
                return None
            model.look(frame, target)
            model.learn()
            self._contrast = model.contrast()
        rate = max(USUAL_RATE * (1 if own else 2), 1 / (self._frames + 1))
        self._usual += rate * (max(self._contrast, 0.05) - self._usual)
        return own
