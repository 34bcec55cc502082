"""Avidan's ensemble tracker."""

from pathlib import Path

from boost_tracker.learning.replacing_boosting import ReplacingBoosting
from boost_tracker.trackers.common.pixel_boosting.tracker import PixelBoostingTracker
from boost_tracker.trackers.ensemble.options import EnsembleOptions


class EnsembleTracker(PixelBoostingTracker[EnsembleOptions]):
    """Follows changes of appearance by replacing its worst weak learners."""

    COEFFICIENTS = Path(__file__).with_name("presence.json")

    def _new_classifier(self, features: int) -> ReplacingBoosting:
        options = self.options
        return ReplacingBoosting(
            options.n_learners,
            features,
            replaced=options.replaced,
            keep_first=options.keep_first,
            graded=options.graded,
        )

    def _configure(self, classifier: ReplacingBoosting) -> None:
        classifier.replaced = self.options.replaced
