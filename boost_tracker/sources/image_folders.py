"""Folders of numbered images."""

from collections.abc import Iterator
from pathlib import Path

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.sources.base import SECOND, RecordedFrame, Source, visible_children

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")


def images_in(folder: Path) -> list[Path]:
    return [path for path in visible_children(folder) if path.suffix.lower() in IMAGE_SUFFIXES]


class ImageFolder(Source):
    """Files in natural order, `rate` a second."""

    def __init__(self, path: Path, rate: float) -> None:
        self.files = images_in(path)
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
