"""The options of `adaptive_linear`."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.common.pixel_boosting.options import PixelBoostingOptions


@dataclass(frozen=True)
class AdaptiveLinearOptions(PixelBoostingOptions):
    """A classifier of pixels whose weak learners adapt."""

    memory: int = option(
        15,
        "Batches that each learner remembers (omega). Raise it if the box drifts; lower it for "
        "a target that changes fast.",
        1,
        100,
        live=True,
    )
    sigma: float = option(
        2.0,
        "Each remembered batch counts exp(-1/sigma) times as much as the one before it. Lower "
        "it to trust old batches and resist drift; raise it to adapt sooner.",
        0.5,
        100.0,
        live=True,
    )
