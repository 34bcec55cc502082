"""Second thoughts after a doubtful sighting: the true target may yet turn up elsewhere."""

import copy

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.fusion.appearance import CLOSE_BY, Sighting
from boost_tracker.trackers.fusion.models import Models

CERTAIN = 0.9
"""Once the followed object has shown this match, there is no more doubt."""
FRAMES, SEARCH_EVERY, CHECK_EVERY = 150, 2, 7
"""How long an appeal lasts, and the frames between its searches and its looks at that object."""
LEAD = 1.3
"""How many times better than that object's best another must match."""


class Appeal:
    """Goes on searching with the models as they were before they learned what is followed.

    Attributes:
        models: Those models.
    """

    def __init__(self, models: Models, taken: Sighting) -> None:
        self.models = copy.deepcopy(models)
        self.models.search.begin()
        self._to_beat, self._frames = taken.match, 0

    @property
    def open(self) -> bool:
        return self._frames < FRAMES and self._to_beat < CERTAIN

    def better(self, frame: Frame, followed: Box) -> Sighting | None:
        """Another object that is clearly more like the target, if this frame shows one."""
        self._frames += 1
        found = None if self._frames % SEARCH_EVERY else self.models.search.find(frame, followed)
        if found or self._frames % CHECK_EVERY == 0:
            own = self.models.appearance.look(frame, followed, CLOSE_BY)
            self._to_beat = max(self._to_beat, own.match)
        if found and found.box.distance(followed) > 1 and found.match > LEAD * self._to_beat:
            return found
        return None
