"""What the labelling page can ask for. web/static/label.js is the other side."""

import re
import threading
from itertools import count
from typing import Any

from boost_tracker.cli.labelling.doubts import least_sure
from boost_tracker.cli.labelling.drafts import KINDS, UNREAD, Drafts
from boost_tracker.cli.labelling.frame_store import FrameStore
from boost_tracker.cli.labelling.label_file import LabelFile
from boost_tracker.web.server import Action, WithPicture

NEARBY = 60
"""A state has the labels of so many frames on each side, so that playing need not wait for them."""
DOUBT_SECONDS = 0.5
"""Low scores this close together are taken to have one cause."""

_RUN = re.compile("|".join(f"[{kind}]+" for kind in KINDS.decode()))

State = dict[str, Any]


class LabelPage:
    """An edit is saved before it is answered, and the answer is the new state."""

    def __init__(
        self, frames: FrameStore, drafts: Drafts, file: LabelFile, stop: threading.Event
    ) -> None:
        self._frames, self._drafts, self._file, self._stop = frames, drafts, file, stop
        self._rate = frames.source.rate()
        self._finishing = False
        self._serials = count()

    @property
    def actions(self) -> list[Action]:
        edits: list[Action] = [self.draw, self.confirm, self.withdraw, self.undo, self.redo]
        return [self.state, self.picture, self.least_sure, *edits, self.finish]

    def state(self, frame: int) -> State:
        drafts, frames = self._drafts, self._frames
        with drafts.lock:
            timeline = drafts.kinds.ljust(frames.expected, bytes([UNREAD])).decode()
            frame = min(max(frame, 0), len(timeline) - 1)
            return {
                "serial": next(self._serials),
                "source": str(frames.source.path),
                "file": str(self._file.path),
                "id": self._file.id,
                "rate": self._rate,
                "runs": [(run[0][0], len(run[0])) for run in _RUN.finditer(timeline)],
                "read": frames.length,
                "checked": sum(map(timeline.count, "ABCL")),
                "labels": {
                    index: self._label(index)
                    for index in range(max(frame - NEARBY, 0), frame + NEARBY + 1)
                },
                "left": drafts.missing(frames.expected),
                "finishing": self._finishing,
                "can_undo": bool(drafts.undoable),
                "can_redo": bool(drafts.redoable),
                "failure": self._file.failure,
                "unsaved": sorted(self._file.unsaved),
            }

    def picture(self, frame: int) -> WithPicture:
        return WithPicture({}, self._frames.jpeg(frame))

    def least_sure(self, seen: list[int]) -> dict[str, int | None]:
        if not isinstance(seen, list) or not all(isinstance(frame, int) for frame in seen):
            raise ValueError("seen must be a list of frames")
        with self._drafts.lock:
            rows, kinds = self._drafts.rows, bytes(self._drafts.kinds)
            return {"frame": least_sure(rows, kinds, seen, round(DOUBT_SECONDS * self._rate))}

    def draw(self, frame: int, box: list[float] | None) -> State:
        self._drafts.draw(frame, box)
        return self._saved(frame)

    def confirm(self, frame: int, box: list[float] | None) -> State:
        self._drafts.confirm(frame, box)
        return self._saved(frame)

    def withdraw(self, frame: int) -> State:
        self._drafts.withdraw(frame)
        return self._saved(frame)

    def undo(self) -> State:
        return self._saved(frame := self._drafts.undo()) | {"changed": frame}

    def redo(self) -> State:
        return self._saved(frame := self._drafts.redo()) | {"changed": frame}

    def finish(self, frame: int) -> State:
        """Answers once every frame is drafted and saved, and then the command ends."""
        self._finishing = True
        try:
            while self._drafts.missing(self._frames.expected):
                if self._stop.wait(0.05):
                    raise ValueError("the command was stopped first. Run it again to go on")
            self._file.try_to_save()
        finally:
            self._finishing = False
        if self._file.failure:
            raise ValueError("the labels could not be saved")
        self._stop.set()
        return self.state(frame)

    def _label(self, index: int) -> dict[str, Any] | None:
        label = self._drafts.rows.get(index)
        kind = label and chr(self._drafts.kinds[index])
        return label and {"kind": kind, "box": label.box, "score": label.score}

    def _saved(self, edited: int) -> State:
        self._file.try_to_save(edited)
        return self.state(edited)
