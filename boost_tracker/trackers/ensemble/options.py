"""The options of `ensemble`."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.common.pixel_boosting.options import (
    PixelBoostingOptions,
    learn_every_option,
)


@dataclass(frozen=True)
class EnsembleOptions(PixelBoostingOptions):
    """A classifier of pixels whose weak learners are replaced."""

    learn_every: int = learn_every_option(4)
    replaced: int = option(
        1,
        "Weak learners that each batch replaces. Raise it for a target that changes fast; lower "
        "it if the box drifts.",
        0,
        16,
        live=True,
    )
