"""Options of the boosted Haar classifier, which `cascade` and `haar_boosting` share."""

from dataclasses import dataclass

from boost_tracker.options import TrackerOptions, option


@dataclass(frozen=True)
class HaarOptions(TrackerOptions):
    """Scores are absolute: 0.5 is the classifier's own boundary between target and background."""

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
    )
    shrinkage: float = option(
        0.08,
        "How hard each selector is steered to the mistakes of those before it; 1 is plain "
        "AdaBoost. Lower it so that one odd frame matters less.",
        0.0,
        1.0,
    )
    memory: int = option(
        16,
        "Past views of the target, the first among them, that are learned again with each frame. "
        "More resist drift; 0 follows the latest look alone.",
        0,
        32,
    )
    lost_below: float = option(
        0.35,
        "The target is lost when its score falls below this. Raise it to give up sooner; lower it "
        "to hold on through changes of look.",
        0.0,
        1.0,
    )
    found_above: float = option(
        0.57,
        "A lost target is found again at this score. Raise it if look-alikes are picked up; lower "
        "it if the target stays lost in plain view.",
        0.0,
        1.0,
    )
