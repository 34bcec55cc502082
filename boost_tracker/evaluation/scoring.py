"""The figures of several trackers on one sequence, and their totals over many."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.failure_frames import Picture, worst_pictures
from boost_tracker.evaluation.metrics import Floats, Tally
from boost_tracker.evaluation.protocols import VANISH_RETURN, misfit
from boost_tracker.evaluation.round_trips import RoundTrips
from boost_tracker.evaluation.running import (
    Labelled,
    Outcome,
    Run,
    protocol_for,
    run,
    under_protocol,
)
from boost_tracker.geometry import Box
from boost_tracker.sources.labels import Label, Labels
from boost_tracker.sources.sequences import Sequence, with_labels


@dataclass(frozen=True)
class Settings:
    """How to score. `roi`, on frame `start`, marks the target of a sequence without labels."""

    protocol: str = "plain"
    realtime: bool = False
    with_drafts: bool = False
    pictures: bool = False
    roi: Box | None = None
    start: int = 0


class Timeline(NamedTuple):
    """For each labelled frame: its number, its `metrics.Verdict`, and its IoU where that counts.

    Without labels it has every frame, with the tracker's score and no verdicts.
    """

    frames: NDArray[np.int_]
    values: Floats
    verdicts: NDArray[np.int_] | None = None


@dataclass
class Score:
    """One tracker on one sequence, or on all of them. `tallies` has a tally for each sequence."""

    figures: dict[str, float]
    curves: dict[str, Floats]
    milliseconds: Floats
    tallies: dict[str, list[Tally]] = field(default_factory=dict)
    timeline: Timeline | None = None
    pictures: list[Picture] = field(default_factory=list)


@dataclass(frozen=True)
class LabelCounts:
    """What a sequence's labels are worth. Those neither checked nor drafts are of unsaid origin.

    `confirmed` are among the checked. `left_out` are drafts that were not scored.
    """

    id: str
    convention: str
    scored: int
    checked: int
    confirmed: int
    drafts: int
    left_out: int


@dataclass(frozen=True)
class SequenceScores:
    frames: int
    labels: LabelCounts | None
    scores: dict[str, Score]
    warnings: list[str]


class Unfit(NamedTuple):
    """Why a protocol cannot be staged on a sequence."""

    cause: str


def score_sequence(
    sequence: Sequence, configs: list[TrackerConfig], settings: Settings
) -> SequenceScores | Unfit:
    """Run every tracker configuration once from the first box, on one thread."""
    cv2.setNumThreads(1)
    source, trips = sequence.open(), None
    if sequence.labelled:
        labels = sequence.read_labels().for_scoring(settings.with_drafts)
    elif settings.roi and settings.protocol == "plain":
        labels = Labels("--roi with --start", {settings.start: Label(settings.roi)}, "")
        trips = RoundTrips(configs)
    else:
        raise ValueError(
            f"{sequence.path} has no labels: give --labels or --labels-topic, "
            "or --roi, with no --protocol, for the figures that need none"
        )

    def footage() -> Iterator[Labelled]:
        protocol = protocol_for(settings.protocol, sequence)
        return under_protocol(protocol, with_labels(source, labels), labels)

    outcome = run(configs, footage(), settings.realtime, trips.add if trips else None)
    if cause := misfit(settings.protocol, [bool(not each or each.box) for each in outcome.labels]):
        return Unfit(cause)
    scores = {}
    for name, result in outcome.runs.items():
        if trips:
            score = _without_labels(outcome, result, trips.figures(name))
        else:
            score = against_labels(outcome, result, settings.protocol)
        if settings.realtime:
            score.figures["dropped"] = metrics.mean(np.isnan(result.milliseconds[1:]))
        score.figures |= metrics.speed(score.milliseconds)
        scores[name] = score
    if settings.pictures:
        for name, pictures in worst_pictures(footage(), outcome, sequence.labelled).items():
            scores[name].pictures = pictures
    crashes = [
        f"{name} raised on {sequence.name} and counts as lost from there: {result.failure}"
        for name, result in outcome.runs.items()
        if result.failure
    ]
    warnings = [*labels.warnings, *source.warnings.values(), *crashes]
    counts = None if trips else _counts(labels, [label for label in outcome.labels if label])
    return SequenceScores(len(outcome.frames), counts, scores, warnings)


def total(scores: Iterable[Score]) -> Score:
    """Means over sequences, except that hits are summed and times are pooled over frames."""
    scores = list(scores)
    figures = {
        key: metrics.mean(score.figures.get(key, math.nan) for score in scores)
        for key in dict.fromkeys(key for score in scores for key in score.figures)
    }
    if "hits" in figures:
        figures["hits"] = sum(score.figures.get("hits", 0) for score in scores)
    curves: dict[str, list[Floats]] = {}
    tallies: dict[str, list[Tally]] = {}
    for score in scores:
        for key, curve in score.curves.items():
            curves.setdefault(key, []).append(curve)
        for key, own in score.tallies.items():
            tallies.setdefault(key, []).extend(own)
    means = {key: np.mean(each, axis=0) for key, each in curves.items()}
    times = np.concatenate([score.milliseconds for score in scores])
    return Score(figures | metrics.speed(times), means, times, tallies)


def against_labels(outcome: Outcome, result: Run, protocol: str = "plain") -> Score:
    """One run's figures, curves and timeline."""
    rows, truth, exact = np.array(outcome.labelled), outcome.truth, outcome.exact
    boxes = result.boxes[rows]
    figures = metrics.accuracy(boxes, truth, exact)
    figures |= metrics.recovery(boxes, truth, rows, outcome.seconds[rows])
    if protocol == "vanish":
        figures["recovered"] = metrics.prompt_recovery(boxes, truth, rows - VANISH_RETURN)
    curves = {}
    if exact.any():
        curves["success"] = metrics.success_curve(boxes[exact], truth[exact])
        curves["precision"] = metrics.precision_curve(boxes[exact], truth[exact])
    tallies = {key: [tally] for key, tally in metrics.tallies(boxes, truth, exact).items()}
    ious = np.where(exact, metrics.ious(boxes, truth), np.nan)
    timeline = Timeline(np.array(outcome.frames)[rows], ious, metrics.verdicts(boxes, truth))
    return Score(figures, curves, _timed(result), tallies, timeline)


def _without_labels(outcome: Outcome, result: Run, round_trips: dict[str, float]) -> Score:
    figures = {"lost": metrics.mean(~metrics.has_box(result.boxes))} | round_trips
    return Score(figures, {}, _timed(result), {}, Timeline(np.array(outcome.frames), result.scores))


def _counts(labels: Labels, scored: list[Label]) -> LabelCounts:
    return LabelCounts(
        labels.id,
        labels.convention,
        len(scored),
        checked=sum(label.checked is True for label in scored),
        confirmed=sum(label.confirmed for label in scored),
        drafts=sum(label.checked is False for label in scored),
        left_out=labels.left_out,
    )


def _timed(result: Run) -> Floats:
    return np.compress(~np.isnan(result.milliseconds), result.milliseconds)
