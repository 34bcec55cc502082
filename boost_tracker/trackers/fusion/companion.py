"""A second opinion on the box, from the first paper's boosted classifier of pixels.

It knows nothing of layout, so it holds a target that turns or bends, where the filters fail.
"""

from functools import partial

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.adaptive_linear.options import AdaptiveLinearOptions
from boost_tracker.trackers.adaptive_linear.tracker import new_classifier
from boost_tracker.trackers.common.pixel_boosting.model import PixelModel

OPTIONS = AdaptiveLinearOptions()
AGREEMENT = 0.3
"""The overlap from which the two boxes are taken to be on one object."""
SURE, LEAST_CONTRAST = 0.68, 0.2
"""The share of its usual contrast, and the contrast, at which it can hold the target alone."""
SHIFT, GROWTH = 0.15, 0.03
"""How far its box is drawn to the filters' on each frame."""
OBJECTION = 0.55
"""It disputes a box with less than this share of the contrast of its own."""
HOME = 0.5
"""Its size is drawn toward the marked one, changed by this power of the filters' change."""
USUAL_RATE = 0.05


class Companion:
    """Follows the target with a box of its own, kept near the filters' box."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self._model = PixelModel(frame, box, OPTIONS, partial(new_classifier, OPTIONS))
        self._box = self._marked = box
        self._frames, self._ratio = 0, 1.0
        self._usual = self._contrast = max(self._model.contrast(), 0.05)

    def follow(self, frame: Frame) -> Box | None:
        """Find the target near its last place. Returns the box, if it is sure of it."""
        self._model.look(frame, self._box)
        self._model.settle()
        self._contrast = self._model.contrast()
        self._ratio = self._contrast / self._usual
        return self._model.box if self._ratio > SURE and self._contrast > LEAST_CONTRAST else None

    def interrupt(self) -> None:
        """The target was not seen, so what was found last is no opinion on it."""
        self._ratio = 0.0

    def move_to(self, box: Box) -> None:
        """Look there next, learning nothing."""
        self._box = box

    def opinion(self, target: Box) -> Box | None:
        """The box that was found last, if it is on the target."""
        if (
            self._ratio > OPTIONS.lost_below
            and (own := self._model.box).overlap(target) > AGREEMENT
        ):
            return own
        return None

    def disputes(self, box: Box) -> bool:
        """Whether a box has far fewer of the target's pixels than its own has."""
        return self._model.contrast(box) < OBJECTION * self._contrast

    def confirm(self, frame: Frame, target: Box, trusted: bool) -> Box | None:
        """Learn, now that the target is known. Returns its own box, if that is on the target.

        If it is not, it starts again from `target`, and learns that when it is `trusted`.
        """
        model, own = self._model, None
        self._frames += 1
        if self.opinion(target):
            model.resize(self._marked.grown((target.area / self._marked.area) ** (HOME / 2)))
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
