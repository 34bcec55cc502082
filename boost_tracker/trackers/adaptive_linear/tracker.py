"""The tracker of Parag, Porikli and Elgammal."""

from pathlib import Path

from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting
from boost_tracker.trackers.adaptive_linear.options import AdaptiveLinearOptions
from boost_tracker.trackers.common.pixel_boosting.tracker import PixelBoostingTracker


class AdaptiveLinearTracker(PixelBoostingTracker[AdaptiveLinearOptions]):
    """Follows changes of appearance by adapting each weak learner."""

    COEFFICIENTS = Path(__file__).with_name("presence.json")

    def _new_classifier(self, features: int) -> AdaptiveBoosting:
        options = self.options
        return AdaptiveBoosting(
            options.n_learners,
            features,
            memory=options.memory,
            sigma=options.sigma,
            keep_first=options.keep_first,
            graded=options.graded,
        )

    def _configure(self, classifier: AdaptiveBoosting) -> None:
        classifier.memory, classifier.sigma = self.options.memory, self.options.sigma
