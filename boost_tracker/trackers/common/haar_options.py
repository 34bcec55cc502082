"""Options of the boosted Haar classifier, which `cascade` and `haar_boosting` share."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.common.candidate_options import CandidateOptions


@dataclass(frozen=True)
class HaarOptions(CandidateOptions):
    """The classifier's own score is 0.5 at its boundary between target and background."""

    selectors: int = option(
        128, "Weak classifiers that vote. More are steadier, and slower.", 8, 160
    )
    pool: int = option(
        3, "Features that each selector chooses from. More fit closer, and are slower.", 2, 10
    )
    features: str = option(
        "all",
        "What Haar features measure: grey alone, or colour and edges too, which tell more "
        "targets from their background.",
        choices=("all", "grey"),
    )
    learning_rate: float = option(
        0.05,
        "Weight of the newest frame in the classifier. Raise it for a target that changes fast; "
        "lower it if the box drifts.",
        0.0,
        0.5,
        live=True,
    )
    shrinkage: float = option(
        0.08,
        "How hard each selector is steered to the mistakes of those before it; 1 is plain "
        "AdaBoost. Lower it so that one odd frame matters less.",
        0.0,
        1.0,
        live=True,
    )
    memory: int = option(
        16,
        "Past views of the target, the first among them, that are learned again with each frame. "
        "More resist drift; 0 follows the latest view alone.",
        0,
        32,
    )
