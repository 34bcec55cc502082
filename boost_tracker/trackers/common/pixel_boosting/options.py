"""The options that `adaptive_linear` and `ensemble` have in common."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.common.candidate_options import LocalOptions
from boost_tracker.trackers.common.presence_options import threshold


def learn_every_option(default: int) -> int:
    return option(
        default,
        "Frames from one training batch to the next. Raise it for a longer memory and less "
        "drift; lower it for a slow camera or a target that changes fast.",
        1,
        30,
        live=True,
    )


@dataclass(frozen=True)
class PixelBoostingOptions(LocalOptions):
    """A boosted classifier of pixels, and mean shift on its confidence map."""

    lost_below: float = threshold("lost_below", 0.05)
    update_above: float = threshold("update_above", 0.15)
    redetect_above: float = threshold("redetect_above", 0.6)
    n_learners: int = option(
        3,
        "Weak learners (K). More can fit a many-coloured target on plain colour features; fewer "
        "are faster and steadier.",
        1,
        16,
    )
    learn_every: int = learn_every_option(3)
    keep_first: bool = option(
        True,
        "Never forget the marked frame. Turn it off for a target that will not look like that "
        "again; the box then drifts more.",
    )
    graded: bool = option(
        True, "Weak learners answer from -1 to 1. Off, they give a sign, and a coarser map."
    )
    use_likelihood: bool = option(
        True,
        "Add a feature: how much commoner a pixel's colour is on the target than around it. "
        "Off, a many-coloured target is harder to tell apart.",
    )
    use_edges: bool = option(
        True,
        "Add features: edge strength in four directions. Grey cameras need them; off is faster.",
    )
    use_products: bool = option(
        True,
        "Add features: products of the colour channels, so that one learner can pick out a "
        "middle shade. Off is faster.",
    )
    balance_classes: bool = option(
        True,
        "Weight target and background about equally, and the middle of the box most. Off, all "
        "pixels count alike and the background outvotes the target.",
        live=True,
    )
    reject_outliers: bool = option(
        False,
        "Relabel the hardest pixels in the box as background, as Avidan does. It can suit a "
        "loose box on a plain target, but wears away a varied one.",
        live=True,
    )
    margin: float = option(
        1.35,
        "How much wider and higher than the box the outer rectangle is, in sides of the box. "
        "Raise it for fast motion; lower it for more detail and fewer distractors.",
        0.5,
        3.0,
        live=True,
    )
    keep_offset: float = option(
        0.6,
        "The share that is kept of the marked box's offset from the confidence's peak. Raise it "
        "if the box slides to the target's most striking part; lower it if the target turns.",
        0.0,
        1.0,
        live=True,
    )
    confidence_floor: float = option(
        -0.35,
        "The vote at which a pixel's confidence is zero. Raise it in clutter; lower it to hold "
        "a faint target.",
        -1.0,
        0.5,
        live=True,
    )
    scale_rate: float = option(
        0.11,
        "How fast the box follows the target's size. Raise it for a target that nears or "
        "recedes fast; lower it if the box swells or shrinks. 0 fixes the size.",
        0.0,
        0.5,
        live=True,
    )
