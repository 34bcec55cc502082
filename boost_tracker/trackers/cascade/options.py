"""Options of the `cascade` tracker."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from boost_tracker.options import Options, option
from boost_tracker.trackers.common.haar_options import HaarOptions
from boost_tracker.trackers.common.presence_options import threshold


@dataclass(frozen=True)
class GateOptions(Options):
    """The gates that look at pixels."""

    variance_low: float = option(
        0.2,
        "Least grey variance of a window, as a share of the target's. Raise it to discard more "
        "windows early; lower it for blur and changes of light.",
        0.0,
        1.0,
        live=True,
    )
    variance_high: float = option(
        5.0,
        "Most grey variance of a window, as a multiple of the target's. Lower it to discard more "
        "windows early; raise it for changes of light and background.",
        1.0,
        20.0,
        live=True,
    )
    use_oss: bool = option(
        True, "Discard windows whose grey pixels are not the target's (OSS). Off is variant B."
    )
    oss_share: float = option(
        0.3,
        "Share of a window's pixels that must match the OSS model (N_min). Raise it against "
        "distractors; lower it for a target that turns or bends.",
        0.0,
        1.0,
        live=True,
    )
    oss_rate: float = option(
        0.25,
        "Chance that a pixel renews one of its OSS samples in a frame. Raise it for a target that "
        "changes fast.",
        0.0,
        1.0,
        live=True,
    )
    oss_conservative: bool = option(
        False,
        "Renew only the pixels that match already, as ViBe does. On keeps an occluder out of the "
        "model, and any new view of the target too.",
        live=True,
    )
    use_wch: bool = option(
        True, "Discard windows whose weighted colour histogram (WCH) differs. Off is variant C."
    )
    wch_similarity: float = option(
        0.5,
        "Least Bhattacharyya coefficient of a window's colours. Raise it against distractors; "
        "lower it for changing light.",
        0.0,
        1.0,
        live=True,
    )
    wch_stride: int = option(
        2,
        "Cells between the samples of a window's histogram. 2 is faster, and reads up to 0.08 "
        "low; use 1 with a high wch_similarity.",
        1,
        2,
        tune=False,
        live=True,
    )
    wch_sigma: float = option(
        0.5,
        "σ0 of Equation 3. Raise it so that the colour model also learns from frames that differ "
        "more from it.",
        0.01,
        2.0,
        live=True,
    )
    wch_update_above: float = option(
        0.4,
        "thr of Equation 4. Raise it so that the colour model learns only from close matches.",
        0.0,
        1.0,
        live=True,
    )
    wch_rate: float = option(
        0.05,
        "λ of Equation 4: the newest frame's weight in the colour model. Raise it for changing "
        "light.",
        0.0,
        1.0,
        live=True,
    )


@dataclass(frozen=True)
class CascadeOptions(GateOptions, HaarOptions):
    """Hu et al.'s tracker. Variants A, B and C each switch off one of the `use_` options."""

    retired: ClassVar[Mapping[str, str]] = {
        "lost_share": "The score now allows for what is usual, so report_above does this.",
        "widen_frames": "Set widen_after, in seconds.",
    }

    lost_below: float = threshold("lost_below", 0.01)
    update_above: float = threshold("update_above", 0.05)
    redetect_above: float = threshold("redetect_above", 0.5)
    report_above: float = threshold("report_above", 0.4)
    use_bayes: bool = option(
        True,
        "Gentle AdaBoost over weighted Bayes classifiers. Off is variant A: Discrete AdaBoost "
        "over thresholds, whose scores are coarser.",
    )
    motion: str = option(
        "parallel",
        "The scale gate: parallel allows 0.8 to 1.2 times the last size, perpendicular 0.5 to "
        "1.5. Choose perpendicular for a target that comes closer or recedes quickly.",
        choices=("parallel", "perpendicular"),
        live=True,
    )
    min_overlap: float = option(
        0.0,
        "Windows that overlap the last box by more than this are tried before the whole frame. "
        "Raise it for slow targets among distractors; lower it for fast ones.",
        0.0,
        0.7,
        live=True,
    )
    refine: bool = option(
        True,
        "Place the box between windows, prefer near ones, and change its size gradually. Off "
        "takes the best window as it is, which jitters more.",
        live=True,
    )
    colour_weight: float = option(
        0.5,
        "Weight of colour similarity in a window's score. Raise it for a target that bends but "
        "keeps its colours; lower it among things of the same colour.",
        0.0,
        2.0,
        live=True,
    )
    widen_after: float = option(
        1.0,
        "Seconds of loss over which the gates open to their widest. Lower it if the target returns "
        "at another size or in other light; 0 never widens them.",
        0.0,
        10.0,
        live=True,
    )
    search_budget: int = option(
        30_000,
        "Windows searched in each frame while the target is lost, roughly. Raise it to find a "
        "small target sooner; lower it to save time.",
        5_000,
        100_000,
        tune=False,
        live=True,
    )
    survey: bool = option(
        True,
        "While tracking, learn from distractors elsewhere in the frame (hard-negative mining), "
        "and later ask a returning target to beat them. Off saves a little time.",
        live=True,
    )
    relight: bool = option(
        True,
        "Seek a lost target with the frame as bright as when it was last seen. Off, a target that "
        "returns in other light mostly stays lost.",
        live=True,
    )
