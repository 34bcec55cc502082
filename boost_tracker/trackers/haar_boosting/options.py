"""Options of the `haar_boosting` tracker."""

from dataclasses import dataclass

from boost_tracker.options import TrackerOptions, option


@dataclass(frozen=True)
class HaarBoostingOptions(TrackerOptions):
    """Grabner and Bischof's tracker."""

    selectors: int = option(48, "Weak classifiers that vote. More are steadier and slower.", 4, 128)
