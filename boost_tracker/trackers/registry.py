"""The trackers by name.

Each has a folder with `options.py`, which is light to import, and `tracker.py`, whose import
compiles its kernels or loads them from the cache.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boost_tracker.options import TrackerOptions

if TYPE_CHECKING:
    from boost_tracker.trackers.base import Tracker

TRACKERS = (
    "fusion",
    "fusion_net",
    "adaptive_linear",
    "cascade",
    "haar_boosting",
    "ensemble",
    "mean_shift",
)
DEFAULT_TRACKER = "fusion"


def options_class(name: str) -> type[TrackerOptions]:
    """The options of a tracker, without compiling anything."""
    found: type[TrackerOptions] = _load(name, "options")
    return found


def create_tracker(name: str = DEFAULT_TRACKER, **options: Any) -> "Tracker[TrackerOptions]":
    """A new tracker, with its kernels ready. ValueError for an unknown name or a bad option."""
    checked = options_class(name).from_values(options, prefix=f"{name}.")
    tracker: Tracker[TrackerOptions] = _load(name, "tracker")(checked)
    return tracker


def load_tracker(
    path: str | Path, name: str | None = None, **options: Any
) -> "Tracker[TrackerOptions]":
    """A tracker that searches for the target which `tracker.save` wrote. It starts as lost.

    Args:
        path: The saved target. ValueError, naming it, if it is missing or damaged.
        name: `fusion` or `fusion_net`; by default the one that saved it, with the options it had.
        options: As for `create_tracker`.
    """
    from boost_tracker.trackers.common.saved_target import SavedTarget

    saved = SavedTarget.read(Path(path))
    tracker = create_tracker(
        name or saved.tracker, **(options if name else saved.options | options)
    )
    tracker.recall(saved.views)
    return tracker


def _load(name: str, part: str) -> Any:
    """`mean_shift` and `options` give `MeanShiftOptions` of `mean_shift/options.py`."""
    if name not in TRACKERS:
        raise ValueError(f"unknown tracker {name!r}; choose from {', '.join(TRACKERS)}")
    module = import_module(f"boost_tracker.trackers.{name}.{part}")
    return getattr(module, f"{name}_{part}".title().replace("_", ""))
