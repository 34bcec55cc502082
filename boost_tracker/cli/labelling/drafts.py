"""The labels of one recording while a person works on them."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from boost_tracker.cli.labelling.film import Film
from boost_tracker.cli.outputs import replacing
from boost_tracker.evaluation.contenders import Contender
from boost_tracker.geometry import checked_box
from boost_tracker.sources.label_files import LABEL_COLUMNS, RowWriter
from boost_tracker.sources.labels import Label


class Drafts:
    """Checked labels, and a tracker's drafts between them. Any thread may call any method.

    A correction deletes the drafts up to the next checked frame, and `draft_next` fills whatever
    is missing. So no draft ever replaces a person's label.
    """

    def __init__(
        self, film: Film, contender: Contender, path: Path, id: str, rows: dict[int, Label]
    ) -> None:
        self.film, self.path, self.id, self.rows = film, path, id, rows
        self._tracker = contender.create()
        self._lock = threading.RLock()
        self._next = 0
        """No draft is missing before this frame."""
        self._following = False
        """Whether the tracker made the draft before `_next`, and so can go on."""
        self._anchor: int | None = None
        """The last frame before `_next` that is checked or has a box."""
        self._unsaved = False

    def correct(self, index: int, box: Iterable[float] | None) -> None:
        """A person's box for this frame, or None for absence, which lasts until the next box."""
        still = self.film.still(index)
        inside = None if box is None else checked_box(box, *still.size)
        with self._lock:
            self.rows[index] = Label(inside, True, still.stamp, float(inside is not None))
            self._redraft_after(index)

    def confirm(self, index: int) -> None:
        """A person agrees with this frame's draft."""
        with self._lock:
            if index not in self.rows:
                raise ValueError(f"frame {index} has no draft yet")
            self.rows[index] = self.rows[index]._replace(checked=True)
            self._unsaved = True

    def withdraw(self, index: int) -> None:
        """Take back a correction or a confirmation."""
        with self._lock:
            if index in self.rows and self.rows[index].checked:
                del self.rows[index]
                self._redraft_after(index)

    def draft_next(self) -> bool:
        """Deal with one more frame; False when there is none to deal with."""
        with self._lock:
            index = self._next
            if index >= self.film.length:
                return False
            if index in self.film.stills:
                if index not in self.rows and self._anchor is not None:
                    self.rows[index] = self._draft(index, self._anchor)
                    self._unsaved = True
                else:
                    self._following = False
                if (label := self.rows.get(index)) and (label.checked or label.box):
                    self._anchor = index
            self._next += 1
            return True

    def save(self) -> None:
        with self._lock:
            if self._unsaved:
                with replacing(self.path) as file:
                    writer = RowWriter(file, LABEL_COLUMNS)
                    for index, (box, checked, stamp, score) in sorted(self.rows.items()):
                        writer.write(index, stamp or 0, self.id, box, score, int(bool(checked)))
                self._unsaved = False

    def view(self, index: int, frames: int) -> dict[str, Any]:
        """One frame's label, and a letter for each frame: box, absent or not labelled (`.`).

        Capitals are checked.
        """
        with self._lock:
            label, letters = self.rows.get(index), ["."] * frames
            for key, row in self.rows.items():
                if key < frames:
                    letters[key] = ("ab", "AB")[bool(row.checked)][row.box is not None]
            still = self.film.stills.get(index)
            return {
                "frame": index,
                "size": still and still.size,
                "box": label and label.box,
                "timeline": "".join(letters),
                "drafting": self._next < self.film.length,
            }

    def _redraft_after(self, index: int) -> None:
        for later in sorted(key for key in self.rows if key > index):
            if self.rows[later].checked:
                break
            del self.rows[later]
        if index < self._next:
            known = (
                k for k in range(index - 1, -1, -1) if k in self.rows and k in self.film.stills
            )
            self._anchor = next(
                (k for k in known if self.rows[k].checked or self.rows[k].box), None
            )
            self._next, self._following = index, False
        self._unsaved = True

    def _draft(self, index: int, anchor: int) -> Label:
        stamp, start = self.film.stills[index].stamp, self.rows[anchor].box
        if start is None:
            return Label(None, False, stamp, 0.0)
        try:
            if not self._following:
                self._tracker.init(self.film.pixels(anchor), start)
            result = self._tracker.update(self.film.pixels(index))
        except ValueError:  # The box has left the frame, or the frame has changed its shape.
            return Label(None, False, stamp, 0.0)
        self._following = True
        return Label(result.box, False, stamp, result.score)
