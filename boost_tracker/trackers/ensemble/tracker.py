"""Avidan's ensemble tracker."""

from boost_tracker.learning.replacing_boosting import ReplacingBoosting
from boost_tracker.trackers.common.pixel_boosting.tracker import PixelBoostingTracker
from boost_tracker.trackers.ensemble.options import EnsembleOptions


class EnsembleTracker(PixelBoostingTracker[EnsembleOptions]):
    """Follows changes of look by replacing its worst weak learners."""

    def _new_classifier(self, features: int) -> ReplacingBoosting:
        options = self.options
        return ReplacingBoosting(
            options.n_learners,
            features,
            replaced=options.replaced,
            keep_first=options.keep_first,
            graded=options.graded,
        )
