"""Passing a target from one tracker to another, without the new one learning something else."""

from collections.abc import Callable

from boost_tracker.imaging.frame import Frame
from boost_tracker.options import TrackerOptions
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.common.context import Context

TRIAL_SECONDS = 1.0
"""Long enough for a passer-by who was learned with the target to draw the new tracker away."""
AGREEMENT = 0.5
"""The least IoU of the two trackers' boxes."""


class HandOver:
    """The new tracker learns from a clear view, and then runs beside the old one on trial.

    The old one's knowledge is lost for good at the change, and a view can be misjudged. So if the
    two disagree or either loses the target, the new one starts again from the next clear view.
    """

    def __init__(self, create: Callable[[], Tracker[TrackerOptions]]) -> None:
        self._create = create
        self._tracker: Tracker[TrackerOptions] | None = None
        self._since = 0.0

    def start(self, frame: Frame, stamp: float, elapsed: float, old: Result) -> bool:
        """Begin a trial if none runs and the old tracker's view is clear; whether one began."""
        if self._tracker is not None or old.box is None or not old.clear:
            return False
        try:
            tracker = self._create()
            tracker.init(frame, old.box, stamp)
        except ValueError:  # As when only a sliver of the target is in the frame.
            return False
        self._tracker, self._since = tracker, elapsed
        return True

    def step(
        self, frame: Frame, stamp: float, elapsed: float, old: Result, context: Context
    ) -> Tracker[TrackerOptions] | None:
        """Go on with the trial. Returns the new tracker once it has passed."""
        if self._tracker is not None:
            box = self._tracker.update(frame, stamp, context).box
            if box is None or old.box is None or box.overlap(old.box) < AGREEMENT:
                self._tracker = None
        return self._tracker if elapsed - self._since >= TRIAL_SECONDS else None
