"""The interface of every expert."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import Candidate, SearchPatch
from boost_tracker.trackers.fusion.pose import Pose

Vote = tuple[float, NDArray[np.float32]]
"""A weight, and a map of MAP pixels a side that is near 1 at the target and 0 on background."""
RECALLED_FRAMES = 6.0
"""The frames that one saved view stands for."""


class Lesson(NamedTuple):
    """The circumstances in which a candidate is learned as the target.

    Attributes:
        frames: How many sure frames at the usual rate this one stands for.
        now: Seconds since the target was marked.
        settled: False in doubt and just after a loss: long-term memories should not trust it.
    """

    frames: float
    now: float
    settled: bool


class Expert:
    """Knows one thing of the target. Override what applies; the rest does nothing.

    Attributes:
        CUES: The names of what `cues` returns. Each cue is higher on the target.
        COLOUR_CUES: Those of them that mean nothing just after the light has changed.
        options: Kept up to date by the tracker.
    """

    CUES: ClassVar[tuple[str, ...]] = ()
    COLOUR_CUES: ClassVar[tuple[str, ...]] = ()

    def __init__(self, marked: Candidate, options: FusionOptions) -> None:
        """Learn the marked target."""
        self.options = options

    def propose(self, frame: Frame, best: Pose, doubt: bool) -> Iterable[Pose]:
        """Other poses at which the target may be, near the `best` one so far.

        Called once on each frame, before `cues`. `doubt` asks for any effort that helps.
        """
        return ()

    def votes(self, patch: SearchPatch) -> Iterable[Vote]:
        """Where in a patch the target is. Called on each patch, before `cues`."""
        return ()

    def cues(self, candidate: Candidate) -> Sequence[float]:
        """Measurements that bear on whether a candidate is the target, for the presence model."""
        return ()

    def refine(self, target: Candidate) -> None:
        """Improve `target.pose`, which is about to be reported and searched from."""

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        """Take a candidate as a view of the target."""

    def recall(self, view: Candidate) -> None:
        """Take in one of the saved views of the target, of which there are about a dozen."""
        self.learn(view, Lesson(RECALLED_FRAMES, 0.0, True))

    def reject(self, distractor: Candidate, target: Pose) -> None:
        """Take a candidate as something else, since the target is at another place."""
