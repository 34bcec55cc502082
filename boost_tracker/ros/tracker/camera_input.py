"""The camera's side of the node: the newest frame, the cache, and what went wrong on the way."""

import copy
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.imaging.frame import Frame
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.tracker.frame_cache import FrameCache, Shot, seconds_of
from boost_tracker.ros.tracker.options import NodeOptions
from boost_tracker.targets.targets import LateFrame

SILENT_SECONDS = 2.0
LOST_SHARE = 0.2
"""Losing more than this share of a second's frames in transport is worth a warning."""
_CURE = (
    "Fast DDS's default transport loses large best-effort frames: start the camera driver with "
    "FASTRTPS_DEFAULT_PROFILES_FILE set to boost_tracker's config/large_images.xml, "
    "or make it reliable"
)


class CameraInput:
    """Hands on the newest good frame. A frame that nobody looks at is not decoded.

    Attributes:
        counts: Frames received, dropped for a newer one, and bad, since the start.
    """

    def __init__(
        self,
        node: Node,
        problems: Problems,
        needs_pixels: Callable[[], bool],
        on_shot: Callable[[Shot], None],
    ) -> None:
        self.cache = FrameCache(0.0, 0)
        self.counts: Counter[str] = Counter()
        self.subscription: MatchedSubscription | None = None
        self._node, self._problems, self._on_shot = node, problems, on_shot
        self._needs_pixels = needs_pixels
        self._transport = ""
        self._decoder = Decoder()
        self._decoded: tuple[Shot, Frame] | None = None
        self._proven: object = None
        self._heard = 0.0
        self._checked = 0, 0

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the last decoded frame; zero before the first."""
        return self._decoded[1].size if self._decoded else (0, 0)

    def configure(self, options: NodeOptions) -> None:
        self.cache.seconds = options.cache_seconds
        self.cache.max_bytes = options.cache_megabytes * 10**6
        before, self._transport = self._transport, options.image_transport
        if self.subscription is not None and self._transport != before:
            self.close()
            self.open()

    def open(self) -> None:
        kind, suffix = (Image, "") if self._transport == "raw" else (CompressedImage, "/compressed")
        self.subscription = MatchedSubscription(
            self._node, kind, "image", self._receive, suffix=suffix, count_lost=True
        )
        self._heard, self._checked = time.monotonic(), (self.counts["received"], 0)

    def close(self) -> None:
        if self.subscription is not None:
            self.subscription.close()
        self.subscription = self._decoded = self._proven = None
        self.cache.clear()

    def frame(self, shot: Shot) -> Frame:
        """The pixels of a shot; ValueError if it is bad."""
        if self._decoded is not None and self._decoded[0] is shot:
            return self._decoded[1]
        return Frame(copy.deepcopy(self._decoder).decode(shot.message))

    def newest(self) -> Shot | None:
        """The newest shot that is good."""
        shots = self.cache.shots
        while shots and not self._decodes(shots[-1]):
            self.cache.remove(-1)
        return shots[-1] if shots else None

    def frames_after(self, shot: Shot) -> list[LateFrame]:
        """Old frames get a decoder of their own, so that they do not shift the live levels."""
        decoder = copy.deepcopy(self._decoder)
        return [partial(_frame_or_none, decoder, later) for later in self.cache.after(shot)]

    def check(self) -> None:
        """Report a camera whose frames do not come. Call it once a second."""
        if (source := self.subscription) is None:
            return
        before, self._checked = self._checked, (self.counts["received"], source.lost)
        received, lost = self._checked[0] - before[0], self._checked[1] - before[1]
        if not source.publishers:
            self._heard = time.monotonic()
            self._problems.report("camera", f"No frames: nothing publishes {source.topic}")
        elif (silence := time.monotonic() - self._heard) > SILENT_SECONDS:
            text = f"No frames on {source.topic} for {silence:.0f} s: the camera is silent"
            if source.best_effort:
                text += f", or its frames are lost. {_CURE}"
            self._problems.report("camera", text)
        elif source.best_effort and lost > LOST_SHARE * (received + lost):
            self._problems.report(
                "camera", f"Lost {lost} of {received + lost} frames on {source.topic}. {_CURE}"
            )

    def _receive(self, first: Any) -> None:
        assert self.subscription is not None
        self._heard = time.monotonic()
        messages = [first, *self.subscription.waiting()]
        *dropped, shot = (Shot(seconds_of(message.header), message) for message in messages)
        self.counts.update(received=len(messages), dropped=len(dropped))
        for older in dropped:
            self.cache.add(older)
        # A frame laid out like a good one is good. A sample each second covers compressed ones.
        layout = getattr(shot.message, "format", None) or _layout(shot.message), int(self._heard)
        if (layout == self._proven and not self._needs_pixels()) or self._decodes(shot):
            self._proven = layout
            self.cache.add(shot)
            self._on_shot(shot)

    def _decodes(self, shot: Shot) -> bool:
        try:
            if self._decoded is None or self._decoded[0] is not shot:
                self._decoded = shot, Frame(self._decoder.decode(shot.message))
        except ValueError as error:
            self._proven = None
            self.counts["bad"] += 1
            self._problems.report("frame", f"Skipped a frame: {error}")
            return False
        return True


def _layout(message: Any) -> object:
    fields = "encoding", "width", "height", "step"
    return len(message.data), *(getattr(message, field, None) for field in fields)


def _frame_or_none(decoder: Decoder, shot: Shot) -> Frame | None:
    try:
        return Frame(decoder.decode(shot.message))
    except ValueError:
        return None
