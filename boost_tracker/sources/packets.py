"""Decoding a video codec's packets, from a file, a bag or a stream, with none unaccounted for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from boost_tracker.limits import MAX_FRAME_PIXELS, check_frame_size
from boost_tracker.sources.base import SECOND


class Picture(NamedTuple):
    """What became of one packet: upright BGR pixels (H, W, 3), or why there are none."""

    stamp: int
    pixels: NDArray[np.uint8] | ValueError


class NotAFrame(ValueError):
    """A sound packet that has no picture of its own, such as the second field of a frame."""


@dataclass
class _Waiting:
    stamp: int
    error: ValueError | None = None
    may_be_blank: bool = False

    def given_up(self) -> Picture:
        kind = NotAFrame if self.may_be_blank else ValueError
        cause = kind("it is damaged, or depends on a frame that is missing")
        return Picture(self.stamp, self.error or cause)


def decode_bitstream(codec: str, packets: Iterable[tuple[int, bytes]]) -> Iterator[Picture]:
    """`decode_packets` for bare data, such as H.264 in the format of its Annex B."""
    # An empty packet would end the stream, where a byte that makes no sense is only an error.
    wrapped = ((stamp, _packet(data or b"?")) for stamp, data in packets)
    return decode_packets(av.CodecContext.create(codec, "r"), wrapped)


def decode_packets(codec: Any, packets: Iterable[tuple[int, Any]]) -> Iterator[Picture]:
    """One picture for each packet, in the order in which they are shown.

    Args:
        codec: A PyAV decoder that has not been opened.
        packets: A stamp in nanoseconds and an `av.Packet`, in the order of decoding. With B-frames,
            a stamp may be its packet's time of display or its time of sending.
    """
    codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
    converter, waiting = VideoReformatter(), dict[int, _Waiting]()
    display_times, previous = False, None
    for number, (stamp, packet) in enumerate(chain(packets, [(0, None)])):
        if packet is not None:
            # The decoder copies this to the frame, which tells whose frame it is.
            packet.pts = number
            if not packet.is_discard:
                waiting[number] = _Waiting(stamp, may_be_blank=_may_be_blank(codec, packet))
            display_times |= previous is not None and 0 < previous - stamp < SECOND
            previous = stamp
        try:
            frames = codec.decode(packet)
        except av.FFmpegError as error:
            if number in waiting:
                waiting[number].error = ValueError(f"it cannot be decoded ({error.strerror})")
            continue
        for frame in frames:
            if frame.pts in waiting:
                if frame.interlaced_frame and frame.pts + 1 in waiting:
                    waiting[frame.pts + 1].may_be_blank = True
                yield from _overtaken(waiting, frame, codec.has_b_frames, display_times)
                yield Picture(waiting.pop(frame.pts).stamp, _pixels(frame, converter))
    yield from (each.given_up() for each in waiting.values())


def _packet(data: bytes) -> Any:
    """A packet in FFmpeg's own memory, which has the padding that decoders read into."""
    packet = av.Packet(len(data))
    packet.update(data)
    return packet


def _may_be_blank(codec: Any, packet: Any) -> bool:
    """VP8 has hidden reference frames, and MPEG-4 has placeholders of under 20 bytes."""
    return bool(codec.name == "vp8" or (codec.name == "mpeg4" and packet.size < 20))


def _overtaken(
    waiting: dict[int, _Waiting], frame: Any, reordered: bool, display_times: bool
) -> list[Picture]:
    """Take out the packets whose frames were due before this one, and so will never come."""
    if reordered and display_times:
        earlier = [key for key in waiting if waiting[key].stamp < waiting[frame.pts].stamp]
        earlier.sort(key=lambda key: waiting[key].stamp)
    else:
        in_order = frame.key_frame or not reordered
        earlier = [key for key in waiting if key < frame.pts and (in_order or waiting[key].error)]
    missing = [waiting.pop(key) for key in earlier]
    if reordered and not display_times:
        # Times of sending go to the frames in the order in which they are shown.
        shown = [*missing, waiting[frame.pts], *(v for k, v in waiting.items() if k != frame.pts)]
        for each, stamp in zip(shown, sorted(each.stamp for each in shown), strict=True):
            each.stamp = stamp
    return [each.given_up() for each in missing]


def _pixels(frame: Any, converter: VideoReformatter) -> NDArray[np.uint8] | ValueError:
    if frame.is_corrupt:
        return ValueError("it is damaged")
    try:
        check_frame_size(frame.width, frame.height)
        pixels = converter.reformat(frame, format="bgr24").to_ndarray()
    except (ValueError, av.FFmpegError) as error:
        return ValueError(str(error))
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)
