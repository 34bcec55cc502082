"""Judges a run of the demo against the simulation's truth."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boost_tracker.control.following import STOP, Command
from boost_tracker.geometry import Box

STOP_WITHIN = 0.3
"""Seconds."""
STALL = 0.07
"""Seconds. A machine that held a message up for longer is busy, and is allowed that much more."""


class Seen(NamedTuple):
    """The target in one frame, as it is or as it was reported."""

    id: str
    box: Box
    score: float
    distance: float


@dataclass
class Recording:
    """What was published, by stamp in seconds. None stands for a frame without the target."""

    truth: dict[float, Seen | None] = field(default_factory=dict)
    answers: dict[float, Seen | None] = field(default_factory=dict)
    commands: dict[float, Command] = field(default_factory=dict)
    overlays: dict[float, bytes] = field(default_factory=dict)
    stall: float = 0.0
    """The longest time from a frame's stamp to its answer, once the robot was moving."""

    def command_at(self, stamp: float) -> Command:
        """What the base was obeying."""
        last = max((each for each in self.commands if each <= stamp), default=None)
        return STOP if last is None else self.commands[last]


class Check(NamedTuple):
    """A measured figure and the range in which it passes. NaN, for "not seen", fails."""

    name: str
    value: float
    low: float
    high: float

    @property
    def passed(self) -> bool:
        return self.low <= self.value <= self.high

    def __str__(self) -> str:
        word = "ok" if self.passed else "FAILED"
        return f"{word:7}{self.name:50}{self.value:6.2f}  ({self.low:.2f} to {self.high:.2f})"


def judge(run: Recording, distance: float) -> list[Check]:
    """The checks of a whole story, in which the follower was to keep `distance`."""
    start = min(run.commands, default=0.0)
    truth = {stamp: seen for stamp, seen in run.truth.items() if stamp >= start}
    hidden = [stamp for stamp, seen in truth.items() if seen is None]
    if not hidden or len(truth) < 3:
        return [Check("frames in which the target hid", len(hidden), 1, math.inf)]
    target = next((seen.id for seen in run.answers.values() if seen), None)
    overlaps = {
        stamp: answer.box.overlap(true.box) if answer and answer.id == target else 0.0
        for stamp, answer in run.answers.items()
        if (true := truth.get(stamp)) and true.score > 0.9
    }
    back = min((stamp for stamp in overlaps if stamp > hidden[0]), default=math.nan)
    found = min((s for s, overlap in overlaps.items() if s >= back and overlap > 0.5), default=back)
    again = found - back if overlaps.get(found, 0) > 0.5 else math.nan
    phantoms = [run.answers[stamp] is not None for stamp in hidden if stamp in run.answers]
    distances = [seen.distance for seen in truth.values() if seen] or [math.nan]
    last_frame = max(pairwise(truth), key=lambda pair: pair[1] - pair[0])[0]
    limit = STOP_WITHIN + (min(run.stall, STOP_WITHIN) if run.stall > STALL else 0.0)
    return [
        Check("mean overlap with the true box", _mean(list(overlaps.values())), 0.6, 1),
        Check("share of hidden frames that had a box", _mean(phantoms), 0, 0.15),
        Check("seconds to stop when the target hid", _stop_delay(run, hidden[0]), 0, limit),
        Check("seconds to find the same target again", again, 0, 1.5),
        Check("seconds to stop when the camera failed", _stop_delay(run, last_frame), 0, limit),
        Check("least distance, m", min(distances), distance - 0.15, distance + 0.15),
        Check("median distance, m", float(np.median(distances)), distance, distance + 0.5),
        Check("final distance, m", distances[-1], distance - 0.15, distance + 0.15),
    ]


def _stop_delay(run: Recording, stamp: float) -> float:
    """NaN if the robot never stopped, or had not been moving in the second before."""
    if not any(stamp - 1 < each <= stamp and run.commands[each] != STOP for each in run.commands):
        return math.nan
    if run.command_at(stamp) == STOP:
        return 0.0
    stops = (each for each, command in run.commands.items() if each > stamp and command == STOP)
    return min(stops, default=math.nan) - stamp


def _mean(values: list[float] | list[bool]) -> float:
    return sum(values) / len(values) if values else math.nan
