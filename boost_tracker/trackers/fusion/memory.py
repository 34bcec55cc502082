"""Everything that `fusion` knows of its target, and the ways in which that changes."""

import copy
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.common.context import Context
from boost_tracker.trackers.common.frame_clock import DEFAULT_INTERVAL
from boost_tracker.trackers.common.presence import Presence, PresenceModel
from boost_tracker.trackers.common.saved_target import View
from boost_tracker.trackers.fusion.experts.base import Expert, Lesson
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.panel import Panel
from boost_tracker.trackers.fusion.patch import Candidate, SearchPatch, target_cells
from boost_tracker.trackers.fusion.pose import Pose
from boost_tracker.trackers.fusion.redetection import Redetection
from boost_tracker.trackers.fusion.scene import CIRCUMSTANCES, Scene
from boost_tracker.trackers.fusion.search import Search
from boost_tracker.trackers.fusion.views import Views, view_of
from boost_tracker.trackers.fusion.visibility import Visibility

MOST_FRAMES = 3.0
"""One frame of a slow camera teaches at most as much as so many at the usual rate."""
GONE_SECONDS = 0.25
"""What is unseen for so long is gone, and not just doubted."""
EARLIER_LOOKS, LOOK_SECONDS = 4, 3.0
"""The search also tries so many earlier looks and sizes of the target, taken this far apart."""


class Memory:
    """Holds no frame, so that a caller may reuse a frame's pixels.

    Attributes:
        shown: The last frame's confidence map, and the region that it covers.
    """

    def __init__(
        self,
        experts: Iterable[type[Expert]],
        model: PresenceModel,
        options: FusionOptions,
        frame: Frame,
        box: Box,
    ) -> None:
        pose = Pose.of(box).fitted(*frame.size)
        marked = Candidate.centred(SearchPatch(frame, pose, target_cells(pose.box)))
        self.panel = Panel(experts, marked, options)
        cues = self.panel.cues(marked)
        self.presence = Presence(model, self.panel.cue_names, CIRCUMSTANCES, box, cues)
        self.search = Search(marked, self.panel, self.presence, Scene(frame, pose))
        self.views, self.visibility = Views([view_of(marked)]), Visibility()
        self._next_look = LOOK_SECONDS
        self._before: tuple[list[Expert], Redetection, NDArray[np.float64], Pose] | None = None
        self.show(marked)

    def advance(
        self, frame: Frame, seconds: float, context: Context, options: FusionOptions
    ) -> None:
        """Carry the predictions on to a new frame."""
        for expert in self.panel.experts:
            expert.options = options
        self.search.scene.advance(frame, seconds, context)
        self.presence.advance(seconds, self.search.scene.motion.shift)

    def reconsider(self) -> None:
        """Unlearn what was found again, if it is lost or gives way before it has proved itself."""
        presence, search = self.presence, self.search
        found_now = presence.target is not None and presence.since_found == 0
        gone = presence.target is None and search.scene.motion.unseen > GONE_SECONDS
        if self._before and (found_now or gone):
            self.panel.experts, search.redetection, presence.baselines, size = self._before
            motion, self._before = search.scene.motion, None
            motion.pose = size._replace(x=motion.pose.x, y=motion.pose.y)
            motion.usual_side = size.side
        if found_now:
            kept = self.panel.experts, search.redetection, presence.baselines
            self._before = (*copy.deepcopy(kept), search.scene.motion.pose)
        elif presence.target and not search.reverification.open:
            self._before = None

    def show(self, candidate: Candidate) -> None:
        self.shown = 2 * candidate.patch.maps["response"], candidate.patch.region.box

    def follow(self, target: Candidate) -> None:
        """Refine the target's pose, and expect it on from there."""
        self.panel.refine(target)
        self.search.scene.motion.correct(target.pose)

    def learn(self, target: Candidate, now: float, seconds: float) -> None:
        """Learn the target's look, as far as the presence model is sure of it."""
        learning, settled = (
            self.presence.learning,
            self.presence.settled and self.search.reverification.verified,
        )
        frames = learning * min(seconds / DEFAULT_INTERVAL, MOST_FRAMES)
        self.panel.learn(target, Lesson(frames, now, settled))
        self.search.scene.learn(target, learning * frames * DEFAULT_INTERVAL)
        self.search.redetection.learn(target)
        self.views.offer(target, now, settled)
        if settled and now >= self._next_look:
            self._next_look = now + LOOK_SECONDS
            self.search.redetection.remember(target, EARLIER_LOOKS)

    def recall(self, frame: Frame, views: Sequence[View]) -> None:
        """Having started on the first view, learn them all, and be lost in a camera's frame."""
        self.views, poses = Views(list(views)), []
        for view in views:
            candidate = self.panel.at(Frame(view.pixels), Pose.of(view.box))
            if view is not views[0]:
                # Judged before it is learned, a view shows what cues to expect of a new sight.
                self.presence.learn(np.array(self.panel.cues(candidate)))
                for expert in self.panel.experts:
                    expert.recall(candidate)
            zoom = view.share * math.sqrt(frame.bounds.area / view.box.area)
            poses.append(Pose(*frame.bounds.centre, zoom * view.box.w, zoom * view.box.h))
            self.search.redetection.recall(candidate, poses[-1], first=view is views[0])
        self.search.scene = Scene(frame, poses[-1].fitted(*frame.size))
        self.search.scene.motion.unseen = math.inf
        self.presence.lose()
