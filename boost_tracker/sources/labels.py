"""Where the target really is, on some or all of a source's frames."""

import unicodedata
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from boost_tracker.geometry import Box
from boost_tracker.sources.base import RecordedFrame, Source
from boost_tracker.sources.fingerprints import matches

STAMP_TOLERANCE = 2_000_000
"""Nanoseconds. A spreadsheet keeps 15 digits of a stamp; frames are further apart than this."""
MIN_SCORED = 5
"""Fewer boxes than this do not stand for a larger number that were set aside."""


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


def enough(kept: int, set_aside: int) -> bool:
    """Whether the boxes that are left, the one to start from among them, are worth scoring."""
    return kept >= min(MIN_SCORED, set_aside + 1)


@dataclass
class Labels:
    """Labels by frame number or, with `by_stamp`, by header stamp."""

    name: str
    rows: dict[int, Label]
    convention: str
    id: str = ""
    by_stamp: bool = False
    length: int | None = None
    """The rows of a file that gives no frame numbers, and so must have one for each frame."""
    columns: tuple[str, ...] = ()
    """The names in the file's header."""
    warnings: list[str] = field(default_factory=list)
    blank_tail: int = 0
    """Of `length`, the empty rows at the end: absences, or what a spreadsheet left there."""
    left_out: int = 0
    """How many drafts `for_scoring` has taken out."""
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
        if label.footage and not matches(label.footage, frame.pixels):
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

    def for_scoring(self, with_drafts: bool) -> "Labels":
        """The labels to score against, with warnings of their bias. ValueError if too few."""
        drafts = sum(label.checked is False for label in self.rows.values())
        warnings = list(self.warnings)
        if any(label.box and label.checked and label.drawn is None for label in self.rows.values()):
            warnings.append(
                f"{self.name} does not say which checked boxes were drawn and which only confirmed "
                "(version 1 files cannot). All count as drawn, which favours the drafting tracker"
            )
        if with_drafts and drafts:
            warnings.append(
                f"{drafts} of the {len(self.rows)} labels in {self.name} are unchecked drafts, "
                "which favour the tracker that made them"
            )
        if with_drafts or not drafts:
            return replace(self, warnings=warnings)
        rows = {key: label for key, label in self.rows.items() if label.checked is not False}
        if not enough(boxes := sum(bool(label.box) for label in rows.values()), drafts):
            raise ValueError(
                f"{self.name} has too little to score: a person checked {boxes} of its boxes, and "
                f"{drafts} rows are a tracker's drafts. Check at least {MIN_SCORED} with `label`, "
                "or give --with-drafts"
            )
        return replace(self, rows=rows, warnings=warnings, left_out=drafts)

    def fit(self, frames: int) -> bool:
        """Whether these can be the labels of a source with so many frames."""
        if self.length:
            return frames in (self.length, self.length - self.blank_tail)
        return self.by_stamp or max(self._keys[-1:], default=-1) < frames

    def check_fit(self, source: Source) -> None:
        """Raise ValueError, with both counts, unless the labels fit the source."""
        if self.fit(source.count):
            return
        held, advice = f"a label for frame {self._keys[-1]}", "frames count from 0"
        if self.length:
            held, advice = f"{self.length} labels", "add a frame column to label only some"
        raise ValueError(
            f"{self.name} has {held}, but {source.path} has {source.count} frames; {advice}"
        )


def plain_id(id: str) -> str:
    """One spelling for ids that look the same."""
    return unicodedata.normalize("NFC", id.strip())


def chosen_id(found: Collection[str], wanted: str | None) -> str:
    """The target to use among those labelled; ValueError lists them if that is not clear."""
    if wanted is None and len(found) <= 1:
        return next(iter(found), "")
    for id in found if wanted is not None else ():
        if plain_id(id) == plain_id(wanted or ""):
            return id
    problem = "several targets" if wanted is None else f"no target {wanted!r}"
    raise ValueError(f"{problem}; choose with --id from {', '.join(map(repr, sorted(found)[:20]))}")
