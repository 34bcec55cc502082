"""Labelled footage for tuning: parted into what is searched on and what is held out, and scored
with staged disappearances, so that loss detection is tested whatever the labels hold."""

import hashlib
import math
import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile

import cv2
import numpy as np

from boost_tracker.evaluation import metrics, protocols
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import Tally
from boost_tracker.evaluation.protocols import Pair, Protocol
from boost_tracker.evaluation.running import NO_BOX, Runner
from boost_tracker.geometry import Box
from boost_tracker.sources.base import RecordedFrame
from boost_tracker.sources.labels import Label, enough
from boost_tracker.sources.sequences import Sequence, with_labels

OUT_OF_TIME = "the time budget ran out"

PHASE = 20
"""Frames before a staged event, during it and after it."""
SEARCHED_EVENTS = 12
"""Staged events in all the searched footage. Each trial pays for them."""
HELD_EVENTS = 24
"""Staged events in all the held-out footage, where they decide."""
KINDS = 4
MIN_BOXES = 6
"""Labelled boxes in a single recording, so that some can be held out."""

Tallies = dict[str, Tally]


@dataclass(frozen=True)
class Clip:
    """A sequence from its frame `start` to before `stop`.

    Attributes:
        boxed: The frames in it that have a labelled box.
        digest: Changes when the labels do, since earlier scores then mean nothing.
        confirmed: The frames whose box was only confirmed.
        events: How many events to stage, if there is room.
    """

    name: str
    sequence: Sequence
    with_drafts: bool
    boxed: tuple[int, ...]
    stop: int
    digest: str
    confirmed: frozenset[int]
    warnings: tuple[str, ...] = ()
    convention: str = ""
    events: int = 0

    @classmethod
    def survey(cls, sequence: Sequence, with_drafts: bool) -> "Clip":
        """All of a sequence, read once. ValueError if it cannot be scored."""
        source, labels = sequence.open(), sequence.read_labels().for_scoring(with_drafts)
        rows = {frame.index: label for frame, label in with_labels(source, labels) if label}
        boxed = tuple(index for index, label in rows.items() if label.box)
        content = sequence.topic, [(i, label.box, label.confirmed) for i, label in rows.items()]
        return cls(
            sequence.name,
            sequence,
            with_drafts,
            boxed,
            stop=max(rows) + 1,
            digest=hashlib.sha256(repr(content).encode()).hexdigest(),
            confirmed=frozenset(index for index, label in rows.items() if label.confirmed),
            warnings=(*labels.warnings, *source.warnings.values()),
            convention=labels.convention,
        )

    @property
    def drawn(self) -> bool:
        """Whether enough of its boxes were drawn for IoU to mean something."""
        confirmed = len(self.confirmed.intersection(self.boxed))
        return enough(len(self.boxed) - confirmed, confirmed)

    def schedule(self) -> list[tuple[int, Protocol]]:
        """The frame on which each staged event's run starts, and its protocol."""
        # Long enough to hold labels, yet short enough to fit.
        gap = int(np.median(np.diff(self.boxed))) if self.boxed[1:] else 1
        phase = max(min(max(PHASE, 2 * gap), (self.stop - self.boxed[0]) // 3), 1)
        starts = [self.boxed[0]]
        for frame in self.boxed:
            if starts[-1] + phase // 2 < frame <= self.stop - 3 * phase:
                starts.append(frame)
        count = min(self.events, KINDS * len(starts))
        return [(starts[i * len(starts) // count], _event(i, phase)) for i in range(count)]

    def score(self, config: TrackerConfig, deadline: float = math.inf) -> Tallies:
        """The footage as it is and the staged events, with equal weight, in order of time.

        Raises TimeoutError once the Unix time `deadline` has passed.
        """
        cv2.setNumThreads(1)
        labels = self.sequence.read_labels().for_scoring(self.with_drafts)
        waiting = [(self.boxed[0], protocols.plain), *self.schedule()]
        passes: list[_Pass] = []
        footage = with_labels(self.sequence.open(), labels)
        for frame, label in dropwhile(lambda item: item[0].index < self.boxed[0], footage):
            if time.time() > deadline:
                raise TimeoutError(OUT_OF_TIME)
            while waiting and waiting[0][0] <= frame.index:
                passes.append(_Pass(config, waiting.pop(0)[1]))
            box = label.box if label else labels.estimate(frame)
            for each in passes:
                each.step(frame, label, box)
            if frame.index + 1 >= self.stop:
                break
        return _tallies(passes[0].rows, [row for each in passes[1:] for row in each.rows])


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
    first, boxed = clips[0], clips[0].boxed
    if len(boxed) < MIN_BOXES:
        raise ValueError(
            f"{first.name} has {len(boxed)} labelled boxes; tuning needs at least {MIN_BOXES}, "
            "so that some can be held out"
        )
    cut = boxed[len(boxed) * 2 // 3]
    before = [
        replace(clip, name=f"{clip.name} before frame {cut}", boxed=early, stop=min(cut, clip.stop))
        for clip in clips
        if (early := tuple(frame for frame in clip.boxed if frame < cut))
    ]
    late = boxed[boxed.index(cut) :]
    return before, [replace(first, name=f"{first.name} from frame {cut}", boxed=late)]


def with_events(clips: list[Clip], events: int) -> list[Clip]:
    """The clips, with so many staged events among them, but each with one of every kind."""
    return [replace(clip, events=max(events // len(clips), KINDS)) for clip in clips]


def _event(number: int, phase: int) -> Protocol:
    times = {"start": phase, "length": 3 * phase}
    kinds = (
        partial(protocols.vanish, back=2 * phase, seed=number),
        partial(protocols.cover, back=2 * phase, slide=max(phase // 4, 1)),
        # An occluder with the target's own colours, which lax thresholds let through first.
        partial(protocols.cover, back=2 * phase, slide=1, size=1.25, occluder="target"),
        partial(protocols.cross, frames=phase + phase // 2),
    )
    protocol: Protocol = partial(kinds[number % KINDS], **times)  # type: ignore[arg-type]
    return protocol


_Row = tuple[int, Box, Box, bool]
"""A labelled frame's number, the tracker's box, the true one, and whether that is exact."""


class _Pass:
    """A new tracker under one protocol. It is fed by frames, so that all share one decoding."""

    def __init__(self, config: TrackerConfig, protocol: Protocol) -> None:
        self._config = config
        self._inbox: list[Pair] = []
        self._staged = protocol(iter(self._inbox.pop, None))
        self._runner: Runner | None = None
        self.rows: list[_Row] = []

    def step(self, frame: RecordedFrame, label: Label | None, box: Box | None) -> None:
        self._inbox[:] = [(frame.pixels, box)]
        if (staged := next(self._staged, None)) is None:
            self._inbox.clear()
            self._runner = None
            return
        frame, truth = replace(frame, pixels=staged[0]), staged[1]
        if self._runner:
            self._runner.step(frame)
            if label:
                exact = not (truth and label.confirmed)
                self.rows.append((frame.index, self._runner.box or NO_BOX, truth or NO_BOX, exact))
        elif truth:
            self._runner = Runner(self._config, frame, truth)


def _tallies(plain: list[_Row], staged: list[_Row]) -> Tallies:
    rows = plain + staged
    if not plain:
        raise ValueError("no frame after the first box has a label")
    frames, boxes, truth, exact = map(np.array, zip(*rows, strict=True))
    weights = np.repeat([max(len(staged), 1), len(plain)], [len(plain), len(staged)])[:, None]
    order = np.argsort(frames, kind="stable")
    return {k: (t * weights)[order] for k, t in metrics.tallies(boxes, truth, exact).items()}
