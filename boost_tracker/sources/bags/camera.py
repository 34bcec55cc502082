"""The frames on one topic of a bag, and the depth, calibration and tf that go with them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from boost_tracker.extras import require
from boost_tracker.imaging.decoding import DEPTH_ENCODINGS, Decoder, encoding_of
from boost_tracker.sources.bags.definitions import (
    CAMERA_INFO,
    CAMERA_TYPES,
    FFMPEG_PACKET,
    IMAGE_TYPES,
    TRANSFORMS,
    deserialized,
    stamp_of,
)
from boost_tracker.sources.bags.reading import Bag
from boost_tracker.sources.bags.storage import Record, Topic
from boost_tracker.sources.base import DEFAULT_RATE, SECOND, RecordedFrame, Source
from boost_tracker.targets.stream_clock import PAUSE_SECONDS

NONE = "none"
"""In place of a topic's name: use no such topic."""
LOOKAHEAD = SECOND // 5
"""A frame's own depth and transforms are often recorded after it, by up to this long."""
_SAME_EXPOSURE = SECOND // 100
"""Colour and depth of one moment may be stamped this far apart."""
_MAX_HELD = 30
"""Frames held back for the lookahead, whatever their times."""
_CODECS = {"h264": r"[hx]\.?264|\bavc", "hevc": r"[hx]\.?265|hevc"}
"""By what a message calls them: a codec's name, or an encoder's such as libx264 or hevc_nvenc."""
_TRANSPORT = re.compile(r"/(compressed|compressedDepth|zstd|ffmpeg|foxglove)$")


class BagCamera(Source):
    """A topic of images, or of H.264 or H.265 packets. Unless it is named, depth does not count."""

    stamped = True

    def __init__(self, bag: Bag, topic: str | None, flag: str = "--topic") -> None:
        self.bag = bag
        cameras = bag.of_types(CAMERA_TYPES)
        if topic is None and len(cameras) > 1:
            pictures = [each for each in cameras if not self._is_depth(each)]
            topic = pictures[0].name if len(pictures) == 1 else None
        self.topic = bag.choose(CAMERA_TYPES, topic, "image", flag)
        super().__init__(bag.path, bag.topics[self.topic])
        self.warnings, self.compressed = bag.warnings, self.topic.type != IMAGE_TYPES[0]

    @property
    def transport(self) -> str | None:
        """The node's `image_transport` for these messages; None for a video codec."""
        if not self.compressed:
            return "raw"
        is_video = _codec(self.topic, self.bag.first_message(self.topic))
        return None if is_video else "compressed"

    def rate(self) -> float:
        times = [record.time for record in islice(self.bag.records(self.topic), 30)]
        span = times[-1] - times[0] if times else 0
        return (len(times) - 1) * SECOND / span if span > 0 else DEFAULT_RATE

    def surroundings(
        self, camera_info: str | None, depth: str | None, flags: tuple[str, str]
    ) -> dict[Topic, str]:
        """The topics for 3D, each with the node's name for it. Messages quote the `flags`."""
        if (info := self.camera_info(camera_info, flags[0])) is None:
            if depth and depth != NONE:
                raise ValueError(
                    f"depth is of no use without a calibration; name it with {flags[0]}"
                )
            return {}
        found = {info: "camera_info"} | {t: f"/{t.name.split('/')[-1]}" for t in self.transforms()}
        return found | ({image: "depth"} if (image := self.depth(depth, flags[1])) else {})

    def camera_info(self, name: str | None, flag: str) -> Topic | None:
        """The topic of that name; else the one beside the image's, or with its frame_id."""
        if name:
            return (
                None if name == NONE else self.bag.choose([CAMERA_INFO], name, "CameraInfo", flag)
            )
        infos = self.bag.of_types([CAMERA_INFO])
        beside = _TRANSPORT.sub("", self.topic.name).rpartition("/")[0] + "/camera_info"
        found = [t for t in infos if t.name == beside] or list(filter(self._shares_frame, infos))
        if infos and not found:
            self._left_out("calibration", infos, flag)
        return max(found, key=self._kinship, default=None)

    def depth(self, name: str | None, flag: str) -> Topic | None:
        """The topic of that name; else the depth image that has the image's frame_id."""
        if name:
            return None if name == NONE else self.bag.choose(IMAGE_TYPES, name, "depth", flag)
        depths = [
            t for t in self.bag.of_types(IMAGE_TYPES) if t != self.topic and self._is_depth(t)
        ]
        aligned = list(filter(self._shares_frame, depths))
        # One image in several transports is one choice, of which the raw one has the shortest name.
        if len({_TRANSPORT.sub("", topic.name) for topic in aligned}) == 1:
            return min(aligned, key=lambda topic: len(topic.name))
        if depths:
            self._left_out("depth", aligned or depths, flag)
        return None

    def transforms(self) -> list[Topic]:
        """The tf topics of the camera's namespace, or of the nearest one above that has any."""
        found: dict[str, Topic] = {}
        for topic in sorted(self.bag.of_types([TRANSFORMS]), key=lambda topic: len(topic.name)):
            namespace, _, name = topic.name.rpartition("/")
            if name in ("tf", "tf_static") and f"/{self.topic.name.lstrip('/')}".startswith(
                f"{namespace}/"
            ):
                found[name] = topic
        return list(found.values())

    def records_with(self, topics: list[Topic], lookahead: int = LOOKAHEAD) -> Iterator[Record]:
        """The camera's records, each after those on these topics that its frame needs.

        These are the transforms up to `lookahead` nanoseconds after it, and of the other messages
        in that time those stamped no later than the frame.
        """
        frames, others = deque[Record](), deque[Record]()

        def released() -> Iterator[Record]:
            frame = frames.popleft()
            while others and (others[0].time <= frame.time or _no_later(others[0], frame)):
                yield others.popleft()
            yield frame

        for record in self.bag.records(self.topic, *topics):
            while frames and (record.time - frames[0].time >= lookahead or len(frames) > _MAX_HELD):
                yield from released()
            if record.topic.type == TRANSFORMS:
                yield record
            else:
                (frames if record.topic == self.topic else others).append(record)
            while others and not frames:
                yield others.popleft()
        while frames:
            yield from released()

    def frames_with(
        self, topics: list[Topic], lookahead: int = LOOKAHEAD
    ) -> Iterator[tuple[RecordedFrame, list[Record]]]:
        """Each frame, with the other records that `records_with` gives before it."""
        others: list[Record] = []

        def own() -> Iterator[Record]:
            for record in self.records_with(topics, lookahead):
                if record.topic == self.topic:
                    yield record
                else:
                    others.append(record)

        for frame in self._usable(self._decoded(own())):
            yield frame, others.copy()
            others.clear()

    def _read(self) -> Iterator[RecordedFrame | ValueError]:
        return self._decoded(self.bag.records(self.topic))

    def _decoded(self, records: Iterable[Record]) -> Iterator[RecordedFrame | ValueError]:
        decoder, messages = Decoder(), self._messages(records)
        for index, (time, message) in enumerate(messages):
            if isinstance(message, ValueError):
                yield message
            elif codec := _codec(self.topic, message):
                yield from _video_frames(codec, index, chain([(time, message)], messages))
            else:
                try:
                    pixels, frame_id = decoder.decode(message), message.header.frame_id
                    yield RecordedFrame(index, stamp_of(message), time, pixels, frame_id)
                except ValueError as error:
                    yield error

    def _messages(self, records: Iterable[Record]) -> Iterator[tuple[int, Any]]:
        """Each record's time, with its message or a ValueError.

        Of two cameras on the topic, the first is kept to for as long as it sends, as in the node.
        """
        camera, heard = None, 0
        for record in records:
            try:
                message = deserialized(record)
            except ValueError as error:
                yield record.time, error
                continue
            sender = message.header.frame_id
            if camera in (None, sender) or abs(record.time - heard) > PAUSE_SECONDS * SECOND:
                camera, heard = sender, record.time
                yield record.time, message
            else:
                both = f"two cameras send on {self.topic.name}, {camera!r} and {sender!r}"
                self.warnings.setdefault("cameras", f"{self.path}: {both}; keeping to the first")
                yield record.time, ValueError(f"it is from the camera {sender!r}")

    def _is_depth(self, topic: Topic) -> bool:
        """A thermal camera has the encodings of depth too, so the name must agree."""
        if "depth" not in topic.name.lower():
            return False
        try:
            return encoding_of(self.bag.first_message(topic)) in DEPTH_ENCODINGS
        except ValueError:
            return False

    def _shares_frame(self, topic: Topic) -> bool:
        ours, theirs = (self.bag.first_message(each) for each in (self.topic, topic))
        return bool(ours and theirs) and theirs.header.frame_id in ("", ours.header.frame_id)

    def _kinship(self, topic: Topic) -> int:
        """How many parts its name has in common with the image's."""
        return len(set(topic.name.split("/")) & set(self.topic.name.split("/")))

    def _left_out(self, what: str, topics: list[Topic], flag: str) -> None:
        self.warnings[what] = (
            f"{self.path}: no {what} is used, since it is not clear that any is that of "
            f"{self.topic.name}; choose with {flag} from {', '.join(t.name for t in topics)}"
        )


def _no_later(record: Record, frame: Record) -> bool:
    try:
        return stamp_of(deserialized(record)) <= stamp_of(deserialized(frame)) + _SAME_EXPOSURE
    except ValueError:
        return True


def _codec(topic: Topic, message: Any) -> str | None:
    """FFmpeg's name for the codec of a packet; None for a whole image."""
    name = getattr(message, "encoding" if topic.type == FFMPEG_PACKET else "format", "")
    codec = next((key for key, names in _CODECS.items() if re.search(names, name.lower())), None)
    if codec is None and topic.type not in IMAGE_TYPES:
        raise ValueError(f"{topic.name} has the format {name!r}; only H.264 and H.265 are read")
    return codec


def _video_frames(
    codec: str, first: int, messages: Iterable[tuple[int, Any]]
) -> Iterator[RecordedFrame | ValueError]:
    require("reading a bag of video", "av")
    from boost_tracker.sources.packets import decode_bitstream

    arrivals: deque[int] = deque()
    frame_id = ""

    def packets() -> Iterator[tuple[int, bytes]]:
        nonlocal frame_id
        stamp = 0
        for time, message in messages:
            arrivals.append(time)
            if isinstance(message, ValueError):
                yield stamp, b""
            else:
                stamp, frame_id = stamp_of(message), message.header.frame_id
                yield stamp, message.data.tobytes()

    for index, (stamp, pixels) in enumerate(decode_bitstream(codec, packets()), first):
        time = arrivals.popleft()
        if isinstance(pixels, ValueError):
            yield pixels
        else:
            yield RecordedFrame(index, stamp, time, pixels, frame_id)
