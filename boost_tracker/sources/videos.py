"""Video files and streams, read and written with PyAV."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.files import staged
from boost_tracker.limits import check_frame_size
from boost_tracker.sources.base import DEFAULT_RATE, SECOND, RecordedFrame, Source
from boost_tracker.sources.packets import NotAFrame, decode_packets

_H264 = "libx264", "yuv420p", {"preset": "superfast", "crf": "21"}
_ENCODERS = {
    ".mp4": _H264,
    ".mov": _H264,
    ".mkv": _H264,
    ".webm": ("libvpx-vp9", "yuv420p", {"deadline": "realtime", "cpu-used": "8", "crf": "30"}),
    ".avi": ("mjpeg", "yuvj420p", {"qmax": "4"}),
}
ANY_TITLE: Any = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
"""For `av.open`, which before PyAV 19 refuses a file whose metadata is not UTF-8."""
_MAX_GAP = 100_000
"""Frames. A longer gap is a damaged stamp, and counting it out would take for ever."""
_BT601 = 6
"""FFmpeg's number for the colour matrix that it encodes with. Untold, a browser assumes BT.709."""

# FFmpeg's demuxers report damage only in their log, and then read on.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)
logging.getLogger("libav").addHandler(logging.NullHandler())


class Video(Source):
    """A video file. Stamps are the frames' times in it, from 0."""

    def __init__(self, path: Path) -> None:
        with _opened(path) as stream:
            self._rate = _rate_of(stream)
            count = stream.frames or sum(1 for _ in _packets(stream, lambda _: None))
        super().__init__(path, count)

    def rate(self) -> float:
        return self._rate

    def _read(self) -> Iterator[RecordedFrame | ValueError]:
        frames, damage = 0, list[str]()
        with _opened(self.path) as stream:
            for frame in stream_frames(stream, damage.append):
                if damage:
                    text = f"{self.path} is cut off or damaged near frame {frames} ({damage[0]})"
                    self.warnings.setdefault("damage", text)
                frames += 1
                yield frame
        if damage:
            text = f"{self.path} is cut off after {frames} frames ({damage[0]})"
            self.warnings.setdefault("damage", text)
        else:
            # A whole file's header may count frames that are not shown, as after trimming.
            self.count = frames


def is_video(path: Path) -> bool:
    """Whether FFmpeg finds more than one picture in this file."""
    try:
        with _opened(path) as stream:
            return len(list(islice(_packets(stream, lambda _: None), 2))) == 2
    except ValueError:
        return False


def stream_frames(
    stream: Any, on_damage: Callable[[str], object]
) -> Iterator[RecordedFrame | ValueError]:
    """Each frame of an open PyAV video stream, or why it is missing."""
    period = SECOND / _rate_of(stream)
    first_key_frame: int | None = None
    gap_ends: int | None = None
    holes: list[str] = []

    def stamped() -> Iterator[tuple[int, Any]]:
        nonlocal first_key_frame, gap_ends
        stamp = -round(period)
        # An AVI file stores no times of display; FFmpeg's guesses at them fail on B-frames.
        field = "dts" if stream.container.format.name == "avi" else "pts"
        for packet in _packets(stream, holes.append):
            if (time := getattr(packet, field)) is None:
                stamp += round(period)
            else:
                stamp = round((time - (stream.start_time or 0)) * stream.time_base * SECOND)
            if first_key_frame is None and packet.is_keyframe:
                first_key_frame = stamp
            if holes:
                gap_ends = stamp
                on_damage(holes[0])
                holes.clear()
            yield stamp, packet
        if holes:
            on_damage(holes[0])

    index, last = 0, -round(period)
    for stamp, pixels in decode_packets(stream.codec_context, stamped()):
        # A stream that was cut between key frames starts at the next one.
        too_early = not index and (first_key_frame is None or stamp < first_key_frame)
        if isinstance(pixels, NotAFrame) or (too_early and isinstance(pixels, ValueError)):
            continue
        if gap_ends is not None and index and last < gap_ends:
            # The packets themselves are gone, so only the times tell how many there were.
            for _ in range(min(round((stamp - last) / period) - 1, _MAX_GAP)):
                index += 1
                yield ValueError("it is missing from the file")
        last = stamp if stamp > last else last + round(period)
        yield pixels if isinstance(pixels, ValueError) else RecordedFrame(index, last, last, pixels)
        index += 1


@contextmanager
def video_writer(
    path: Path, rate: float, size: tuple[int, int]
) -> Iterator[Callable[[NDArray[np.uint8]], None]]:
    """A function that adds a BGR picture (H, W, 3) to a new video of this width and height.

    The video takes the place of `path` once it is whole. An odd side gains one pixel.
    """
    if (encoder := _ENCODERS.get(path.suffix.lower())) is None:
        raise ValueError(f"the video {path.name} must end in one of {', '.join(_ENCODERS)}")
    codec, pixel_format, options = encoder
    right, bottom = size[0] % 2, size[1] % 2

    def write(picture: NDArray[Any]) -> None:
        if picture.shape[1::-1] != size:
            picture = cv2.resize(picture, size)
        if right or bottom:
            picture = cv2.copyMakeBorder(picture, 0, bottom, 0, right, cv2.BORDER_REPLICATE)
        video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))

    # With its index in front, an MP4 file plays before it has been downloaded.
    layout = {"movflags": "+faststart"} if path.suffix.lower() in (".mp4", ".mov") else {}
    with staged(path) as new, av.open(str(new.absolute()), "w", container_options=layout) as video:
        exact_rate = Fraction(min(max(rate, 1.0), 240.0)).limit_denominator(1001)
        stream: Any = video.add_stream(codec, exact_rate, options)
        context = stream.codec_context
        context.width, context.height = size[0] + right, size[1] + bottom
        context.pix_fmt, context.colorspace = pixel_format, _BT601
        yield write
        video.mux(stream.encode(None))


def video_stream(container: Any) -> Any:
    """The main video stream of an open PyAV container; ValueError if it has none to decode."""
    stream = container.streams.best("video")
    # FFmpeg would render a text file as the frames of a terminal.
    if stream is None or container.format.name == "tty":
        raise ValueError("it holds no video")
    if stream.codec_context is None:
        raise ValueError("FFmpeg has no decoder for its codec")
    check_frame_size(stream.codec_context.width or 1, stream.codec_context.height or 1)
    return stream


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with ExitStack() as stack:
        try:
            # A playlist on the disk must not make FFmpeg fetch anything.
            only_files = {"protocol_whitelist": "file"}
            container = av.open(path.resolve(), container_options=only_files, **ANY_TITLE)
            stream = video_stream(stack.enter_context(container))
        except (av.FFmpegError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise ValueError(f"{path} is neither a bag nor a video to read: {cause}") from None
        yield stream


def _rate_of(stream: Any) -> float:
    rates = stream.average_rate, stream.guessed_rate
    return next((float(rate) for rate in rates if rate and 0 < rate < 10_000), DEFAULT_RATE)


def _packets(stream: Any, on_damage: Callable[[str], object]) -> Iterator[Any]:
    packets = stream.container.demux(stream)
    while True:
        with av.logging.Capture() as log:
            try:
                packet = next(packets, None)
            except av.FFmpegError as error:
                on_damage(str(error.strerror))
                return
        for _, name, text in log:
            if name == stream.container.format.name:
                on_damage(text.strip())
        if packet is None:
            return
        if packet.is_corrupt:
            on_damage("a packet is incomplete")
        if packet.size:
            yield packet
