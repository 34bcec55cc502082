"""The options of `fusion`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from boost_tracker.options import option
from boost_tracker.trackers.common.presence_options import PresenceOptions, threshold


@dataclass(frozen=True)
class FusionOptions(PresenceOptions):
    """Experts on layout, colour, size and identity, with a search of the whole frame."""

    retired: ClassVar[Mapping[str, str]] = {
        "found_above": "Use redetect_above, which is a score.",
        "learn_above": "Use update_above, which is a score.",
        "lost_drop": "A sudden drop now lowers the score; see report_above.",
    }

    report_above: float = threshold("report_above", 0.6)
    redetect_above: float = threshold("redetect_above", 0.85)
    learning_rate: float = option(
        0.015,
        "The share of the fast filter that each thirtieth of a second renews. Raise it for a "
        "target that changes fast; lower it if the box drifts.",
        0.002,
        0.1,
        live=True,
    )
    slow_share: float = option(
        0.45,
        "The slow filter's part in placing the box. Raise it if the box drifts; lower it for a "
        "target that changes fast.",
        0.0,
        1.0,
        live=True,
    )
    colour_share: float = option(
        0.3,
        "Colour's part in placing the box, against shape's. Raise it for a target that bends or "
        "blurs; lower it among things of the same colour.",
        0.0,
        0.8,
        live=True,
    )
    use_size: bool = option(
        True, "Follow scale, aspect and angle. Off is faster, for a target of fixed size."
    )
    use_pixels: bool = option(
        True,
        "Run the boosted classifier of pixels. It steadies the size and tells an occluder from a "
        "target that turns; off is faster.",
    )
    search_looks: int = option(
        2,
        "Places that are examined on each frame while the target is lost. More find it sooner and "
        "cost more; 0 looks only where it was.",
        0,
        16,
        live=True,
    )
    scout_every: int = option(
        8,
        "Frames between looks for distractors while the target is in sight. Lower it in a crowd; "
        "0 never looks, and a distractor may then be taken for a lost target.",
        0,
        60,
        live=True,
    )
