"""The boxes in CVAT's XML, for video (tracks) or for images."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from boost_tracker.limits import MAX_LABEL_ROWS
from boost_tracker.sources.label_tables import number, whole_number

Entry = tuple[str, range, list[float] | None]
"""A target's id, some frames, and x, y, w, h there; None while the target is outside."""


def cvat_boxes(path: Path) -> Iterator[Entry]:
    """A track's id is its number, and that of a box on an image is its label."""
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"not XML: {error}") from None
    if root.tag != "annotations":
        raise ValueError(f"not CVAT's XML, which starts with <annotations>, not <{root.tag}>")
    for image in root.iterfind("image"):
        frame = _frame(image.get("id", ""))
        for box in image.iterfind("box"):
            yield box.get("label", ""), range(frame, frame + 1), _bounds(box)
    last = _frame(root.findtext("meta/*/stop_frame") or "0")
    for track in root.iterfind("track"):
        id = track.get("id", "")
        boxes = {_frame(box.get("frame", "")): box for box in track.iterfind("box")}
        for frame, following in pairwise([*sorted(boxes), max([last, *boxes]) + 1]):
            if boxes[frame].get("outside") == "1":  # Only an absence's first frame is written.
                yield id, range(frame, following), None
            else:
                yield id, range(frame, frame + 1), _bounds(boxes[frame])


def _frame(text: str) -> int:
    if (frame := whole_number(text, "frame")) > MAX_LABEL_ROWS:
        raise ValueError(f"frame {frame} is past the limit of {MAX_LABEL_ROWS}")
    return frame


def _bounds(box: ElementTree.Element) -> list[float]:
    """The upright bounds of a box, which may be rotated about its centre."""
    left, top, right, bottom = (
        number(box.attrib.get(key, "?")) for key in ("xtl", "ytl", "xbr", "ybr")
    )
    angle = math.radians(number(box.get("rotation", "0")))
    cos, sin, w, h = abs(math.cos(angle)), abs(math.sin(angle)), right - left, bottom - top
    across, down = w * cos + h * sin, w * sin + h * cos
    return [left + (w - across) / 2, top + (h - down) / 2, across, down]
