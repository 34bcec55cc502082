"""Several named targets over one stream of frames."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from boost_tracker.geometry import MIN_SIDE, Box, same_aspect
from boost_tracker.imaging.frame import Frame
from boost_tracker.limits import MAX_TARGETS
from boost_tracker.options import TrackerOptions
from boost_tracker.targets.workers import Away, Workers
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.registry import DEFAULT_TRACKER, create_tracker

DEFAULT_ID = "0"
"""The id of a target that was given none."""

FORGET_AFTER = 30.0
"""The seconds for which the node and the command line keep a lost target."""

LateFrame = Callable[[], Frame | None]
"""A frame that is decoded when its turn comes; None if it cannot be."""


class Moment(NamedTuple):
    """When a frame was taken and when it arrived, in seconds. Either may stand still or jump."""

    stamp: float = 0.0
    clock: float = 0.0


UNTIMED = Moment()


@dataclass(eq=False)
class Target:
    """One marked object. Marking its id again makes a new one."""

    id: str
    class_id: str
    tracker: Tracker[TrackerOptions] | Away
    result: Result
    last_view: tuple[Frame, Box]
    seen: Moment
    backlog: deque[LateFrame] = field(default_factory=deque)

    @property
    def box(self) -> Box | None:
        """Where it is in the newest frame; None while it is lost or catching up."""
        return None if self.backlog else self.result.box

    @property
    def state(self) -> str:
        return "catching up" if self.backlog else "lost" if self.box is None else "tracking"

    def unseen(self, now: Moment) -> float:
        """Seconds since it was last seen.

        Either measure ages a lost target. One that was in view needs both, so that neither a
        paused bag nor a corrected clock ends it.
        """
        by_stamp, by_clock = now.stamp - self.seen.stamp, now.clock - self.seen.clock
        if self.result.box is None:
            return max(by_stamp, by_clock)
        return min(by_stamp, by_clock) if by_stamp > 0 else by_clock

    def fits(self, frame: Frame) -> bool:
        return same_aspect(frame.size, self.last_view[0].size)

    def record(self, frame: Frame, result: Result) -> None:
        self.result = result
        # A thinner sliver could not be learned from.
        if result.box is not None and min(result.box.w, result.box.h) >= MIN_SIDE:
            self.last_view = frame, result.box


class Targets:
    """Marks, follows and forgets targets. Results do not depend on the number of cores.

    Attributes:
        all: The targets by id, in the order of marking.
        forget_after: Seconds after which an unseen target is dropped; 0 means never.
        primary_id: The primary target's id; when empty, the first one marked.
        cores: How many share the targets; 0 takes up to four, as the work calls for them.
    """

    def __init__(
        self,
        tracker: str = DEFAULT_TRACKER,
        options: Mapping[str, Any] | None = None,
        *,
        cores: int = 0,
        on_drop: Callable[[str], object] = lambda why: None,
    ) -> None:
        """`on_drop` is told of drops that nobody asked for, and of a helper that failed."""
        self.all: dict[str, Target] = {}
        self.forget_after = 0.0
        self.primary_id = ""
        self.cores = cores
        self._first_id = ""
        self.tracker, self._options = tracker, dict(options or {})
        self._on_drop = on_drop
        self._workers = Workers(self._relearn, on_drop)

    @property
    def primary(self) -> Target | None:
        """None once it is dropped: no other target takes its place while any remain."""
        return self.all.get(self.primary_id or self._first_id)

    @property
    def cores_in_use(self) -> int:
        trackers = [target.tracker for target in self.all.values()]
        return 1 + len({each.helper for each in trackers if isinstance(each, Away)})

    @property
    def behind(self) -> list[Target]:
        """The targets that have frames to catch up on."""
        return [target for target in self.all.values() if target.backlog]

    def mark(
        self,
        id: str,
        frame: Frame,
        box: Iterable[float],
        *,
        later: Iterable[LateFrame] = (),
        alone: bool = False,
        class_id: str = "",
        now: Moment = UNTIMED,
    ) -> Result:
        """Add or replace a target, or with `alone` replace them all. ValueError changes nothing.

        `later` are the frames that have come since `frame`, for `catch_up`.
        """
        if not alone and id not in self.all and len(self.all) >= MAX_TARGETS:
            raise ValueError(f"the limit of {MAX_TARGETS} targets is reached; drop one first")
        tracker = create_tracker(self.tracker, **self._options)
        inside = tracker.init(frame, box)
        if alone:
            self.all.clear()
        if not self.all:
            self._first_id = id
        result = Result(inside, 1.0)
        self.all[id] = Target(id, class_id, tracker, result, (frame, inside), now, deque(later))
        return result

    def update(self, frame: Frame, now: Moment = UNTIMED) -> dict[str, Result]:
        """Follow every target into the next frame; the results of those that have caught up."""
        self.forget(now)
        for target in [target for target in self.all.values() if not target.fits(frame)]:
            self._drop(target, "the {}x{} frame has another aspect".format(*frame.size))
        for target in self.behind:
            # Two steps for each new frame, so that the backlog shrinks under any load.
            self._step_backlog(target)
            self._step_backlog(target)
        current = [target for target in self.all.values() if not target.backlog]
        for target in self.behind:
            target.backlog.append(lambda: frame)
        results = self._workers.update(current, frame, self.cores)
        for target, result in zip(current, results, strict=True):
            target.record(frame, result)
        for target in self.all.values():
            if target.result.box is not None:
                target.seen = now
        return {target.id: target.result for target in current}

    def catch_up(self, seconds: float) -> None:
        """Work on the backlogs for about this long."""
        deadline = time.monotonic() + seconds
        for target in self.behind:
            while target.backlog and time.monotonic() < deadline:
                self._step_backlog(target)

    def forget(self, now: Moment, *, lost_only: bool = False) -> None:
        """Drop the targets that have not been seen for `forget_after`."""
        for target in list(self.all.values()):
            exempt = lost_only and target.result.box is not None
            if not exempt and 0 < self.forget_after < target.unseen(now):
                self._drop(target, f"not seen for {self.forget_after:g} s (forget_after)")
        if not self.all:
            self._workers.close()

    def use(self, tracker: str, options: Mapping[str, Any]) -> None:
        """Change the tracker. Each target is learned anew from where it was last seen."""
        if (tracker, options) == (self.tracker, self._options):
            return
        self.tracker, self._options = tracker, dict(options)
        self._workers.close()
        for target in self.all.values():
            self._relearn(target)

    def _relearn(self, target: Target) -> None:
        target.tracker = create_tracker(self.tracker, **self._options)
        target.tracker.init(*target.last_view)

    def _drop(self, target: Target, why: str) -> None:
        del self.all[target.id]
        self._on_drop(f"Dropped target {target.id!r}: {why}")

    @staticmethod
    def _step_backlog(target: Target) -> None:
        frame = target.backlog.popleft()() if target.backlog else None
        if frame is not None and target.fits(frame):
            assert not isinstance(target.tracker, Away)  # it leaves only once it has caught up
            target.record(frame, target.tracker.update(frame))
