"""One marked object: its tracker, the frames that it has to catch up on, and its state."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from boost_tracker.geometry import Box, same_aspect
from boost_tracker.imaging.frame import Frame
from boost_tracker.options import TrackerOptions
from boost_tracker.targets.hand_over import HandOver
from boost_tracker.trackers.base import Result, State, Tracker
from boost_tracker.world.location import Location

LOST = Result(None, 0.0)

Decode = Callable[[], Frame | None]
"""Gives a frame when its turn comes; None if it cannot be decoded."""


@dataclass(eq=False)
class Target:
    """Marking or recalling its id again makes a new one.

    Attributes:
        tracker_name: What `tracker` is. It lags a change of tracker during the hand-over.
        result: The tracker's last result, which is of an older frame while it catches up.
        state: As last reported.
        size: That of its first frame; None for a recalled target that has had none.
        seen: The stream's elapsed time when it last had a box; None before its first sighting.
        backlog: The stamps and frames that it has to catch up on.
        hand_over: Under way after a change of tracker, or of an option that reshapes the model.
        adopted: Whether it was taken from a detector's boxes, and not chosen by the user.
        box: The box reported for the latest frame, in pixels; None if there is none.
        location: What the world made of that box.
    """

    id: str
    tracker: Tracker[TrackerOptions]
    tracker_name: str
    result: Result = LOST
    state: State = "lost"
    size: tuple[int, int] | None = None
    seen: float | None = None
    class_id: str = ""
    backlog: deque[tuple[float, Decode]] = field(default_factory=deque)
    hand_over: HandOver | None = None
    adopted: bool = False
    box: Box | None = None
    location: Location | None = None

    def fits(self, frame: Frame) -> bool:
        return self.size is None or same_aspect(frame.size, self.size)

    def step_backlog(self) -> None:
        """Track the oldest frame of the backlog, if there is one."""
        if self.backlog:
            stamp, decode = self.backlog.popleft()
            if (frame := decode()) is not None and self.fits(frame):
                self.result = self.tracker.update(frame, stamp)
