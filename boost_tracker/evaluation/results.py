"""A whole evaluation, as a table and as JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from boost_tracker import __version__
from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.comparison import Comparison, compare
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.scoring import Score, SequenceScores, Settings, total
from boost_tracker.evaluation.uncertainty import estimate
from boost_tracker.sources.labels import MIN_SCORED

JSON_VERSION = 1

FIGURES = {
    "auc": "area under the success curve, over frames with a target",
    "sr50": "share of frames with a target whose IoU is above 0.5",
    "precision": "share of frames with a target whose centre is within 20 pixels",
    "f": "long-term F-score: mean IoU where a box was reported and where a target was",
    "phantom": "share of frames without a target for which a box was reported",
    "wrong": "share of labelled frames with a box that does not touch the target",
    "recovered": "share of the target's returns after which it was found again",
    "recovery_s": "seconds from a return to the first IoU above 0.5",
    "lost": "share of frames reported lost, rightly or not; not accuracy",
    "forward_backward_px": "median miss after tracking 30 frames on and back; not accuracy",
    "returned": "share of those round trips that end on their start; not accuracy",
    "dropped": "share of frames that a live node would have missed",
    "ms": "mean milliseconds for an update",
    "p99": "their 99th percentile",
    "max_ms": "the slowest update",
}
HIGHER_IS_BETTER = ("auc", "sr50", "precision", "f", "recovered", "returned")


@dataclass(frozen=True)
class Evaluation:
    """`failures` holds the cause for each sequence that gave no scores, and `unfit` for each
    on which the protocol cannot be staged."""

    configs: list[TrackerConfig]
    sequences: dict[str, SequenceScores]
    failures: dict[str, str]
    unfit: dict[str, str]
    settings: Settings

    @cached_property
    def totals(self) -> dict[str, Score]:
        return {
            config.name: total(each.scores[config.name] for each in self.sequences.values())
            for config in self.configs
        }

    @cached_property
    def comparisons(self) -> list[Comparison]:
        confirmed = any(each.labels and each.labels.confirmed for each in self.sequences.values())
        return compare(self.totals, confirmed)

    def notes(self) -> list[str]:
        """What was scored, and on whose word."""
        frames = sum(each.frames for each in self.sequences.values())
        notes = [f"{_some(len(self.sequences), 'sequence')}, {_some(frames, 'frame')}."]
        if self.settings.protocol != "plain":
            notes.append(f"Protocol: {self.settings.protocol}.")
        if counts := [each.labels for each in self.sequences.values() if each.labels]:
            scored, checked, confirmed, drafts, left_out = (
                sum(getattr(each, key) for each in counts)
                for key in ("scored", "checked", "confirmed", "drafts", "left_out")
            )
            kinds = [f"{checked} checked by a person", f"{drafts} drafted by a tracker"]
            unsaid = [f"{scored - checked - drafts} from files that do not say who made them"]
            kinds = kinds * bool(checked + drafts) + unsaid * (scored > checked + drafts)
            notes.append(f"Labelled frames: {scored} ({', '.join(kinds)}).")
            if left_out:
                notes.append(f"Left out: {_some(left_out, 'unchecked draft')} (see --with-drafts).")
            if confirmed:
                notes.append(
                    f"Confirmed, not drawn: {confirmed}. Those count for sr50, phantom and wrong; "
                    f"auc, precision and f take drawn boxes only, and at least {MIN_SCORED}."
                )
            conventions = sorted({each.convention for each in counts})
            notes.append(f"Labels read as {'; '.join(conventions)}.")
        if unlabelled := len(self.sequences) - len(counts):
            notes.append(f"No labels for {_some(unlabelled, 'sequence')}, so no accuracy there:")
            notes += [
                f"{key}: {FIGURES[key]}." for key in FIGURES if "not accuracy" in FIGURES[key]
            ]
        if self.settings.realtime:
            notes.append("In real time: a dropped frame is scored with the box before it.")
        return notes

    def as_text(self) -> str:
        rows = table(self.totals)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        ]
        verdicts = ["", *map(str, self.comparisons)] * bool(self.comparisons)
        return "\n".join([*self.notes(), "", *lines, *verdicts])

    def as_json(self) -> str:
        sequences = self.sequences.items()
        content = {
            "version": JSON_VERSION,
            "boost_tracker": __version__,
            "protocol": self.settings.protocol,
            "realtime": self.settings.realtime,
            "trackers": {c.name: {"tracker": c.tracker, **c.options} for c in self.configs},
            "total": _figures(self.totals),
            "intervals": {name: _intervals(score) for name, score in self.totals.items()},
            "comparisons": [_comparison(each) for each in self.comparisons],
            "sequences": {name: _figures(each.scores) for name, each in sequences},
            "labels": {name: each.labels and asdict(each.labels) for name, each in sequences},
            "curves": {
                name: {kind: curve.tolist() for kind, curve in score.curves.items()}
                for name, score in self.totals.items()
            },
            "thresholds": {
                "success": metrics.IOU_THRESHOLDS.round(2).tolist(),
                "precision": metrics.ERROR_THRESHOLDS.tolist(),
            },
            "warnings": self.warnings(),
            "failures": self.failures,
        }
        return json.dumps(content, indent=1, allow_nan=False) + "\n"

    def warnings(self) -> list[str]:
        own = [warning for each in self.sequences.values() for warning in each.warnings]
        return own + [f"{name} is left out: {cause}" for name, cause in self.unfit.items()]


def table(scores: Mapping[str, Score]) -> list[list[str]]:
    """A header and a row for each tracker, with the figures that any of them has."""
    keys = _defined(scores.values())
    rows = [
        [name, *(_cell(key, score.figures[key]) for key in keys)] for name, score in scores.items()
    ]
    return [["tracker", *keys], *rows]


def _defined(scores: Iterable[Score]) -> list[str]:
    known = {key for s in scores for key, value in s.figures.items() if not math.isnan(value)}
    return [key for key in FIGURES if key in known]


def _cell(key: str, value: float) -> str:
    digits = 2 if key.endswith(("ms", "p99", "_s", "_px")) else 3
    return "-" if math.isnan(value) else f"{value:.{digits}f}"


def _figures(scores: Mapping[str, Score]) -> dict[str, dict[str, Any]]:
    return {
        name: {key: None if math.isnan(value) else value for key, value in score.figures.items()}
        for name, score in scores.items()
    }


def _intervals(score: Score) -> dict[str, tuple[float, float]]:
    estimates = {key: estimate(tallies) for key, tallies in score.tallies.items()}
    return {
        key: each.interval(0.0) for key, each in estimates.items() if not math.isnan(each.value)
    }


def _comparison(comparison: Comparison) -> dict[str, Any]:
    differences = {
        key: {"value": each.value, "interval": each.interval(-1.0)}
        for key, each in comparison.differences.items()
        if not math.isnan(each.value)
    }
    names = {"leader": comparison.leader, "other": comparison.other}
    return names | {"too_close": bool(comparison.doubt), "differences": differences}


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
