"""Frames as they happen: from a webcam, a network stream, or a recording played in real time."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from boost_tracker.extras import require
from boost_tracker.sources.base import DEFAULT_RATE, SECOND, RecordedFrame
from boost_tracker.sources.sequences import open_recording

SILENT_SECONDS = 10.0
"""A camera or a stream that sends nothing for this long has ended."""
_LONGEST_PAUSE = 2 * SECOND
"""A longer pause between two frames is cut to this, so that a clock set on stalls nothing."""


def live_frames(
    source: str,
    stop: threading.Event,
    topic: str | None = None,
    rate: float = DEFAULT_RATE,
    loop: bool = False,
) -> Iterator[RecordedFrame]:
    """Always the newest frame, until the source ends or `stop` is set. ValueError if it fails.

    Args:
        source: A webcam's number or device, a URL, or the path of a recording.
        topic: A bag's image topic.
        rate: Frames a second of a folder of images.
        loop: Whether a recording starts again at its end.
    """
    newest: deque[RecordedFrame] = deque(maxlen=1)
    errors: list[Exception] = []
    news, done = threading.Event(), threading.Event()

    def read() -> None:
        try:
            for frame in _paced(_frames(source, topic, rate, loop), done):
                newest.append(frame)
                news.set()
        except Exception as error:  # It is raised again in the caller's thread.
            errors.append(error)
        done.set()
        news.set()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while not stop.is_set() and (not done.is_set() or newest):
            if newest:
                yield newest.pop()
            else:
                news.wait(0.1)
                news.clear()
        if errors:
            raise errors[0]
    finally:
        done.set()
        reader.join(1.0)


def _paced(frames: Iterator[RecordedFrame], done: threading.Event) -> Iterator[RecordedFrame]:
    """No frame comes sooner after the first than it was recorded; a live one never waits."""
    due, previous = None, 0
    for frame in frames:
        step = min(max(frame.recorded - previous, 0), _LONGEST_PAUSE) / SECOND
        due, previous = time.monotonic() if due is None else due + step, frame.recorded
        if done.wait(max(due - time.monotonic(), 0)):
            return
        yield frame


def _frames(source: str, topic: str | None, rate: float, loop: bool) -> Iterator[RecordedFrame]:
    path = Path(
        f"/dev/video{source}" if source.isdecimal() and not Path(source).exists() else source
    )
    if "://" in source:
        yield from _streamed(source, None)
    elif str(path).startswith("/dev/video") or path.is_char_device():
        yield from _streamed(str(path), "v4l2")
    else:
        recording = open_recording(path, topic, rate)
        yield from recording
        while loop:
            yield from recording


def _streamed(address: str, device_format: str | None) -> Iterator[RecordedFrame]:
    require("reading a camera or a stream", "av")
    import av

    from boost_tracker.sources.videos import ANY_TITLE, stream_frames, video_stream

    # A camera's address often holds its password.
    name = address.rpartition("@")[2]
    try:
        with av.open(
            address, format=device_format, timeout=SILENT_SECONDS, **ANY_TITLE
        ) as container:
            stream = video_stream(container)
            # Only a file behind a URL has a length, and needs to be held to its own pace.
            is_file = bool(container.duration)
            for frame in stream_frames(stream, lambda _: None):
                if isinstance(frame, RecordedFrame):
                    yield frame if is_file else replace(frame, recorded=0)
    except (av.FFmpegError, ValueError) as error:
        raise ValueError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
