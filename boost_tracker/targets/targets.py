"""Several named targets over one stream: a frame's way, for the node and the commands alike."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.limits import MAX_TARGETS
from boost_tracker.options import TrackerOptions
from boost_tracker.targets.candidates import DetectionQueue
from boost_tracker.targets.events import Event
from boost_tracker.targets.hand_over import HandOver
from boost_tracker.targets.options import TargetOptions
from boost_tracker.targets.storage import target_file
from boost_tracker.targets.stream_clock import UNTIMED, StreamClock
from boost_tracker.targets.stream_clock import Moment as Moment
from boost_tracker.targets.target import LOST, Decode, Target
from boost_tracker.trackers import registry
from boost_tracker.trackers.base import Result, State, Tracker
from boost_tracker.trackers.common.context import NO_CONTEXT, Context

if TYPE_CHECKING:  # it loads Numba
    from boost_tracker.world.world import Scene

DEFAULT_ID = "0"
"""The id of a target that was given none."""
SAME_OBJECT = 0.3
"""The IoU with its last box above which an id that is marked again is still the same object."""


class Targets:
    """Marks, follows, saves and forgets targets.

    A request (`mark`, `drop`, `save`, `recall`) either succeeds, or raises ValueError with the
    reason and changes nothing. Whatever else happens to a target goes to `on_event`.

    Example:
        targets = Targets("fusion", on_event=print)
        targets.mark("cup", Frame(first), (120, 80, 40, 60), now=Moment(0.0, 0.0))
        box = targets.update(Frame(second), Moment(0.033, 0.033))["cup"].box

    Attributes:
        all: The targets by id, in the order of marking.
        settings: May be replaced at any time.
        tracker: The name of the tracker that new targets get.
        clock: The stream's time.
    """

    def __init__(
        self,
        tracker: str = registry.DEFAULT_TRACKER,
        options: Mapping[str, Any] | None = None,
        *,
        settings: TargetOptions | None = None,
        on_event: Callable[[Event], object] = lambda event: None,
    ) -> None:
        self.all: dict[str, Target] = {}
        self.settings = settings or TargetOptions()
        self.clock = StreamClock()
        self._on_event = on_event
        self._first_id = ""
        self._detections = DetectionQueue()
        self._reported: dict[str, tuple[Target, Box]] = {}
        self.use(tracker, options or {})

    @property
    def primary(self) -> Target | None:
        """None once it is dropped: no other target takes its place while any remain."""
        return self.all.get(self.settings.primary_id or self._first_id)

    @property
    def state(self) -> State | Literal["none"]:
        """The primary target's."""
        return "none" if self.primary is None else self.primary.state

    @property
    def behind(self) -> list[Target]:
        """The targets that have frames to catch up on."""
        return [target for target in self.all.values() if target.backlog]

    def use(self, tracker: str, options: Mapping[str, Any]) -> None:
        """Change the tracker or its options.

        A target keeps its tracker if that can take the options as it runs. Otherwise the old one
        goes on until a `HandOver` has succeeded.
        """
        checked = registry.options_class(tracker).from_values(options, f"{tracker}.")
        self.tracker, self._options = tracker, asdict(checked)
        live = {name: self._options[name] for name, spec in checked.specs().items() if spec.live}
        for target in self.all.values():
            if target.tracker_name == tracker:
                target.tracker.reconfigure(**live)
            current = (target.tracker_name, target.tracker.options) == (tracker, checked)
            target.hand_over = None if current else HandOver(self._new_tracker)

    def mark(
        self,
        id: str,
        frame: Frame,
        box: Iterable[float],
        *,
        now: Moment = UNTIMED,
        later: Sequence[tuple[Moment, Decode]] = (),
        alone: bool = False,
        class_id: str = "",
    ) -> Result:
        """Add or replace a target, or with `alone` replace them all.

        Args:
            box: Left, top, width and height in the pixels of `frame`.
            now: When `frame` was taken, and when it arrived.
            later: The frames that have come since, to catch up on.
        """
        if not alone:
            self._check_room(id)
        if not self.all:
            self.clock = StreamClock(later[-1][0] if later else now)
        tracker = self._new_tracker()
        result = Result(tracker.init(frame, box, self.clock.stamp(now)), 1.0)
        target = Target(
            id,
            tracker,
            self.tracker,
            result,
            state="tracking",
            size=frame.size,
            seen=self.clock.elapsed,
            class_id=class_id,
            backlog=deque((self.clock.stamp(moment), decode) for moment, decode in later),
        )
        self._add(target, replacing=list(self.all.values()) if alone else [])
        return result

    def drop(self, id: str) -> None:
        del self.all[self._known(id).id]

    def clear(self, reason: str) -> None:
        """Drop every target, each with an event."""
        for target in list(self.all.values()):
            self._drop(target, reason)

    def save(self, id: str, path: Path | None = None) -> Path:
        """Write the target to this file, or else to its own in `target_folder`."""
        tracker = self._known(id).tracker
        try:
            if path is None:
                path = target_file(self.settings.target_folder, id)
                path.parent.mkdir(parents=True, exist_ok=True)
            tracker.save(path)
        except OSError as error:
            raise ValueError(f"cannot write {path}: {error.strerror or error}") from error
        return path

    def recall(self, id: str, path: Path | None = None) -> Path:
        """Start searching for a saved target. It takes the place of one that was adopted."""
        self._check_room(id)
        path = path or target_file(self.settings.target_folder, id)
        try:
            tracker = registry.load_tracker(path, self.tracker, **self._options)
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror or error}") from error
        if not self.all:
            self.clock = StreamClock()
        adopted = [target for target in self.all.values() if target.adopted]
        self._add(Target(id, tracker, self.tracker), replacing=adopted)
        return path

    def detect(self, boxes: Sequence[Box], stamp: float = 0.0) -> None:
        """Give every tracker a detector's boxes, best first, with their frame's stamp if known."""
        self._detections.add(boxes, stamp)

    def update(
        self, frame: Frame, now: Moment = UNTIMED, scene: "Scene | None" = None
    ) -> dict[str, Result]:
        """`track` and `report` in one. A target that is marked between the two is reported too."""
        self.track(frame, now, scene)
        return self.report(scene)

    def track(self, frame: Frame, now: Moment = UNTIMED, scene: "Scene | None" = None) -> None:
        """Follow every target into the next frame. `scene` is what the world knows of it."""
        self.clock.tick(now)
        stamp, (boxes, age) = self.clock.stamp(now), self._detections.take(now.stamp)
        for target in list(self.all.values()):
            if not target.fits(frame):
                self._drop(target, "the {}x{} frame has another aspect".format(*frame.size))
                continue
            target.size = target.size or frame.size
            # Two steps for each new frame, so that the backlog shrinks under any load.
            target.step_backlog()
            target.step_backlog()
            if target.backlog:
                target.backlog.append((stamp, lambda: frame))
                continue
            context = NO_CONTEXT if scene is None else scene.context(target)
            if boxes:
                context = replace(context, detections=boxes, detections_age=age)
            self._follow(target, frame, stamp, context)
        if self.clock.paused:
            self.interrupt("the camera paused")
        self._start_a_hand_over(frame, stamp)
        self._forget()

    def report(self, scene: "Scene | None" = None) -> dict[str, Result]:
        """Settle each target's box, state and location for the frame, and return the results.

        A target has none while it catches up. Nor has one whose id was on another object in the
        last frame, since a controller would take the jump for motion.
        """
        before, self._reported, results = self._reported, {}, {}
        for id, target in self.all.items():
            target.box = target.location = None
            if target.backlog or _jumps(target, *before.get(id, (target, None))):
                continue
            result = results[id] = target.result
            target.box = result.box
            target.location = None if scene is None else scene.locate(target, result)
            if result.box is not None:
                self._reported[id] = target, result.box
            self._set_state(target, result.state)
        return results

    def interrupt(self, reason: str) -> None:
        """The targets are out of sight, for a cause that their trackers cannot see."""
        for target in self.all.values():
            target.result, target.box, target.location = LOST, None, None
            self._set_state(target, "lost", reason)

    def catch_up(self, seconds: float) -> None:
        """Work on the backlogs for about this long."""
        deadline = time.monotonic() + seconds
        for target in self.behind:
            while target.backlog and time.monotonic() < deadline:
                target.step_backlog()

    def _known(self, id: str) -> Target:
        if id not in self.all:
            raise ValueError(f"there is no target {id!r}; there are {[*self.all]}")
        return self.all[id]

    def _check_room(self, id: str) -> None:
        if id not in self.all and len(self.all) >= MAX_TARGETS:
            raise ValueError(f"the limit of {MAX_TARGETS} targets is reached; drop one first")

    def _add(self, target: Target, replacing: list[Target]) -> None:
        if len(replacing) == len(self.all) or self.primary in replacing:
            self._first_id = target.id
        for old in replacing:
            if old.id != target.id:
                self._drop(old, f"replaced by {target.id!r}")
        self.all[target.id] = target

    def _drop(self, target: Target, reason: str) -> None:
        del self.all[target.id]
        self._on_event(Event(target.id, "dropped", reason))

    def _set_state(self, target: Target, state: State, reason: str = "") -> None:
        if state != target.state:
            target.state = state
            self._on_event(Event(target.id, "found" if state == "tracking" else state, reason))

    def _follow(self, target: Target, frame: Frame, stamp: float, context: Context) -> None:
        result = target.tracker.update(frame, stamp, context)
        target.result = LOST if self.clock.paused else result
        if target.hand_over is not None:
            new = target.hand_over.step(frame, stamp, self.clock.elapsed, target.result, context)
            if new is not None:
                target.tracker, target.tracker_name, target.hand_over = new, self.tracker, None

    def _start_a_hand_over(self, frame: Frame, stamp: float) -> None:
        """More than one in a frame would delay the results."""
        for target in self.all.values():
            waiting = None if target.backlog else target.hand_over
            if waiting and waiting.start(frame, stamp, self.clock.elapsed, target.result):
                return

    def _new_tracker(self) -> Tracker[TrackerOptions]:
        return registry.create_tracker(self.tracker, **self._options)

    def _forget(self) -> None:
        now, limit = self.clock.elapsed, self.settings.forget_after
        for target in list(self.all.values()):
            if target.result.box is not None:
                target.seen = now
            elif target.seen is not None and 0 < limit < now - target.seen:
                self._drop(target, f"not seen for {limit:g} s (forget_after)")


def _jumps(target: Target, previous: Target, last_box: Box | None) -> bool:
    """Whether the target has taken over its id from one that was somewhere else."""
    box = target.result.box
    if previous is target or box is None or last_box is None:
        return False
    return last_box.overlap(box) < SAME_OBJECT
