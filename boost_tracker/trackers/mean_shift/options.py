"""The options of `mean_shift`."""

from dataclasses import dataclass

from boost_tracker.options import option
from boost_tracker.trackers.common.candidate_options import LocalOptions
from boost_tracker.trackers.common.presence_options import threshold


@dataclass(frozen=True)
class MeanShiftOptions(LocalOptions):
    """Kernel-based tracking. Rates are for one frame."""

    report_above: float = threshold("report_above", 0.6)
    lost_below: float = threshold("lost_below", 0.05)
    update_above: float = threshold("update_above", 0.15)
    redetect_above: float = threshold("redetect_above", 0.6)
    levels: int = option(
        12,
        "Histogram levels for each colour channel. More tell similar colours apart; fewer bear "
        "changes of light.",
        2,
        32,
    )
    use_background: bool = option(
        True,
        "Discount the target's colours that also surround it, and score a box against its "
        "surroundings. Off, the box drifts and shrinks more, and loss is seldom noticed.",
    )
    learning_rate: float = option(
        0.03,
        "How fast the histogram follows the target. Raise it for changing light; lower it if "
        "the box drifts. 0 keeps the first frame's.",
        0.0,
        0.5,
        live=True,
    )
    scale_rate: float = option(
        0.07,
        "How far the box moves toward the best of three sizes. Raise it for a target that nears "
        "or recedes fast; lower it if the box shrinks. 0 fixes the size.",
        0.0,
        1.0,
        live=True,
    )
