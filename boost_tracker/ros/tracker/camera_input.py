"""The camera's side of the node: the newest frame, the cache, and what went wrong on the way."""

import copy
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.imaging.frame import Frame
from boost_tracker.node_options import NodeOptions
from boost_tracker.ros.common.fast_dds import PROFILE_VARIABLE
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.tracker.depth_wait import DepthWait
from boost_tracker.ros.tracker.senders import Sender, Senders
from boost_tracker.targets.frame_cache import CachedFrame, FrameCache
from boost_tracker.targets.stream_clock import PAUSE_SECONDS, Moment
from boost_tracker.targets.target import Decode
from boost_tracker.world.depth_images import DEPTH_FRAMES
from boost_tracker.world.transforms import stamp_of

LOST_SHARE = 0.2
"""Losing more than this share of a second's frames in transport is worth a warning."""
_CURE = (
    "Fast DDS's default transport loses large best-effort frames: start the camera driver with "
    f"{PROFILE_VARIABLE} set to boost_tracker's config/large_images.xml, or make it reliable"
)
_YUV = ("yuv", "yuyv", "uyvy", "nv")


class CameraInput:
    """Hands on the newest good frame of one camera. A frame that nobody looks at is not decoded.

    Attributes:
        counts: Frames received, dropped for a newer one, and bad, since the start.
        heard: When the last frame came, in seconds on the steady clock.
        depth_wait: To be told of each depth image.
    """

    def __init__(
        self,
        node: Node,
        problems: Problems,
        needs_pixels: Callable[[], bool],
        on_frame: Callable[[CachedFrame], None],
        take_depth: Callable[[], None],
    ) -> None:
        self.cache = FrameCache(0.0, 0)
        self.counts: Counter[str] = Counter()
        self.subscription: MatchedSubscription | None = None
        self.heard = 0.0
        self.depth_wait = DepthWait(node, self._hand_on, take_depth)
        self._node, self._problems, self._on_frame = node, problems, on_frame
        self._needs_pixels = needs_pixels
        self._options = NodeOptions()
        self._senders = Senders()
        self._decoder = Decoder()
        self._decoded: tuple[CachedFrame, Frame] | None = None
        self._good_layout: object = None
        self._new_stamps: deque[tuple[Any, Any]] = deque(maxlen=DEPTH_FRAMES)
        self._checked = 0, 0

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the last decoded frame; zero before the first."""
        return self._decoded[1].size if self._decoded else (0, 0)

    def configure(self, options: NodeOptions) -> None:
        self.cache.seconds = options.cache_seconds
        self.cache.max_bytes = options.cache_megabytes * 10**6
        before, self._options = self._options, options
        if self.subscription is not None and options.image_transport != before.image_transport:
            self.close()
            self.open()

    def open(self) -> None:
        raw = self._options.image_transport == "raw"
        kind, suffix = (Image, "") if raw else (CompressedImage, "/compressed")
        self.subscription = MatchedSubscription(
            self._node, kind, "image", self._receive, suffix=suffix, count_lost=True, with_info=True
        )
        self.heard, self._checked = time.monotonic(), (self.counts["received"], 0)

    def close(self) -> None:
        self.depth_wait.release()
        if self.subscription is not None:
            self.subscription.close()
        self.subscription = self._decoded = self._good_layout = None
        self._senders = Senders()
        self.cache.clear()

    def decoded(self, cached: CachedFrame) -> Frame:
        """The pixels of a cached frame; ValueError if it is bad."""
        if self._decoded is not None and self._decoded[0] is cached:
            return self._decoded[1]
        return Frame(copy.deepcopy(self._decoder).decode(cached.message))

    def newest(self) -> CachedFrame | None:
        """The newest frame that is good."""
        frames = self.cache.frames
        while frames and not self._decodes(frames[-1]):
            self.cache.remove(-1)
        return frames[-1] if frames else None

    def frames_after(self, cached: CachedFrame) -> list[tuple[Moment, Decode]]:
        """Old frames get a decoder of their own, so that they do not shift the live levels."""
        decoder = copy.deepcopy(self._decoder)
        return [
            (later.moment, partial(_frame_or_none, decoder, later))
            for later in self.cache.after(cached)
        ]

    def stamp_depth(self, header: Any) -> None:
        """With `stamp_on_arrival`, depth that shared a frame's stamp shares its new one too."""
        if self._options.stamp_on_arrival:
            same = (new for old, new in reversed(self._new_stamps) if old == header.stamp)
            header.stamp = next(same, None) or self._node.get_clock().now().to_msg()

    def check(self) -> None:
        """Report a camera whose frames do not come. Call it once a second."""
        if (source := self.subscription) is None:
            return
        before, self._checked = self._checked, (self.counts["received"], source.lost)
        received, lost = self._checked[0] - before[0], self._checked[1] - before[1]
        if not source.publishers:
            self._problems.report("camera", f"No frames: nothing publishes {source.topic}")
        elif (silence := time.monotonic() - max(self.heard, source.since)) > PAUSE_SECONDS:
            text = f"No frames on {source.topic} for {silence:.0f} s: the camera is silent"
            if source.best_effort:
                text += f", or its frames are lost. {_CURE}"
            self._problems.report("camera", text)
        elif source.best_effort and lost > LOST_SHARE * (received + lost):
            self._problems.report(
                "camera", f"Lost {lost} of {received + lost} frames on {source.topic}. {_CURE}"
            )
        elif source.publishers > 1 and self._senders.blind:
            self._problems.report(
                "camera", f"Frames of two cameras may be mixed: {self._publishers()}"
            )

    def _receive(self, first: Any, info: Mapping[str, Any]) -> None:
        assert self.subscription is not None
        taken = [(first, info), *self.subscription.waiting_with_info()]
        frames = [self._stamped(each) for each, info in taken if self._is_ours(each, info)]
        if not frames:
            return
        *dropped, newest = frames
        self.heard = newest.arrival
        self.counts.update(received=len(frames), dropped=len(dropped))
        self.depth_wait.release()
        for older in dropped:
            self.cache.add(older)
        self.depth_wait.add_frame(newest, self._needs_pixels())

    def _is_ours(self, message: Any, info: Mapping[str, Any]) -> bool:
        assert self.subscription is not None
        now, topic, frame_id = time.monotonic(), self.subscription.topic, message.header.frame_id
        number = info.get("publication_sequence_number")
        sent = info["source_timestamp"] * 1e-9 if number is not None else now
        sender = Sender(frame_id, _layout(message), number, sent, now)
        if self._senders.accepts(sender, lambda: self._node.count_publishers(topic)):
            return True
        assert self._senders.chosen is not None
        self._problems.report(
            "camera",
            f"Two cameras send: keeping to the first, {self._senders.chosen.frame_id!r}, and "
            f"ignoring the other, {frame_id!r}. {self._publishers()}",
        )
        return False

    def _publishers(self) -> str:
        assert self.subscription is not None
        return f"{self.subscription.topic} is published by {', '.join(self.subscription.senders)}"

    def _stamped(self, message: Any) -> CachedFrame:
        camera_stamp = None
        if self._options.stamp_on_arrival:
            camera_stamp, now = stamp_of(message.header), self._node.get_clock().now().to_msg()
            self._new_stamps.append((message.header.stamp, now))
            message.header.stamp = now
        return CachedFrame(stamp_of(message.header), message, time.monotonic(), camera_stamp)

    def _hand_on(self, cached: CachedFrame) -> None:
        # A raw frame with the layout and length of a good one is good. A compressed one can be
        # corrupt inside, so one is decoded each second even while nobody needs the pixels.
        message = cached.message
        length = len(message.data) if isinstance(message, Image) else None
        layout = _layout(message), length, int(cached.arrival)
        if (layout == self._good_layout and not self._needs_pixels()) or self._decodes(cached):
            self._good_layout = layout
            self.cache.add(cached)
            self._on_frame(cached)

    def _decodes(self, cached: CachedFrame) -> bool:
        if self._decoded is not None and self._decoded[0] is cached:
            return True
        try:
            frame = Frame(self._decoder.decode(cached.message))
        except ValueError as error:
            self._good_layout = None
            self.counts["bad"] += 1
            self._problems.report("frame", f"Skipped a frame: {error}")
            return False
        self._decoded = cached, frame
        if frame.pixels.shape[2] == 1 and getattr(cached.message, "format", "").startswith(_YUV):
            self._problems.report(
                "frame",
                "Tracking in grey: the camera's YUV frames lose their colour when they are "
                "compressed. Have the driver send RGB (usb_cam: pixel_format yuyv2rgb)",
            )
        return True


def _layout(message: Any) -> object:
    if isinstance(message, Image):
        return message.encoding, message.width, message.height, message.step
    return message.format


def _frame_or_none(decoder: Decoder, cached: CachedFrame) -> Frame | None:
    try:
        return Frame(decoder.decode(cached.message))
    except ValueError:
        return None
