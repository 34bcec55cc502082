"""The options by which a tracker decides on its candidates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from boost_tracker.options import option
from boost_tracker.trackers.common.presence_options import PresenceOptions


@dataclass(frozen=True)
class CandidateOptions(PresenceOptions):
    """The presence model's thresholds, or the method as its paper has it."""

    retired: ClassVar[Mapping[str, str]] = {
        "found_above": "Use redetect_above, which is a score.",
        "learn_above": "Use update_above, which is a score.",
    }

    use_presence: bool = option(
        True,
        "The score is the fitted probability that the box holds the target. Off, it is the "
        "method's own, which notices few losses, and lost_below is the only threshold.",
        tune=False,
    )


@dataclass(frozen=True)
class LocalOptions(CandidateOptions):
    """For a method that looks only near a box."""

    search_looks: int = option(
        2,
        "Places around the last box that are tried on each frame while the target is lost. More "
        "find it sooner and cost more; 0 looks only where it was.",
        0,
        16,
        live=True,
    )
