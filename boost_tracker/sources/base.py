"""What every source of frames offers."""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

SECOND = 10**9
DEFAULT_RATE = 30.0


@dataclass(frozen=True)
class RecordedFrame:
    """One decoded frame: grey (H, W) or BGR (H, W, 3).

    `stamp` is its header's time and `recorded` its time of arrival, in nanoseconds.
    """

    index: int
    stamp: int
    recorded: int
    pixels: NDArray[np.uint8]
    frame_id: str = "camera"


class Source(ABC):
    """A recording that can be streamed from its start, any number of times.

    It holds no open file between passes, so it can be sent to another process.
    """

    stamped = False
    """Whether stamps come from the camera, and so identify frames."""
    compressed = True
    """Whether decoding a frame takes long enough to be worth a thread."""

    def __init__(self, path: Path, count: int) -> None:
        self.path = path
        self.count = count
        """Frames as the container claims, and as counted once a pass has reached the end."""
        self.warnings: dict[str, str] = {}
        """What was wrong with the recording but did not stop the reading, by its subject."""

    def __iter__(self) -> Iterator[RecordedFrame]:
        """The frames in recorded order. One that cannot be decoded is skipped, with its index."""
        return self._usable(self._read())

    def _usable(self, read: Iterator[RecordedFrame | ValueError]) -> Iterator[RecordedFrame]:
        seen, skipped, cause = 0, 0, ""
        for item in read:
            if isinstance(item, RecordedFrame):
                yield item
            else:
                skipped, cause = skipped + 1, cause or f"frame {seen}: {item}"
                self.warnings["skipped"] = f"{self.path}: {skipped} frames skipped, from {cause}"
            seen += 1
        if seen == skipped:
            reason = f"all {seen} are bad ({cause})" if seen else "none could be read"
            self.warnings.pop("skipped", None)
            problems = [f"{self.path} has no usable frame: {reason}", *self.warnings.values()]
            raise ValueError("; ".join(problems))
        if seen < self.count:
            share = f"{seen - skipped} of {self.count}"
            self.warnings["short"] = f"{self.path}: only {share} frames are readable"
        self.count = seen

    def shots_from(self, start: int) -> tuple[RecordedFrame, Iterator[RecordedFrame]]:
        """The first frame at or after this index, and those that follow it."""
        frames = iter(self)
        return self.first_from(frames, start), frames

    def first_from(self, frames: Iterator[RecordedFrame], start: int) -> RecordedFrame:
        """Advance a pass over this source to the first frame at or after this index."""
        for frame in frames:
            if frame.index >= start:
                return frame
        raise ValueError(f"cannot start on frame {start}: {self.path} has {self.count} frames")

    @abstractmethod
    def rate(self) -> float:
        """Frames a second."""

    @abstractmethod
    def _read(self) -> Iterator[RecordedFrame | ValueError]:
        """Each frame, or the reason why it cannot be decoded."""


def read_ahead(items: Iterator[T], depth: int = 2) -> Generator[T, None, None]:
    """The same items, of which another thread makes the next few meanwhile. None ends them."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, items, None) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, items, None))
            yield item


def natural_order(path: Path) -> list[int | str]:
    """A sort key that puts img2 before img10."""
    parts = re.split(r"([0-9]+)", str(path).lower())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def visible_children(folder: Path) -> list[Path]:
    """A folder's entries in natural order, without the hidden ones that desktops leave."""
    return sorted((p for p in folder.iterdir() if not p.name.startswith(".")), key=natural_order)
