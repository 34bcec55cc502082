"""The one copy of the network that all targets share."""

from boost_tracker.learning.nanotrack import NanoTrack
from boost_tracker.learning.networks import models_folder
from boost_tracker.trackers.fusion.options import FusionOptions


def network(options: FusionOptions) -> NanoTrack:
    """Raises ValueError, naming `boost-tracker download`, if a file is missing or damaged."""
    return NanoTrack(models_folder(getattr(options, "models", "")))
