"""Labelled footage for tuning, parted into what is searched on and what is held out."""

import hashlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

import cv2

from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import accuracy
from boost_tracker.evaluation.running import run
from boost_tracker.sources.base import RecordedFrame
from boost_tracker.sources.labels import Label
from boost_tracker.sources.sequences import Sequence, with_labels

OUT_OF_TIME = "the time budget ran out"


@dataclass(frozen=True)
class Clip:
    """A sequence from frame `start` to before `stop`."""

    sequence: Sequence
    checked_only: bool = False
    start: int = 0
    stop: int | None = None

    @property
    def name(self) -> str:
        if self.stop is not None:
            return f"{self.sequence.name} before frame {self.stop}"
        return self.sequence.name + f" from frame {self.start}" * bool(self.start)

    def digest(self) -> str:
        """Changes when the labels do, since earlier scores then mean nothing."""
        rows = self.sequence.read_labels(self.checked_only).rows
        boxes = [(key, label.box) for key, label in sorted(rows.items())]
        return hashlib.sha256(repr((self.name, self.sequence.topic, boxes)).encode()).hexdigest()

    def score(self, config: TrackerConfig, deadline: float = math.inf) -> "ClipScore":
        """Run from the first box; TimeoutError once the Unix time `deadline` has passed."""
        cv2.setNumThreads(1)
        source, labels = self.sequence.open(), self.sequence.read_labels(self.checked_only)

        def footage() -> Iterator[tuple[RecordedFrame, Label | None]]:
            for frame, label in with_labels(source, labels):
                if time.time() > deadline:
                    raise TimeoutError(OUT_OF_TIME)
                if self.stop is not None and frame.index >= self.stop:
                    return
                yield frame, label

        outcome = run([config], dropwhile(lambda item: item[0].index < self.start, footage()))
        figures = accuracy(outcome.runs[config.name].boxes[outcome.labelled], outcome.truth)
        drafts = sum(label.checked is False for label in outcome.labels if label)
        return ClipScore(figures, len(outcome.labelled), drafts, list(source.warnings.values()))


@dataclass(frozen=True)
class ClipScore:
    figures: dict[str, float]
    labels: int
    drafts: int
    warnings: list[str]


def parted(clips: list[Clip]) -> tuple[list[Clip], list[Clip]]:
    """Two thirds to search on and a third to hold out: of the recordings, or of the only one."""
    paths = sorted({clip.sequence.path for clip in clips})
    if len(paths) > 1:
        # Two targets in one recording stay on the same side.
        held = paths[1::3]
        return (
            [clip for clip in clips if clip.sequence.path not in held],
            [clip for clip in clips if clip.sequence.path in held],
        )
    sequence, checked_only = clips[0].sequence, clips[0].checked_only
    footage = with_labels(sequence.open(), sequence.read_labels(checked_only))
    boxed = [frame.index for frame, label in footage if label and label.box]
    if len(boxed) < 6:
        raise ValueError(
            f"{sequence.name} has {len(boxed)} labelled boxes; tuning needs at least 6, "
            "so that some can be held out"
        )
    cut = boxed[len(boxed) * 2 // 3]
    return (
        [Clip(clip.sequence, checked_only, stop=cut) for clip in clips],
        [Clip(clips[0].sequence, checked_only, start=cut)],
    )
