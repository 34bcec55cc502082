"""Judges a run of the demo against the simulation's truth."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from boost_tracker.control.pose import Pose2
from boost_tracker.geometry import Box
from boost_tracker.sources.simulation.story import TOUR

RADIUS = 0.25
"""Of the robot, in metres."""
CAMERA_AHEAD = 0.1
"""Metres from the robot's middle."""


class Step(NamedTuple):
    """The robot in one frame. `seconds` are the story's, and `state` is the follower's."""

    stamp: float
    seconds: float
    pose: Pose2
    state: str
    speed: float

    @property
    def distance(self) -> float:
        """From the camera to the person."""
        return math.dist(self.pose.place(CAMERA_AHEAD, 0.0), TOUR.target.at(self.seconds))

    @property
    def clearance(self) -> float:
        """From the robot's edge to the nearest thing."""
        return TOUR.clearance(self.seconds, self.pose[:2]) - RADIUS


@dataclass
class Recording:
    """What was published, by stamp in seconds. None stands for a frame without the target."""

    steps: list[Step] = field(default_factory=list)
    truth: dict[float, Box | None] = field(default_factory=dict)
    answers: dict[float, Box | None] = field(default_factory=dict)
    overlays: dict[float, bytes] = field(default_factory=dict)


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


def judge(run: Recording) -> list[Check]:
    """The checks of a whole tour."""
    steps = run.steps
    pairs = [(run.answers.get(step.stamp), run.truth.get(step.stamp)) for step in steps]
    ious = [answer.overlap(true) if true else 0.0 for answer, true in pairs if answer]
    mean_iou = sum(ious) / len(ious) if ious else math.nan
    gap = min((step.clearance for step in steps if step.state == "blocked"), default=math.nan)
    return [
        Check("mean IoU with the true box", mean_iou, 0.5, 1),
        Check("least clearance of the robot's edge, m", min(s.clearance for s in steps), 0.1, 9),
        Check("least gap while blocked, m", gap, 0.25, 1),
        Check("least distance to the person, m", min(step.distance for step in steps), 1.0, 1.8),
        Check("final distance to the person, m", steps[-1].distance, 1.0, 1.8),
    ]
