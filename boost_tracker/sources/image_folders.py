"""Folders of numbered images."""

import re
from collections.abc import Iterator
from pathlib import Path

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.sources.base import (
    SECOND,
    RecordedFrame,
    Source,
    natural_order,
    visible_children,
)

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
_FRACTION = re.compile(r"(?<=[0-9]\.)[0-9]+(?=[^0-9]*$)")
"""The digits after the point, in the last number of a name."""


def images_in(folder: Path) -> list[Path]:
    """The image files, in natural order."""
    return [path for path in visible_children(folder) if path.suffix.lower() in IMAGE_SUFFIXES]


def in_order_of_time(files: list[Path]) -> list[Path]:
    """Naturally ordered files, with 12.1 before 12.133 if such names are decimal numbers.

    They may instead be two counters, as in take1.9 and take1.10, or seconds and nanoseconds. Only
    a decimal has a zero after the point, as in 12.067; only a counter ends in a needless one.
    """
    fractions = [found[0] for file in files if (found := _FRACTION.search(file.stem))]
    longer = [digits for digits in fractions if len(digits) > 1]
    if not longer or (all(d[0] != "0" for d in longer) and any(d[-1] == "0" for d in longer)):
        return files
    width = max(map(len, longer))

    def padded(file: Path) -> Path:
        return Path(_FRACTION.sub(lambda found: found[0].ljust(width, "0"), file.stem))

    return sorted(files, key=lambda file: natural_order(padded(file)))


class ImageFolder(Source):
    """Files in the order of their names, `rate` a second."""

    def __init__(self, path: Path, rate: float) -> None:
        self.files = in_order_of_time(images_in(path))
        super().__init__(path, len(self.files))
        self._rate = rate

    def rate(self) -> float:
        return self._rate

    def _read(self) -> Iterator[RecordedFrame | ValueError]:
        decoder = Decoder()
        for index, file in enumerate(self.files):
            stamp = round(index * SECOND / self._rate)
            try:
                yield RecordedFrame(index, stamp, stamp, decoder.decode_file(file.read_bytes()))
            except (OSError, ValueError) as error:
                yield ValueError(f"{file.name}: {error}")
