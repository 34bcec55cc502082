"""Mark any object once and follow it. Importing this package imports neither ROS nor Numba."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boost_tracker.geometry import Box
    from boost_tracker.learning.classifier import OnlineBoostClassifier
    from boost_tracker.trackers.base import Result, Tracker
    from boost_tracker.trackers.registry import create_tracker, load_tracker

__version__ = "0.1.0"
__all__ = ["Box", "OnlineBoostClassifier", "Result", "Tracker", "create_tracker", "load_tracker"]

_HOMES = {
    "Box": "geometry",
    "OnlineBoostClassifier": "learning.classifier",
    "Result": "trackers.base",
    "Tracker": "trackers.base",
    "create_tracker": "trackers.registry",
    "load_tracker": "trackers.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
