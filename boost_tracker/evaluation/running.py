"""Running trackers over a sequence, side by side on frames that are decoded once."""

import math
import time
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np

from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import Flags, Floats
from boost_tracker.evaluation.protocols import PROTOCOLS, Protocol, Staged, vanish
from boost_tracker.geometry import Box
from boost_tracker.sources.base import SECOND, RecordedFrame
from boost_tracker.sources.labels import Label, Labels, enough
from boost_tracker.sources.sequences import Sequence, with_labels

NO_BOX = Box(*[math.nan] * 4)

Labelled = tuple[RecordedFrame, Label | None]


class Runner:
    """One tracker on its way through a sequence, and what it has reported so far."""

    def __init__(
        self, config: TrackerConfig, first: RecordedFrame, box: Box, realtime: bool = False
    ) -> None:
        self.tracker = config.create()
        self._first_stamp = first.stamp
        self.tracker.init(first.pixels, box, 0.0)
        self.box: Box | None = box
        self._realtime = realtime
        self._busy_until = first.recorded
        # Packed, so that an hour of footage costs a few megabytes.
        self._rows = array("d", (*box, 1.0, math.nan))

    def step(self, frame: RecordedFrame, next_arrival: int | None = None) -> None:
        """In real time, a frame is dropped if a newer one comes before the tracker is free."""
        if self._realtime and next_arrival is not None and next_arrival < self._busy_until:
            self._rows.extend((*self._rows[-6:-1], math.nan))
            return
        start = time.perf_counter_ns()
        result = self.tracker.update(frame.pixels, (frame.stamp - self._first_stamp) / SECOND)
        elapsed = time.perf_counter_ns() - start
        self.box = result.box
        self._busy_until = max(self._busy_until, frame.recorded) + elapsed
        self._rows.extend((*(result.box or NO_BOX), result.score, elapsed / 1e6))

    def finish(self) -> "Run":
        rows = np.array(self._rows).reshape(-1, 6)
        return Run(rows[:, :4], rows[:, 4], rows[:, 5], getattr(self.tracker, "failure", ""))


@dataclass(frozen=True)
class Run:
    """A row for each frame. The first holds the given box, and a dropped one the box before it."""

    boxes: Floats
    """(n, 4); NaN while the target is lost."""
    scores: Floats
    milliseconds: Floats
    """Wall time of each update; NaN for the first frame and for dropped ones."""
    failure: str = ""


@dataclass(frozen=True)
class Outcome:
    """The runs on one sequence, and its frames' labels row for row."""

    runs: dict[str, Run]
    frames: list[int]
    seconds: Floats
    labels: list[Label | None]

    @property
    def labelled(self) -> list[int]:
        """The rows that have a label."""
        return [row for row, label in enumerate(self.labels) if label]

    @property
    def truth(self) -> Floats:
        """The boxes of the labelled rows; NaN while the target is absent."""
        return np.array([label.box or NO_BOX for label in self.labels if label])

    @property
    def exact(self) -> Flags:
        """Which of the labelled rows count for IoU: none, if too few boxes were drawn."""
        confirmed = np.array([label.confirmed for label in self.labels if label])
        drawn = sum(bool(label and label.box) for label in self.labels) - confirmed.sum()
        exact: Flags = ~confirmed & enough(drawn, confirmed.sum())
        return exact


def run(
    configs: Iterable[TrackerConfig],
    footage: Iterable[Labelled],
    realtime: bool = False,
    watch: Callable[[RecordedFrame, dict[str, Box | None]], None] | None = None,
) -> Outcome:
    """Start on the first frame's label, and take turns so that machine noise hits all alike.

    `watch` is shown each frame with each config's box.
    """
    runners: dict[str, Runner] = {}
    frames, times, labels = [], [], []
    for (frame, label), next_arrival in _with_next_arrival(footage):
        for runner in runners.values():
            runner.step(frame, next_arrival)
        if not runners:
            if label is None or label.box is None:
                raise ValueError(f"frame {frame.index} has no box to start from")
            runners = {c.name: Runner(c, frame, label.box, realtime) for c in configs}
        if watch:
            watch(frame, {name: runner.box for name, runner in runners.items()})
        frames.append(frame.index)
        times.append(frame.recorded)
        labels.append(label)
    seconds = np.array([(moment - times[0]) / SECOND for moment in times])
    return Outcome({name: r.finish() for name, r in runners.items()}, frames, seconds, labels)


def run_sequence(
    configs: Iterable[TrackerConfig],
    sequence: Sequence,
    frames: int | None = None,
    protocol: str | Protocol = "plain",
) -> Outcome:
    """`run` on a labelled sequence under a protocol, or on the first `frames` of that."""
    return run(configs, islice(footage_of(sequence, protocol), frames))


def footage_of(sequence: Sequence, protocol: str | Protocol = "plain") -> Iterator[Labelled]:
    """A sequence's frames and labels from its first box on, as a protocol changes them."""
    labels = sequence.read_labels()
    change = protocol_for(protocol, sequence) if isinstance(protocol, str) else protocol
    return under_protocol(change, with_labels(sequence.open(), labels), labels)


def protocol_for(name: str, sequence: Sequence) -> Protocol:
    """The named protocol. Each sequence's target returns at a place of its own, on every run."""
    if name == "vanish":
        return partial(vanish, seed=zlib.crc32(sequence.name.encode(errors="replace")))
    return PROTOCOLS[name]


def under_protocol(
    protocol: Protocol, footage: Iterable[Labelled], labels: Labels
) -> Iterator[Labelled]:
    """Apply a protocol. Between labels it works on an estimated box, and no label is made up."""
    latest: list[Labelled] = []

    def pairs() -> Staged:
        for frame, label in footage:
            latest[:] = [(frame, label)]
            yield frame.pixels, label.box if label else labels.estimate(frame)

    for pixels, box in protocol(pairs()):
        frame, label = latest[0]
        yield replace(frame, pixels=pixels), label and label._replace(box=box)


def _with_next_arrival(
    footage: Iterable[Labelled],
) -> Iterator[tuple[Labelled, int | None]]:
    for item, following in pairwise(chain(footage, [None])):
        if item:
            yield item, following[0].recorded if following else None
