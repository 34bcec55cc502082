"""From boxes to targets: on the right frame, under the right id, and each with one answer."""

import itertools
import os
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from boost_tracker.geometry import Box
from boost_tracker.limits import MAX_TARGETS
from boost_tracker.node_options import NodeOptions
from boost_tracker.ros.tracker.announcer import Announcer
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.targets.events import Event
from boost_tracker.targets.frame_cache import CachedFrame
from boost_tracker.targets.storage import target_file
from boost_tracker.targets.targets import Targets

REMEMBERED_IDS = 10_000
EARLY_SECONDS = 1.0
"""A box stamped up to this far ahead of the newest frame waits for its own."""


class MarkRequest(NamedTuple):
    """A box to start from.

    Attributes:
        topic: What it came on, without `~/`.
        id: Without one it gets a new id, and replaces all targets.
        stamp: Its frame's, in nanoseconds; 0 is the newest frame.
    """

    topic: str
    box: Box
    id: str | None = None
    stamp: int = 0
    class_id: str = ""


class Marking:
    """A box whose frame has not come yet waits for it.

    Attributes:
        waiting: Those boxes, oldest first.
        used_ids: The ids that targets have had in this run.
    """

    def __init__(
        self,
        camera: CameraInput,
        targets: Targets,
        announcer: Announcer,
        on_mark: Callable[[], None],
        on_bad_candidate: Callable[[str], None],
    ) -> None:
        self.options = NodeOptions()
        self.waiting: list[MarkRequest] = []
        self.used_ids: deque[str] = deque(maxlen=REMEMBERED_IDS)
        self._camera, self._targets, self._announcer = camera, targets, announcer
        self._on_mark, self._on_bad_candidate = on_mark, on_bad_candidate
        self._numbers = itertools.count(1)

    def take(self, request: MarkRequest) -> None:
        """Mark the box, refuse it, or keep it until its frame comes."""
        stamp = self._seconds(request)
        if not (request.box.w > 0 and request.box.h > 0):
            self.refuse(request, "box ({:g}, {:g}, {:g}, {:g}) is empty".format(*request.box))
        elif (newest := self._camera.newest()) and not 0 < stamp - newest.stamp < EARLY_SECONDS:
            self.start(request, None if stamp else newest)
        else:
            # A stream of stamped boxes must queue: each would replace the one whose frame is next.
            if not stamp:
                self.cancel(request.id, "a newer box came before the first frame")
            if len(self.waiting) < MAX_TARGETS:
                self.waiting.append(request)
            else:
                self.refuse(request, f"the limit of {MAX_TARGETS} boxes already wait for a frame")

    def start_waiting(self) -> None:
        """Call after each frame."""
        waited, self.waiting = self.waiting, []
        for request in waited:
            self.take(request)

    def start(self, request: MarkRequest, cached: CachedFrame | None) -> None:
        """Mark the box on this frame, or else on the one with its stamp."""
        id, camera = self.new_id() if request.id is None else request.id, self._camera
        try:
            tolerance = self.options.stamp_tolerance
            cached = cached or camera.cache.nearest(self._seconds(request), tolerance)
            result = self._targets.mark(
                id,
                camera.decoded(cached),
                request.box,
                now=cached.moment,
                later=camera.frames_after(cached),
                alone=request.id is None,
                class_id=request.class_id,
            )
        except ValueError as error:
            self.refuse(request, str(error))
            return
        self._targets.all[id].adopted = request.topic == "candidates"
        self.cancel(request.id, "a newer box was marked before its frame came")
        self.remember(id)
        where = "at ({:g}, {:g}, {:g}, {:g})".format(*result.box or ())
        event = Event(id, "marked", f"{where}, from ~/{request.topic}")
        self._announcer.answer(request.topic, event, request.stamp)
        self._on_mark()

    def cancel(self, id: str | None, reason: str) -> int:
        """Refuse the waiting boxes of this id, or all of them, and count them."""
        cancelled = [each for each in self.waiting if id in (None, each.id)]
        self.waiting = [each for each in self.waiting if id not in (None, each.id)]
        for request in cancelled:
            self.refuse(request, reason)
        return len(cancelled)

    def refuse(self, request: MarkRequest, reason: str) -> None:
        """A detector's stream asks for nothing, and would be refused with every frame."""
        if request.topic == "candidates":
            self._on_bad_candidate(reason)
        else:
            event = Event(request.id or "", "refused", reason)
            self._announcer.answer(request.topic, event, request.stamp)

    def remember(self, id: str) -> None:
        if id not in self.used_ids:
            self.used_ids.append(id)

    def is_new(self, id: str) -> bool:
        """Whether no target has had this id, in this run or in `target_folder`.

        A follower can then tell that its target was replaced, and a save overwrites no other.
        """
        # Path.exists raises OSError for a folder that may not be read.
        saved = os.path.exists(target_file(self.options.target_folder, id))  # noqa: PTH110
        return not saved and id not in self.used_ids

    def new_id(self) -> str:
        return next(filter(self.is_new, map(str, self._numbers)))

    def _seconds(self, request: MarkRequest) -> float:
        whole, fraction = divmod(request.stamp, 10**9)
        return self._camera.cache.own_stamp(whole + fraction * 1e-9)
