"""Video files, read and written through OpenCV's FFmpeg."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.limits import check_frame_size
from boost_tracker.sources.base import DEFAULT_RATE, SECOND, RecordedFrame, Source

VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
_CODECS = {".mp4": "mp4v", ".mkv": "mp4v", ".mov": "mp4v", ".avi": "MJPG"}


class Video(Source):
    """Stamps are the frames' times in the file."""

    def __init__(self, path: Path) -> None:
        with _opened(path) as video:
            rate = video.get(cv2.CAP_PROP_FPS)
            frames = max(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        super().__init__(path, frames)
        self._rate = rate if 0 < rate < 10_000 else DEFAULT_RATE

    def rate(self) -> float:
        return self._rate

    def _read(self) -> Iterator[RecordedFrame]:
        with _opened(self.path) as video:
            video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
            # This one release, Jazzy's, turns a phone's portrait video the wrong way.
            portrait = video.get(cv2.CAP_PROP_ORIENTATION_META) in (90, 270)
            upside_down, stamp = portrait and cv2.__version__ == "4.6.0", -1
            for index in count():
                found, pixels = video.read()
                if not found:
                    return
                if upside_down:
                    pixels = cv2.rotate(pixels, cv2.ROTATE_180)
                # Raw streams have no times, and old OpenCV gives 0 for a file's last frames.
                given = round(video.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
                stamp = given if given > stamp else stamp + round(SECOND / self._rate)
                yield RecordedFrame(index, stamp, stamp, np.asarray(pixels, np.uint8))


@contextmanager
def video_writer(
    path: Path, rate: float, size: tuple[int, int]
) -> Iterator[Callable[[NDArray[np.uint8]], None]]:
    """A function that adds a BGR picture to a new video of this width and height."""
    if (codec := _CODECS.get(path.suffix.lower())) is None:
        raise ValueError(f"the video {path} must end in one of {', '.join(_CODECS)}")
    # MPEG-4 cannot store a rate with many digits.
    rate = min(max(round(rate, 2), 1.0), 240.0)
    fourcc = cv2.VideoWriter.fourcc(*codec)
    video = cv2.VideoWriter(str(path.absolute()), cv2.CAP_FFMPEG, fourcc, rate, size)
    if not video.isOpened():
        raise ValueError(f"OpenCV cannot write {size[0]}x{size[1]} video to {path}")
    try:
        # The writer silently skips a frame of another size.
        yield lambda picture: video.write(cv2.resize(picture, size))
    finally:
        video.release()


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    # An absolute path cannot be mistaken for one of FFmpeg's protocols.
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        # FFmpeg would render a text file as the frames of a terminal.
        if not video.isOpened() or path.suffix.lower() == ".txt":
            raise ValueError(f"{path} is neither a bag nor a video that OpenCV can read")
        width, height = video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_frame_size(int(width), int(height))
        yield video
    finally:
        video.release()
