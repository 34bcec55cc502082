"""A source's frames in any order, which neither bags nor videos offer."""

import os
import tempfile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.imaging.compressed import as_jpeg, decompress
from boost_tracker.sources.base import Shot

JPEG_QUALITY = 92


class Still(NamedTuple):
    stamp: int
    size: tuple[int, int]
    offset: int
    length: int


class Film:
    """JPEGs in one temporary file. One thread adds frames while others read them."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.stills: dict[int, Still] = {}
        self.length = 0
        """One more than the last frame's index; those that could not be decoded leave gaps."""

    def add(self, shot: Shot) -> None:
        jpeg = as_jpeg(shot.pixels, JPEG_QUALITY)
        offset, (height, width) = self._file.tell(), shot.pixels.shape[:2]
        self._file.write(jpeg)
        self._file.flush()
        self.stills[shot.index] = Still(shot.stamp, (width, height), offset, len(jpeg))
        self.length = shot.index + 1

    def jpeg(self, index: int) -> bytes:
        still = self.still(index)
        return os.pread(self._file.fileno(), still.length, still.offset)

    def pixels(self, index: int) -> NDArray[np.uint8]:
        return decompress(self.jpeg(index))

    def still(self, index: int) -> Still:
        if index not in self.stills:
            raise ValueError(f"frame {index} has not been read")
        return self.stills[index]

    def close(self) -> None:
        self._file.close()
