"""The options of `adaptive_linear`."""

from dataclasses import dataclass

from boost_tracker.options import TrackerOptions, option
from boost_tracker.trackers.loss import found_above_option, learn_above_option, lost_below_option


@dataclass(frozen=True)
class AdaptiveLinearOptions(TrackerOptions):
    """A boosted classifier of pixels."""

    n_learners: int = option(
        8, "Weak learners. More fit a many-coloured target; fewer are faster.", 1, 16
    )
    lost_below: float = lost_below_option(0.4)
    found_above: float = found_above_option(0.6)
    learn_above: float = learn_above_option(0.7)
