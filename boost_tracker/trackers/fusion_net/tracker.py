"""`fusion` with two more experts, and coefficients of its own."""

from pathlib import Path

from boost_tracker.trackers.fusion.experts.base import Expert
from boost_tracker.trackers.fusion.tracker import FusionTracker
from boost_tracker.trackers.fusion_net.features import DeepIdentity
from boost_tracker.trackers.fusion_net.options import FusionNetOptions
from boost_tracker.trackers.fusion_net.siamese import SiameseBox


class FusionNetTracker(FusionTracker):
    COEFFICIENTS = Path(__file__).with_name("presence.json")

    def __init__(self, options: FusionNetOptions) -> None:
        options.check_installed()
        super().__init__(options)

    def experts(self) -> list[type[Expert]]:
        return [*super().experts(), SiameseBox, DeepIdentity]
