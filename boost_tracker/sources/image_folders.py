"""Folders of numbered images."""

from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.sources.base import SECOND, Shot, Source, visible_children

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")


def images_in(folder: Path) -> list[Path]:
    return [path for path in visible_children(folder) if path.suffix.lower() in IMAGE_SUFFIXES]


class ImageFolder(Source):
    """Files in natural order, `rate` a second, decoded as the node decodes compressed images."""

    def __init__(self, path: Path, rate: float) -> None:
        self.files = images_in(path)
        super().__init__(path, len(self.files))
        self._rate = rate

    def rate(self) -> float:
        return self._rate

    def _read(self) -> Iterator[Shot | ValueError]:
        decoder = Decoder()
        for index, file in enumerate(self.files):
            stamp = round(index * SECOND / self._rate)
            try:
                message = SimpleNamespace(format=file.suffix[1:].lower(), data=file.read_bytes())
                yield Shot(index, stamp, stamp, decoder.decode(message))
            except (OSError, ValueError) as error:
                yield ValueError(f"{file.name}: {error}")
