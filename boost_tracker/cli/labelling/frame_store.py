"""A source's frames in any order, which neither bags nor videos offer."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from boost_tracker.files import naming_errors
from boost_tracker.imaging.compressed import as_jpeg, decompress
from boost_tracker.sources.base import RecordedFrame, Source

JPEG_QUALITY = 92


class FrameStore:
    """One thread reads the source, while any may fetch the frames that have been read.

    Attributes:
        stamps: By frame, in nanoseconds. A frame that could not be decoded has none.
        length: One more than the last frame that was read.
        complete: Whether the source has been read to its end.
    """

    def __init__(self, source: Source, keep: bool = True) -> None:
        """With `keep`, each frame goes to a temporary file as a JPEG.

        Without it there is no `jpeg`, and `pixels` goes back by reading the source again.
        """
        self.source = source
        self.stamps: dict[int, int] = {}
        self.length, self.complete = 0, False
        self._frames = iter(source)
        self._newest: tuple[RecordedFrame, ...] = ()
        """Two, since the tracker starts on one frame when the next needs a draft."""
        self._file = tempfile.TemporaryFile() if keep else None  # noqa: SIM115
        self._spans: dict[int, tuple[int, int]] = {}
        self._second_pass: Iterator[RecordedFrame] = iter(())
        self._reread: RecordedFrame | None = None

    @property
    def expected(self) -> int:
        """How many frames there are. Until the end is read, it goes by what the source claims."""
        return self.length if self.complete else max(self.length + 1, self.source.count)

    def read_next(self) -> RecordedFrame | None:
        """None at the end."""
        if (frame := next(self._frames, None)) is None:
            self.complete = True
            return None
        if self._file:
            jpeg = as_jpeg(frame.pixels, JPEG_QUALITY)
            self._spans[frame.index] = len(jpeg), self._file.tell()
            with naming_errors(Path(tempfile.gettempdir())):
                self._file.write(jpeg)
                self._file.flush()
        self._newest = *self._newest[-1:], frame
        self.stamps[frame.index], self.length = frame.stamp, frame.index + 1
        return frame

    def jpeg(self, index: int) -> bytes:
        """ValueError if that frame has not been read."""
        if self._file is None or index not in self._spans:
            raise ValueError(f"frame {index} has not been read")
        return os.pread(self._file.fileno(), *self._spans[index])

    def pixels(self, index: int) -> NDArray[np.uint8]:
        """BGR (H, W, 3) or grey (H, W). ValueError if that frame has not been read."""
        for frame in self._newest:
            if frame.index == index:
                return frame.pixels
        if self._file or index not in self.stamps:
            return decompress(self.jpeg(index))
        if self._reread is None or self._reread.index > index:
            self._reread, self._second_pass = self.source.shots_from(index)
        while self._reread.index < index:
            self._reread = next(self._second_pass)
        return self._reread.pixels

    def close(self) -> None:
        if self._file:
            self._file.close()
