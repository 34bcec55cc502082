"""From the camera's and the tracker's messages to what the page shows."""

import math
import time
from collections import deque
from functools import partial
from typing import Any

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.ros.common.stamps import nanoseconds_of
from boost_tracker.targets.messages import box_of
from boost_tracker.web.live import LiveView, TargetStatus

WAITING_IMAGES = 16
"""So many images can wait for their detections."""
ANSWER_SECONDS = 0.5
"""Detections count as current for this long."""

_STATE_AFTER = {
    "marked": "tracking",
    "found": "tracking",
    "occluded": "occluded",
    "lost": "lost",
    "recalled": "lost",
}


class Feed:
    """Shows each image with the detections that have its header.

    While none match, as with no tracker or one that stamps frames anew, images are shown as they
    come, with the current detections if there are any.
    """

    def __init__(self, view: LiveView) -> None:
        self._view, self._decoder = view, Decoder()
        self._images: deque[Any] = deque(maxlen=WAITING_IMAGES)
        self._shown: Any = None
        self._detections: Any = None
        self._answered = self._matched = -math.inf
        self._states: dict[str, TargetStatus] = {}
        self._primary: str | None = None

    def add_image(self, image: Any) -> None:
        self._images.append(image)
        if not self._show_match() and time.monotonic() - self._matched > ANSWER_SECONDS:
            self._show(image)

    def add_detections(self, array: Any) -> None:
        self._detections, self._answered = array, time.monotonic()
        self._show_match()

    def add_event(self, id: str, kind: str) -> None:
        """Events come at once, and the status that confirms them within a second."""
        if kind == "dropped":
            self._states.pop(id, None)
        elif kind in _STATE_AFTER:
            self._primary = self._primary if self._states else id
            self._states[id] = TargetStatus(_STATE_AFTER[kind])
        self.update_targets()

    def add_status(self, values: dict[str, str]) -> None:
        """The tracker's diagnostic of its targets, which also has those without a box."""
        self._primary, self._states = values.get("primary"), {}
        for key, value in values.items():
            if key.startswith("target "):
                state, _, score = value.partition(", score ")
                self._states[key.removeprefix("target ")] = TargetStatus(state, float(score))
        self.update_targets()

    def update_targets(self) -> None:
        """No target is called tracked without a current box."""
        current = time.monotonic() - self._answered <= ANSWER_SECONDS
        targets = {
            id: TargetStatus("waiting") if status.state == "tracking" else status
            for id, status in self._states.items()
        }
        for each in self._detections.detections if current else ():
            score = each.results[0].hypothesis.score if each.results else None
            targets[each.id] = TargetStatus("tracking", score, box_of(each))
        self._view.set_targets(targets, self._primary if self._primary in targets else None)

    def _show_match(self) -> bool:
        header = self._detections and self._detections.header
        matches = [i for i, image in enumerate(self._images) if image.header == header]
        if not matches:
            return False
        self._matched = time.monotonic()
        # Later images may have been shown already, and the picture never goes back.
        if not any(image is self._shown for image in list(self._images)[matches[-1] + 1 :]):
            self._show(self._images[matches[-1]])
        for _ in range(matches[-1] + 1):
            self._images.popleft()
        return True

    def _show(self, image: Any) -> None:
        self._shown = image
        self.update_targets()
        self._view.show(nanoseconds_of(image.header), partial(self._decoder.decode, image))
