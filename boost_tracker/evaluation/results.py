"""A whole evaluation, as a table and as JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from boost_tracker import __version__
from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.scoring import Score, SequenceScores, total

JSON_VERSION = 1

FIGURES = {
    "auc": "area under the success curve, over frames with a target",
    "sr50": "share of frames with a target whose overlap is above 0.5",
    "precision": "share of frames with a target whose centre is within 20 pixels",
    "f": "long-term F-score: mean overlap where a box was reported and where a target was",
    "phantom": "share of frames without a target for which a box was reported",
    "wrong": "share of labelled frames with a box that does not touch the target",
    "recovered": "share of the target's returns after which it was found again",
    "recovery_s": "seconds from a return to the first overlap above 0.5",
    "lost": "share of frames reported lost, rightly or not; not accuracy",
    "forward_backward_px": "median miss after tracking 30 frames on and back; not accuracy",
    "returned": "share of those round trips that end on their start; not accuracy",
    "dropped": "share of frames that a live node would have missed",
    "ms": "mean milliseconds for an update",
    "p99": "their 99th percentile",
    "max_ms": "the slowest update",
}


@dataclass(frozen=True)
class Evaluation:
    """`failures` holds the cause for each sequence that gave no scores."""

    configs: list[TrackerConfig]
    sequences: dict[str, SequenceScores]
    failures: dict[str, str]
    realtime: bool

    @cached_property
    def totals(self) -> dict[str, Score]:
        return {
            config.name: total(each.scores[config.name] for each in self.sequences.values())
            for config in self.configs
        }

    def notes(self) -> list[str]:
        """What was scored, and on whose word."""
        frames = sum(each.frames for each in self.sequences.values())
        notes = [f"{_some(len(self.sequences), 'sequence')}, {_some(frames, 'frame')}."]
        if counts := [each.labels for each in self.sequences.values() if each.labels]:
            scored, checked, drafts = (
                sum(getattr(each, key) for each in counts)
                for key in ("scored", "checked", "drafts")
            )
            kinds = [f"{checked} checked by a person", f"{drafts} drafted by a tracker"]
            unsaid = [f"{scored - checked - drafts} from files that do not say who made them"]
            kinds = kinds * bool(checked + drafts) + unsaid * (scored > checked + drafts)
            notes.append(f"Labelled frames: {scored} ({', '.join(kinds)}).")
            conventions = sorted({each.convention for each in counts})
            notes.append(f"Labels read as {'; '.join(conventions)}.")
            if drafts:
                notes.append("A tracker flatters itself on its own drafts: see --checked-only.")
        if unlabelled := len(self.sequences) - len(counts):
            notes.append(f"No labels for {_some(unlabelled, 'sequence')}, so no accuracy there:")
            notes += [
                f"{key}: {FIGURES[key]}." for key in FIGURES if "not accuracy" in FIGURES[key]
            ]
        if self.realtime:
            notes.append("In real time: a dropped frame is scored with the box before it.")
        return notes

    def as_text(self) -> str:
        rows = table(self.totals)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        ]
        return "\n".join([*self.notes(), "", *lines])

    def as_json(self) -> str:
        sequences = self.sequences.items()
        content = {
            "version": JSON_VERSION,
            "boost_tracker": __version__,
            "realtime": self.realtime,
            "trackers": {c.name: {"tracker": c.tracker, **c.options} for c in self.configs},
            "total": _figures(self.totals),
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
        return [warning for each in self.sequences.values() for warning in each.warnings]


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


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
