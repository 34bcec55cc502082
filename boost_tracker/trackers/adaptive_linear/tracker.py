"""The tracker of Parag, Porikli and Elgammal."""

from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting
from boost_tracker.trackers.adaptive_linear.options import AdaptiveLinearOptions
from boost_tracker.trackers.common.pixel_boosting.tracker import PixelBoostingTracker


def new_classifier(options: AdaptiveLinearOptions, features: int) -> AdaptiveBoosting:
    """An untrained classifier for samples of this length."""
    return AdaptiveBoosting(
        options.n_learners,
        features,
        memory=options.memory,
        sigma=options.sigma,
        keep_first=options.keep_first,
        graded=options.graded,
    )


class AdaptiveLinearTracker(PixelBoostingTracker[AdaptiveLinearOptions]):
    """Follows changes of look by adapting each weak learner."""

    def _new_classifier(self, features: int) -> AdaptiveBoosting:
        return new_classifier(self.options, features)
