"""Everything that `fusion` has learned of its target."""

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.fusion.appearance import Appearance
from boost_tracker.trackers.fusion.companion import Companion
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.search import Search
from boost_tracker.trackers.fusion.size import SizeModel


class Models:
    """Kept together, so that they can be set aside and returned to."""

    def __init__(self, frame: Frame, box: Box, options: FusionOptions) -> None:
        self.appearance = Appearance(frame, box, options)
        self.size = SizeModel(self.appearance.marked.view)
        self.search = Search(self.appearance, self.size, options)
        self.companion = Companion(frame, box) if options.use_pixels else None
