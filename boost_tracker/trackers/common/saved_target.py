"""A target as pictures of it, which outlive changes to the models. See docs/file-formats.md."""

import json
import math
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.files import staged
from boost_tracker.geometry import Box

FORMAT, VERSION = "boost_tracker target", 1
SIDE = 192
"""A view's pixels each way."""
MOST_VIEWS = 64
MOST_HEADER_BYTES = 2**20


class View(NamedTuple):
    """The target with its surroundings, stood upright.

    Attributes:
        pixels: (SIDE, SIDE, 3) BGR, with square pixels.
        box: The target in them.
        share: Its size in the camera's frame: the root of its area over the frame's.
    """

    pixels: NDArray[np.uint8]
    box: Box
    share: float


@dataclass
class SavedTarget:
    """The tracker that saved it, its changed options, and the views, the marked one first."""

    tracker: str
    options: dict[str, Any]
    views: list[View] = field(default_factory=list)

    def write(self, path: Path) -> None:
        """Write it whole, or leave the old file."""
        views = [{"box": list(view.box), "share": view.share} for view in self.views]
        header = {"format": FORMAT, "version": VERSION, "tracker": self.tracker}
        header |= {"options": self.options, "views": views}
        with staged(path) as new, zipfile.ZipFile(new, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("target.json", json.dumps(header, indent=1))
            archive.writestr("views.bgr", b"".join(view.pixels.tobytes() for view in self.views))

    @classmethod
    def read(cls, path: Path) -> "SavedTarget":
        """Raises ValueError, naming the file, if it is missing, damaged or of a later version."""
        try:
            with zipfile.ZipFile(path) as archive:
                header = json.loads(_member(archive, "target.json", MOST_HEADER_BYTES))
                if header["format"] != FORMAT:
                    raise ValueError(f"its format is {header['format']!r}")
                if header["version"] != VERSION:
                    raise ValueError(
                        f"it has version {header['version']}, and this release reads {VERSION}"
                    )
                data = _member(archive, "views.bgr", MOST_VIEWS * SIDE * SIDE * 3)
            pictures = np.frombuffer(data, np.uint8).reshape(-1, SIDE, SIDE, 3)
            views = [
                View(pixels, Box(*map(float, each["box"])), float(each["share"]))
                for pixels, each in zip(pictures, header["views"], strict=True)
            ]
            if not views or not all(map(_sound, views)):
                raise ValueError("it has no views, or one with an impossible box")
            return cls(str(header["tracker"]), dict(header["options"]), views)
        except OSError as error:
            raise ValueError(
                f"cannot read the saved target {path}: {error.strerror or error}"
            ) from None
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            RuntimeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise ValueError(f"{path} is not a whole saved target: {error}") from None


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise ValueError(f"its {name} is past the limit of {limit} bytes")
    return archive.read(name)


def _sound(view: View) -> bool:
    x, y, w, h = view.box
    inside = all(0 <= value <= SIDE for value in (x, y, x + w, y + h))
    return inside and min(w, h) > 0 and 0 < view.share < math.inf
