"""The labels of one recording while a person works on them."""

import re
import sys
import threading
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.cli.labelling.frame_store import FrameStore
from boost_tracker.geometry import Box, checked_box
from boost_tracker.sources.base import SECOND
from boost_tracker.sources.fingerprints import fingerprint
from boost_tracker.sources.labels import Label
from boost_tracker.trackers.base import Result, Tracker

# A frame's kind is one letter, which web/static/timeline.js also knows. Capitals are checked.
KINDS = b"BCALbal._x"
DRAWN, CONFIRMED, ABSENT, CONFIRMED_LOST = KINDS[:4]
DRAFT, STILL_ABSENT, LOST, UNLABELLED, UNREAD, DAMAGED = KINDS[4:]

UNDO_STEPS = 500
FINGERPRINT_SIDE = 16
"""Pixels. JPEG can change a smaller patch of strong colours until its own frame does not match."""

_CHECKED = re.compile(b"[A-Z]")
_NOT_FOUND = Result(None, 0.0)


class _Change(NamedTuple):
    """What puts these frames back as they were. The first is the one that the person edited."""

    frames: range
    rows: dict[int, Label]


class Drafts:
    """Checked labels, and a tracker's drafts between them.

    A correction deletes the drafts up to the next checked frame, and `draft_next` fills whatever
    is missing. So no draft ever replaces a person's label.

    The tracker learns the target from a box that a person drew, and tracks from there through any
    rows that exist. Started on a draft, it could learn whatever half hides the target there.

    One thread calls `note_read` and `draft_next`. Any may call the rest.

    Attributes:
        lock: To be held while reading the other attributes.
        rows: The labels by frame.
        kinds: A letter for each frame.
        revision: Rises with every change of `rows`.
    """

    def __init__(self, frames: FrameStore, tracker: Tracker[Any], rows: dict[int, Label]) -> None:
        self.lock = threading.RLock()
        self.rows: dict[int, Label] = {}
        self.kinds = bytearray()
        self.revision = 0
        self.undoable: deque[_Change] = deque(maxlen=UNDO_STEPS)
        self.redoable: deque[_Change] = deque(maxlen=UNDO_STEPS)
        self._frames, self._tracker = frames, tracker
        self._read = 0
        self._redrafts = 0
        """Counts the edits that can outdate a draft while the tracker is making it."""
        self._origin: tuple[int, Box] | None = None
        """The frame and the box from which the tracker started."""
        self._tracked = 0
        """The last frame that the tracker has seen."""
        for index, label in sorted(rows.items()):
            self._put(index, label)
        self.revision = 0

    def note_read(self) -> None:
        """Take in the frames that the store has read since the last call."""
        with self.lock:
            for index in range(self._read, self._frames.length):
                self._extend(index)
                if index not in self._frames.stamps:
                    self.kinds[index] = DAMAGED
                elif self.kinds[index] == UNREAD:
                    self.kinds[index] = UNLABELLED
            self._read = self._frames.length

    def draw(self, index: int, box: Iterable[float] | None) -> None:
        """A person's box for this frame, or None for an absence, which lasts until the next box."""
        pixels = self._frames.pixels(index)
        inside = None if box is None else checked_box(box, pixels.shape[1], pixels.shape[0])
        stamp, score = self._frames.stamps[index], float(inside is not None)
        self._edit(index, Label(inside, True, stamp, score, True, _footage(pixels, inside)), True)

    def confirm(self, index: int, shown: object) -> None:
        """A person agrees with this frame's draft, which they saw as the box `shown`, or None."""
        with self.lock:
            label = self.rows.get(index)
            if label is None or index not in self._frames.stamps:
                raise ValueError(f"frame {index} has no draft to confirm yet")
            if shown != (label.box and list(label.box)):
                raise ValueError("its draft has changed since it was shown; look at it again")
            if not label.checked:
                drawn = self.kinds[index] == STILL_ABSENT
                self._edit(index, label._replace(checked=True, drawn=drawn), False)

    def withdraw(self, index: int) -> None:
        """Take back a check. What was drawn goes, with the drafts that came from it."""
        with self.lock:
            if (label := self.rows.get(index)) is None or not label.checked:
                return
            if self.kinds[index] in (DRAWN, ABSENT):
                self._edit(index, None, True)
            else:
                self._edit(index, label._replace(checked=False), False)

    def undo(self) -> int:
        """Take back the last edit, and return its frame. ValueError if there is none."""
        return self._revert(self.undoable, self.redoable)

    def redo(self) -> int:
        """Take back the last `undo`, and return its frame. ValueError if there is none."""
        return self._revert(self.redoable, self.undoable)

    def missing(self, frames: int) -> int:
        """How many of the first so many frames are still to be drafted."""
        with self.lock:
            if (first := self._first_known()) < 0:
                return 0
            unread = max(frames - len(self.kinds), 0) + self.kinds.count(UNREAD, first)
            return unread + self.kinds.count(UNLABELLED, first)

    def draft_next(self) -> bool:
        """Track one more frame toward the first missing draft; False if none is missing."""
        with self.lock:
            first = self._first_known()
            if first < 0 or (index := self.kinds.find(UNLABELLED, first)) < 0:
                return False
            drawn, confirmed, absent = (
                self.kinds.rfind(kind, 0, index) for kind in (DRAWN, CONFIRMED, ABSENT)
            )
            if absent > max(drawn, confirmed):
                self._put(index, Label(None, False, self._frames.stamps[index], 0.0, True))
                return True
            start = drawn if drawn >= 0 else self.kinds.find(CONFIRMED)
            box, redrafts = self.rows[start].box, self._redrafts
        assert box is not None
        # The lock is free meanwhile, so that the page need not wait for the tracker.
        if (label := self._track_toward(index, start, box)) is not None:
            with self.lock:
                if redrafts == self._redrafts:
                    self._put(index, label)
        return True

    def _start(self, index: int, box: Box) -> None:
        self._tracker.init(self._frames.pixels(index), box, self._frames.stamps[index] / SECOND)
        self._origin, self._tracked = (index, box), index

    def _track_toward(self, index: int, start: int, box: Box) -> Label | None:
        """One step. Its result is a draft once the tracker has come as far as `index`."""
        stamps = self._frames.stamps
        if self._origin != (start, box) or self._tracked >= index:
            try:
                self._start(start, box)
            except ValueError:  # A box that was typed into the file may lie outside the frame.
                return Label(None, False, stamps[index], 0.0, False)
        self._tracked = next(i for i in range(self._tracked + 1, index + 1) if i in stamps)
        pixels = self._frames.pixels(self._tracked)
        try:
            result = self._tracker.update(pixels, stamps[self._tracked] / SECOND)
        except ValueError:  # The frame has changed its shape.
            result = _NOT_FOUND
        if self._tracked < index:
            return None
        footage = _footage(pixels, result.box)
        return Label(result.box, False, stamps[index], result.score, False, footage)

    def _first_known(self) -> int:
        """The first frame on which a person has said where the target is; -1 with none."""
        found = (self.kinds.find(kind) for kind in (DRAWN, CONFIRMED, ABSENT))
        return min((index for index in found if index >= 0), default=-1)

    def _edit(self, index: int, label: Label | None, redraft: bool) -> None:
        with self.lock:
            self._extend(index)
            end = index + 1
            if redraft:
                checked = _CHECKED.search(self.kinds, end)
                end = checked.start() if checked else sys.maxsize
            change = _Change(range(index, end), {index: label} if label else {})
            self.undoable.append(self._apply(change))
            self.redoable.clear()

    def _revert(self, changes: deque[_Change], opposites: deque[_Change]) -> int:
        with self.lock:
            if not changes:
                raise ValueError("there is nothing to take back")
            opposites.append(self._apply(changes.pop()))
            return opposites[-1].frames.start

    def _apply(self, change: _Change) -> _Change:
        """Make a change, and return its opposite."""
        before = {}
        for index in change.frames[: len(self.kinds) - change.frames.start]:
            if index in self.rows and self.kinds[index] != DAMAGED:
                before[index] = self.rows.pop(index)
                self.kinds[index] = UNLABELLED if index < self._read else UNREAD
        for index, label in change.rows.items():
            self._put(index, label)
        self.revision += 1
        # A confirmation changes one row that exists, and no draft depends on it.
        self._redrafts += len(change.frames) > 1 or change.frames.start not in before
        return _Change(change.frames, before)

    def _put(self, index: int, label: Label) -> None:
        self._extend(index)
        after_absence = index > 0 and self.kinds[index - 1] in (ABSENT, STILL_ABSENT)
        self.rows[index], self.kinds[index] = label, _kind(label, after_absence)
        self.revision += 1

    def _extend(self, index: int) -> None:
        self.kinds.extend([UNREAD] * (index + 1 - len(self.kinds)))


def _footage(pixels: NDArray[np.uint8], box: Box | None) -> str:
    if box:
        box = Box.around(*box.centre, max(box.w, FINGERPRINT_SIDE), max(box.h, FINGERPRINT_SIDE))
    return fingerprint(pixels, box)


def _kind(label: Label, after_absence: bool) -> int:
    """Version 1 files do not say what was drawn, but they score a person's own row 1 or 0."""
    drawn = label.drawn
    if drawn is None:
        drawn = label.score == 1 if label.box else label.score in (0, 1)
        drawn &= bool(label.checked) or after_absence
    if label.box:
        return DRAFT if not label.checked else DRAWN if drawn else CONFIRMED
    if label.checked:
        return ABSENT if drawn else CONFIRMED_LOST
    return STILL_ABSENT if drawn else LOST
