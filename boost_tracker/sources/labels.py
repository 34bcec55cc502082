"""Where the target really is, on some or all of a source's frames."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from boost_tracker.geometry import Box
from boost_tracker.sources.base import Shot, Source

STAMP_TOLERANCE = 2_000_000
"""Nanoseconds. A spreadsheet keeps 15 digits of a stamp; frames are further apart than this."""


class Label(NamedTuple):
    """`box` is None while the target is absent, `checked` when the file does not say."""

    box: Box | None
    checked: bool | None = None
    stamp: int | None = None
    score: float = 1.0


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
    _keys: list[int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._keys = sorted(self.rows)
        if not self.rows:
            raise ValueError(f"{self.name} holds no labels")

    def at(self, shot: Shot, source: Source) -> Label | None:
        """This frame's label, if it has one."""
        if self.by_stamp:
            after = bisect_left(self._keys, shot.stamp)
            key = min(self._keys[max(after - 1, 0) : after + 1], key=lambda k: abs(k - shot.stamp))
            return self.rows[key] if abs(key - shot.stamp) <= STAMP_TOLERANCE else None
        label = self.rows.get(shot.index)
        stamp = label.stamp if label and source.stamped else None
        if stamp and abs(stamp - shot.stamp) > STAMP_TOLERANCE:
            raise ValueError(
                f"{self.name} gives frame {shot.index} the stamp {stamp}, but in "
                f"{source.path} it has {shot.stamp}: the labels are for another bag or topic"
            )
        return label

    def without_drafts(self) -> "Labels":
        rows = {key: label for key, label in self.rows.items() if label.checked is not False}
        if not rows:
            raise ValueError(f"{self.name} holds only a tracker's drafts, and no checked label")
        return self if len(rows) == len(self.rows) else replace(self, rows=rows, dense=False)

    def fit(self, frames: int) -> bool:
        """Whether these can be the labels of a source with so many frames."""
        if self.dense:
            return len(self.rows) == frames
        return self.by_stamp or self._keys[-1] < frames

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
