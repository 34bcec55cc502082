"""A tracker with its settings, as the command line names one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from boost_tracker.evaluation.baselines import create_baseline
from boost_tracker.evaluation.baselines.base import Baseline
from boost_tracker.options import TrackerOptions
from boost_tracker.parameter_files import parse_value, read_parameters, tracker_options
from boost_tracker.trackers.base import Tracker
from boost_tracker.trackers.registry import DEFAULT_TRACKER, create_tracker


@dataclass(frozen=True)
class TrackerConfig:
    """`name` is what tables call it; `tracker` is one of ours or a baseline, as `opencv:csrt`."""

    name: str
    tracker: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(
        cls, spec: str | None, parameters: Mapping[str, Any] | None = None
    ) -> "TrackerConfig":
        """From `cascade`, `cascade,use_oss=false`, `opencv:csrt` or a parameter file's path.

        `parameters` supply the options that the text leaves out, and the tracker if it is None.
        """
        given = dict(parameters or {})
        name = spec or str(given.get("tracker", DEFAULT_TRACKER))
        tracker, *pairs = name.split(",") if spec else [name]
        if spec and Path(spec).suffix.lower() in (".yaml", ".yml"):
            given |= read_parameters(spec)
            tracker, pairs = str(given.get("tracker", DEFAULT_TRACKER)), []
        if not all("=" in pair for pair in pairs):
            raise ValueError(f"{name!r} is not of the form TRACKER,option=value,option=value")
        changes = dict(pair.split("=", 1) for pair in pairs)
        if ":" in tracker:
            if set(changes) - {"models"}:
                raise ValueError(f"{name!r}: the only option of a baseline is models=DIR")
            create_baseline(tracker, **changes)
            return cls(tracker, tracker, changes)
        given |= {f"{tracker}.{key.strip()}": parse_value(v.strip()) for key, v in changes.items()}
        return cls(name, tracker, tracker_options(given, tracker))

    @property
    def is_baseline(self) -> bool:
        return ":" in self.tracker

    def create(self) -> Tracker[TrackerOptions] | Baseline:
        if self.is_baseline:
            return create_baseline(self.tracker, **self.options)
        return create_tracker(self.tracker, **self.options)
