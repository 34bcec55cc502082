"""Where the target really is, on some or all of a source's frames."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.sources.base import RecordedFrame, Source

STAMP_TOLERANCE = 2_000_000
"""Nanoseconds. A spreadsheet keeps 15 digits of a stamp; frames are further apart than this."""
FINGERPRINT_TOLERANCE = 12
"""Grey levels. Another decoder or a re-encoding moves a part's brightness by less than this."""


class Label(NamedTuple):
    """One frame's truth.

    Attributes:
        box: None while the target is absent.
        checked: Whether a person looked at this frame; None if the file does not say.
        stamp: The frame's header stamp, in nanoseconds.
        score: The confidence of the tracker that drafted it.
        drawn: Whether the box or the absence is a person's own, and not a tracker's; None if the
            file does not say.
        footage: The frame's `fingerprint`, or empty.
    """

    box: Box | None
    checked: bool | None = None
    stamp: int | None = None
    score: float = 1.0
    drawn: bool | None = None
    footage: str = ""

    @property
    def confirmed(self) -> bool:
        """Whether this is a tracker's box that a person let pass: about right, but not exact."""
        return bool(self.box and self.checked and self.drawn is False)


def fingerprint(pixels: NDArray[np.uint8]) -> str:
    """The brightness of a frame's 4×4 parts in hexadecimal, behind a `p` that keeps it text."""
    samples = cv2.resize(pixels, (64, 64), interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY) if samples.ndim == 3 else samples
    return "p" + cv2.resize(grey, (4, 4), interpolation=cv2.INTER_AREA).tobytes().hex()


def _same_picture(a: str, b: str) -> bool:
    pairs = zip(bytes.fromhex(a[1:]), bytes.fromhex(b[1:]), strict=True)
    return all(abs(one - other) <= FINGERPRINT_TOLERANCE for one, other in pairs)


@dataclass
class Labels:
    """Labels by frame number or, with `by_stamp`, by header stamp."""

    name: str
    rows: dict[int, Label]
    convention: str
    id: str = ""
    by_stamp: bool = False
    dense: bool = False
    """The file gave no frame numbers, so it must have one row for each frame."""
    columns: tuple[str, ...] = ()
    """The names in the file's header."""
    warnings: list[str] = field(default_factory=list)
    _keys: list[int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._keys = sorted(self.rows)
        if self.by_stamp and not self.rows:
            raise ValueError(f"{self.name} holds no labels")

    def at(self, frame: RecordedFrame, source: Source) -> Label | None:
        """This frame's label, if it has one. ValueError if that was made for another frame."""
        if self.by_stamp:
            key = min(self._around(frame.stamp), key=lambda k: abs(k - frame.stamp))
            return self.rows[key] if abs(key - frame.stamp) <= STAMP_TOLERANCE else None
        if (label := self.rows.get(frame.index)) is None:
            return None
        if source.stamped and label.stamp and abs(label.stamp - frame.stamp) > STAMP_TOLERANCE:
            raise ValueError(
                f"{self.name} gives frame {frame.index} the stamp {label.stamp}, but in "
                f"{source.path} it has {frame.stamp}: the labels are for another bag or topic"
            )
        if label.footage and not _same_picture(label.footage, fingerprint(frame.pixels)):
            raise ValueError(
                f"{self.name} labels another recording: frame {frame.index} of {source.path} is "
                "not the picture that was labelled. If it is an edited copy of that, delete the "
                "file's column `footage`"
            )
        return label

    def estimate(self, frame: RecordedFrame) -> Box | None:
        """A box for a frame without a label: between those around it, or else the nearer one."""
        here = frame.stamp if self.by_stamp else frame.index
        keys = self._around(here)
        before, after = self.rows[keys[0]].box, self.rows[keys[-1]].box
        share = (here - keys[0]) / (keys[-1] - keys[0]) if keys[1:] else 0.0
        if before and after:
            return before.toward(after, share, share)
        return before if share < 0.5 else after

    def _around(self, key: int) -> list[int]:
        after = bisect_left(self._keys, key)
        return self._keys[max(after - 1, 0) : after + 1]

    def without_drafts(self) -> "Labels":
        rows = {key: label for key, label in self.rows.items() if label.checked is not False}
        if not rows:
            raise ValueError(f"{self.name} holds only a tracker's drafts, and no checked label")
        return self if len(rows) == len(self.rows) else replace(self, rows=rows, dense=False)

    def fit(self, frames: int) -> bool:
        """Whether these can be the labels of a source with so many frames."""
        if self.dense:
            return len(self.rows) == frames
        return self.by_stamp or max(self._keys[-1:], default=-1) < frames

    def check_fit(self, source: Source) -> None:
        """Raise ValueError, with both counts, unless the labels fit the source."""
        if self.fit(source.count):
            return
        held, advice = f"a label for frame {self._keys[-1]}", "frames count from 0"
        if self.dense:
            held, advice = f"{len(self.rows)} labels", "add a frame column to label only some"
        raise ValueError(
            f"{self.name} has {held}, but {source.path} has {source.count} frames; {advice}"
        )


def chosen_id(found: Collection[str], wanted: str | None) -> str:
    """The target to use among those labelled; ValueError lists them if that is not clear."""
    if wanted in found or (wanted is None and len(found) <= 1):
        return next(iter(found), "") if wanted is None else wanted
    problem = "several targets" if wanted is None else f"no target {wanted!r}"
    raise ValueError(f"{problem}; choose with --id from {', '.join(map(repr, sorted(found)[:20]))}")
