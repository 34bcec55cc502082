"""What the live page shows and can ask for, with or without ROS. Its script is static/live.js."""

import math
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box, checked_box
from boost_tracker.imaging.compressed import as_jpeg
from boost_tracker.limits import MAX_FRAME_SIDE
from boost_tracker.web.server import Action, WithPicture

Pixels = Callable[[], NDArray[np.uint8]]
"""Makes a BGR (H, W, 3) or grey (H, W) picture when a viewer needs it; ValueError if it is bad."""

JPEG_QUALITY = 80
WAIT_SECONDS = 0.25
"""The longest that a viewer's request waits for news."""
WATCHED_SECONDS = 3.0
"""So long after the last request, nobody is taken to be looking."""
ENABLE_SECONDS = 2.0
"""The follower is enabled only from a page whose news is no older than this."""
KEPT_EVENTS = 50
CONFIDENCE_OPACITY = 0.6


class Controls(Protocol):
    """What the page's buttons do. Any thread may call these.

    Each raises ValueError with the reason, or answers later through `LiveView.add_event`.
    """

    def mark(self, id: str, stamp: int, box: Box) -> None:
        """`stamp` is that of the frame on which the box was drawn, as `LiveView.show` got it."""

    def request(self, action: str, id: str) -> None:
        """`action` is drop, save or recall."""

    def enable_follower(self, enabled: bool) -> None: ...


class TargetStatus(NamedTuple):
    state: str
    score: float | None = None
    box: Box | None = None


@dataclass(eq=False)
class _Picture:
    number: int
    stamp: int
    pixels: Pixels
    targets: Mapping[str, TargetStatus]
    arrival: float
    jpegs: dict[bool, bytes] = field(default_factory=dict)
    """Without and with the confidence image. Viewers share them."""


class LiveView:
    """Holds the newest picture. Viewers ask for it, so a slow one skips frames and delays nobody.

    Nothing is decoded or encoded until a viewer asks, and then in that viewer's thread.

    Attributes:
        follower: The follower's state; None if there is none.
        problem: Why pictures or boxes do not come, or empty.
        confidence: The newest confidence image, while `wants_confidence`.
    """

    def __init__(
        self, title: str, controls: Controls, on_demand: Callable[[], object] = lambda: None
    ) -> None:
        """`on_demand` is called when `watched` or `wants_confidence` becomes true."""
        self.follower: str | None = None
        self.problem = ""
        self.confidence: Pixels | None = None
        self._title, self._controls, self._on_demand = title, controls, on_demand
        self._news = threading.Condition()
        self._encoding = threading.Lock()
        self._picture: _Picture | None = None
        self._pictures = self._event_count = 0
        self._intervals: deque[float] = deque(maxlen=5)
        self._targets: Mapping[str, TargetStatus] = {}
        self._primary: str | None = None
        self._events: deque[dict[str, Any]] = deque(maxlen=KEPT_EVENTS)
        self._asked = self._asked_confidence = self._stopped = -math.inf

    @property
    def actions(self) -> list[Action]:
        return [self.view, self.mark, self.drop, self.save, self.recall, self.enable, self.stop]

    @property
    def watched(self) -> bool:
        return time.monotonic() - self._asked < WATCHED_SECONDS

    @property
    def wants_confidence(self) -> bool:
        return time.monotonic() - self._asked_confidence < WATCHED_SECONDS

    def set_targets(self, targets: Mapping[str, TargetStatus], primary: str | None) -> None:
        """Every target by id. The next picture keeps these boxes."""
        with self._news:
            self._targets, self._primary = targets, primary

    def show(self, stamp: int, pixels: Pixels) -> None:
        """A new picture, whose stamp is in nanoseconds."""
        with self._news:
            now = time.monotonic()
            if self._picture:
                self._intervals.append(now - self._picture.arrival)
            self._pictures += 1
            self._picture = _Picture(self._pictures, stamp, pixels, self._targets, now)
            self._news.notify_all()

    def forget_picture(self) -> None:
        with self._news:
            self._picture = self.confidence = None

    def add_event(self, id: str, kind: str, reason: str = "") -> None:
        with self._news:
            self._event_count += 1
            event = {"id": id, "kind": kind, "reason": reason, "time": time.time()}
            self._events.append(event | {"number": self._event_count})
            self._news.notify_all()

    def view(self, picture: int, event: int, confidence: bool) -> WithPicture:
        """Whatever is newer than the picture and the event with these numbers."""
        demanded = not self.watched or (confidence and not self.wants_confidence)
        self._asked = asked = time.monotonic()
        if confidence:
            self._asked_confidence = asked
        if demanded:
            self._on_demand()

        def new_picture() -> _Picture | None:
            return self._picture if self._picture and self._picture.number > picture else None

        with self._news:
            self._news.wait_for(lambda: new_picture() or self._event_count > event, WAIT_SECONDS)
            newest, answer = new_picture(), self._status(event)
        if newest is None:
            return WithPicture(answer, b"")
        answer["picture"] = {
            "number": newest.number,
            "stamp": str(newest.stamp),  # A number in JavaScript would lose its last digits.
            # The viewer knows when it asked, so this gives the picture's age on its own clock.
            "came_after": newest.arrival - asked,
            "boxes": [
                {"id": id, "box": target.box, "score": target.score}
                for id, target in newest.targets.items()
                if target.box
            ],
        }
        try:
            return WithPicture(answer, self._jpeg(newest, confidence))
        except ValueError as error:
            return WithPicture(answer | {"problem": f"Skipped a frame: {error}"}, b"")

    def mark(self, id: str, stamp: str, box: list[float]) -> None:
        inside = checked_box(box, MAX_FRAME_SIDE, MAX_FRAME_SIDE)
        self._answering(id, lambda: self._controls.mark(id, int(stamp), inside))

    def drop(self, id: str) -> None:
        self._answering(id, lambda: self._controls.request("drop", id))

    def save(self, id: str) -> None:
        self._answering(id, lambda: self._controls.request("save", id))

    def recall(self, id: str) -> None:
        self._answering(id, lambda: self._controls.request("recall", id))

    def enable(self, clock: float) -> None:
        """`clock` is that of the viewer's last answer.

        A request that a bad link held up must not start the robot later, least of all after a stop.
        """
        earliest = max(self._stopped, time.monotonic() - ENABLE_SECONDS)
        if not isinstance(clock, float) or not clock > earliest:
            raise ValueError("the request came too late, or after a stop; press Enable again")
        self._controls.enable_follower(True)

    def stop(self) -> None:
        self._stopped = time.monotonic()
        self._controls.enable_follower(False)

    def _answering(self, id: str, request: Callable[[], None]) -> None:
        """A refusal here is shown as the tracker's own are."""
        try:
            id.encode()  # Half of a surrogate pair is no text that ROS could send.
            request()
        except ValueError as error:
            self.add_event(id, "refused", str(error))

    def _status(self, after_event: int) -> dict[str, Any]:
        return {
            "title": self._title,
            "clock": time.monotonic(),
            "problem": self.problem,
            "follower": self.follower,
            "interval": statistics.median_low(self._intervals or [0]),
            "primary": self._primary,
            "targets": [
                {"id": id, "state": target.state, "score": target.score}
                for id, target in self._targets.items()
            ],
            "events": [each for each in self._events if each["number"] > after_event],
        }

    def _jpeg(self, picture: _Picture, with_confidence: bool) -> bytes:
        with self._encoding:
            if with_confidence not in picture.jpegs:
                pixels = picture.pixels()
                if with_confidence and (confidence := self.confidence):
                    pixels = _blended(pixels, confidence())
                picture.jpegs[with_confidence] = as_jpeg(pixels, JPEG_QUALITY)
            return picture.jpegs[with_confidence]


def _blended(pixels: NDArray[np.uint8], confidence: NDArray[np.uint8]) -> NDArray[Any]:
    colour = pixels if pixels.shape[2:] == (3,) else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    heat = cv2.applyColorMap(cv2.resize(confidence, pixels.shape[1::-1]), cv2.COLORMAP_INFERNO)
    return cv2.addWeighted(colour, 1 - CONFIDENCE_OPACITY, heat, CONFIDENCE_OPACITY, 0)
