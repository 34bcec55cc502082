"""The figures of several trackers on one sequence, and their totals over many."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np

from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.failure_frames import Picture, worst_pictures
from boost_tracker.evaluation.metrics import Floats
from boost_tracker.evaluation.round_trips import RoundTrips
from boost_tracker.evaluation.running import Outcome, Run, run
from boost_tracker.geometry import Box
from boost_tracker.sources.labels import Label, Labels
from boost_tracker.sources.sequences import Sequence, with_labels


@dataclass(frozen=True)
class Protocol:
    """How to score. `roi`, on frame `start`, marks the target of a sequence without labels."""

    realtime: bool = False
    checked_only: bool = False
    pictures: bool = False
    roi: Box | None = None
    start: int = 0


@dataclass
class Score:
    """One tracker on one sequence, or on all of them."""

    figures: dict[str, float]
    curves: dict[str, Floats]
    milliseconds: Floats
    timeline: Floats | None = None
    """(n, 2): the frame and its overlap or, with no labels, its score."""
    pictures: list[Picture] = field(default_factory=list)


@dataclass(frozen=True)
class LabelCounts:
    """What a sequence's labels are worth. Those neither checked nor drafts are of unsaid origin."""

    id: str
    convention: str
    scored: int
    checked: int
    drafts: int


@dataclass(frozen=True)
class SequenceScores:
    frames: int
    labels: LabelCounts | None
    scores: dict[str, Score]
    warnings: list[str]


def score_sequence(
    sequence: Sequence, configs: list[TrackerConfig], protocol: Protocol
) -> SequenceScores:
    """Run every config once from the first box, on one thread."""
    cv2.setNumThreads(1)
    source, trips = sequence.open(), None
    if sequence.labelled:
        labels = sequence.read_labels(protocol.checked_only)
    elif protocol.roi:
        labels = Labels("--roi with --start", {protocol.start: Label(protocol.roi)}, "")
        trips = RoundTrips(configs)
    else:
        raise ValueError(
            f"{sequence.path} has no labels: give --labels or --labels-topic, "
            "or --roi for the figures that need none"
        )
    watch = trips.add if trips else None
    outcome = run(configs, with_labels(source, labels), protocol.realtime, watch)
    scores = {}
    for name, result in outcome.runs.items():
        score = _alone(outcome, result, trips.figures(name)) if trips else _against(outcome, result)
        if protocol.realtime:
            score.figures["dropped"] = metrics.mean(np.isnan(result.milliseconds[1:]))
        score.figures |= metrics.speed(score.milliseconds)
        scores[name] = score
    if protocol.pictures:
        for name, pictures in worst_pictures(source, outcome, sequence.labelled).items():
            scores[name].pictures = pictures
    states = Counter(label.checked for label in outcome.labels if label)
    counts = LabelCounts(labels.id, labels.convention, states.total(), states[True], states[False])
    crashes = [
        f"{name} raised on {sequence.name} and counts as lost from there: {result.failure}"
        for name, result in outcome.runs.items()
        if result.failure
    ]
    warnings = [*source.warnings.values(), *crashes]
    return SequenceScores(len(outcome.frames), None if trips else counts, scores, warnings)


def total(scores: Iterable[Score]) -> Score:
    """Means over sequences, except that hits are summed and times are pooled over frames."""
    scores = list(scores)
    figures = {
        key: metrics.mean(score.figures.get(key, math.nan) for score in scores)
        for key in dict.fromkeys(key for score in scores for key in score.figures)
    }
    if "hits" in figures:
        figures["hits"] = sum(score.figures.get("hits", 0) for score in scores)
    curves = [score.curves for score in scores if score.curves]
    means = {key: np.mean([each[key] for each in curves], axis=0) for c in curves[:1] for key in c}
    times = np.concatenate([score.milliseconds for score in scores])
    return Score(figures | metrics.speed(times), means, times)


def _against(outcome: Outcome, result: Run) -> Score:
    rows, truth = outcome.labelled, outcome.truth
    boxes = result.boxes[rows]
    delays = metrics.recovery_times(boxes, truth, outcome.seconds[rows])
    figures = metrics.accuracy(boxes, truth) | {
        "recovered": metrics.mean(not math.isnan(delay) for delay in delays),
        "recovery_s": metrics.mean(delays),
    }
    curves = {
        "success": metrics.success_curve(boxes, truth),
        "precision": metrics.precision_curve(boxes, truth),
    }
    overlap = np.where(metrics.has_box(truth), metrics.ious(boxes, truth), np.nan)
    timeline = np.column_stack([np.array(outcome.frames)[rows], overlap])
    return Score(figures, curves, _timed(result), timeline)


def _alone(outcome: Outcome, result: Run, round_trips: dict[str, float]) -> Score:
    figures = {"lost": metrics.mean(~metrics.has_box(result.boxes))} | round_trips
    return Score(figures, {}, _timed(result), np.column_stack([outcome.frames, result.scores]))


def _timed(result: Run) -> Floats:
    return np.compress(~np.isnan(result.milliseconds), result.milliseconds)
