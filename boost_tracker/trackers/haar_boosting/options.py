"""Options of the `haar_boosting` tracker."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.common.candidate_options import LocalOptions
from boost_tracker.trackers.common.haar_options import HaarOptions


@dataclass(frozen=True)
class HaarBoostingOptions(HaarOptions, LocalOptions):
    """Grabner and Bischof's tracker."""

    search_factor: float = option(
        2.5,
        "Side of the search region, in boxes. Raise it for fast targets; lower it among "
        "distractors, or to save time.",
        1.5,
        5.0,
        live=True,
    )
