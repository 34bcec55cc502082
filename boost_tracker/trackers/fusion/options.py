"""The options of `fusion`."""

from dataclasses import dataclass

from boost_tracker.options import TrackerOptions, option
from boost_tracker.trackers.common.loss import (
    found_above_option,
    learn_above_option,
    lost_below_option,
)


@dataclass(frozen=True)
class FusionOptions(TrackerOptions):
    """Correlation filters and a pixel classifier, with a search of the whole frame."""

    learning_rate: float = option(
        0.015,
        "The share of the fast filter that each frame renews. Raise it for a slow camera or a "
        "target that changes fast; lower it if the box drifts.",
        0.002,
        0.1,
    )
    slow_share: float = option(
        0.45,
        "The slow filter's part in placing the box. Raise it if the box drifts; lower it for a "
        "target that changes fast.",
        0.0,
        1.0,
    )
    colour_share: float = option(
        0.3,
        "Colour's part in placing the box, against shape's. Raise it for a target that bends or "
        "blurs; lower it among things of the same colour.",
        0.0,
        0.8,
    )
    use_size: bool = option(
        True, "Follow scale and aspect with filters. Off is faster, for a target of fixed size."
    )
    use_pixels: bool = option(
        True,
        "Run the classifier of `adaptive_linear` beside the filters. It steadies the size and "
        "holds a target that turns; off is faster.",
    )
    lost_below: float = lost_below_option(0.22)
    lost_drop: float = option(
        5.5,
        "The target is also lost when its match drops this suddenly. Lower it if the box stays "
        "after the target has gone; raise it for jerky or flickering footage.",
        2.0,
        30.0,
    )
    found_above: float = found_above_option(0.38)
    report_above: float = option(
        0.4,
        "Below this share of its usual match, over a few frames, the target is followed but "
        "reported as lost. Raise it if half-hidden or wrong boxes are reported; lower it if the "
        "box flickers.",
        0.0,
        0.7,
    )
    learn_above: float = learn_above_option(0.2)
    search_looks: int = option(
        2,
        "Places that are examined on each frame while the target is lost. More find it sooner and "
        "cost more; 0 looks only where it was.",
        0,
        16,
    )
    scout_every: int = option(
        8,
        "Frames between looks for look-alikes while the target is in sight. Lower it in a crowd; "
        "0 never looks, and a look-alike may then be taken for a lost target.",
        0,
        60,
    )
