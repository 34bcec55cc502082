"""From parsed arguments to sources, labels and trackers."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from boost_tracker.cli.console import warn
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.parameter_files import read_parameters
from boost_tracker.sources.base import Source
from boost_tracker.sources.sequences import Sequence, find_sequences, open_recording

_NAMED = 50


def one_source(arguments: Namespace) -> Source:
    return open_recording(arguments.source, arguments.topic, arguments.rate)


def sequences(arguments: Namespace, paths: list[Path], labels: list[Path]) -> list[Sequence]:
    """The sequences at these paths, with `labels` in place of their own if any are given."""
    skipped: list[Path] = []
    found = find_sequences(paths, skipped.append)
    if left_out := [str(path) for path in skipped if path not in (*labels, *paths)]:
        more = f", and {len(left_out) - _NAMED} more" if len(left_out) > _NAMED else ""
        warn([f"left out, as no recording of its own: {', '.join(left_out[:_NAMED])}{more}"])
    if labels:
        found = list({sequence.path: sequence for sequence in found}.values())
        if len(labels) != len(found):
            raise ValueError(
                f"{len(labels)} --labels for {len(found)} recordings: give one for each, "
                "or keep a labels.csv in each recording's folder"
            )
        found = [replace(each, labels=file) for each, file in zip(found, labels, strict=True)]
    elif arguments.labels_topic:
        found = [replace(each, labels=None) for each in found]
    names = "labels_topic", "topic", "id", "origin", "rate"
    return [replace(each, **{name: getattr(arguments, name) for name in names}) for each in found]


def parameters(arguments: Namespace) -> dict[str, Any]:
    return read_parameters(arguments.config) if arguments.config else {}


def tracker_config(
    spec: str | None, given: dict[str, Any], *, baselines: bool = False
) -> TrackerConfig:
    found = TrackerConfig.parse(spec, given)
    if found.is_baseline and not baselines:
        raise ValueError(f"{found.name} is a baseline, which only `evaluate` can run")
    return found
