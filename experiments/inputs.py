"""What an experiment is given: the data, how much of it to use, and the trackers' settings."""

from dataclasses import dataclass
from pathlib import Path

from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.options import Value
from boost_tracker.parameter_files import read_parameters, tracker_options
from boost_tracker.sources.sequences import Sequence, find_sequences

PUBLISHED = Path(__file__).resolve().parents[1] / "config" / "published.yaml"
SETTINGS = ("published", "defaults")


@dataclass(frozen=True)
class Inputs:
    """`frames` and `seeds` are None unless the user asked for another amount of work."""

    data: Path
    frames: int | None = None
    seeds: int | None = None
    cache: Path = Path("cache")

    def sequences(self, *names: str) -> list[Sequence]:
        """The named sequences, or all. ValueError names one that is missing."""
        folder = self.data / "sequences"
        return find_sequences([folder / name for name in names] or [folder])

    def kept_out(self) -> set[str]:
        """The sequences that `check.txt` keeps out of tuning; none without that file."""
        path = self.data / "sequences" / "check.txt"
        return set(path.read_text("utf-8").split()) if path.exists() else set()


def configured(name: str, tracker: str, settings: str, **changes: Value) -> TrackerConfig:
    """A tracker with one of SETTINGS, and these options changed."""
    parameters = read_parameters(PUBLISHED) if settings == "published" else {}
    return TrackerConfig(name, tracker, tracker_options(parameters, tracker) | changes)
