"""Where to spend each frame's search patches, and what becomes of the candidates that lose."""

import math
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.common.context import Context
from boost_tracker.trackers.common.presence import OCCLUDED_SECONDS, Hypothesis, Presence
from boost_tracker.trackers.fusion.detections import Detections
from boost_tracker.trackers.fusion.experts.colour import ColourCounts
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.panel import CLOSE_BY, Panel
from boost_tracker.trackers.fusion.patch import Candidate
from boost_tracker.trackers.fusion.pose import Pose
from boost_tracker.trackers.fusion.redetection import Redetection
from boost_tracker.trackers.fusion.reverification import Reverification
from boost_tracker.trackers.fusion.scene import Scene

Candidates = dict[Hypothesis, Candidate]

OFF_CENTRE = 3.0
"""Cells from the middle of a patch beyond which its window distorts a candidate."""
DOUBT = 0.55
"""The likeness under which the experts are asked for their best effort."""
SEARCH = 0.85
"""The log odds of the target's being where it was expected, under which the frame is searched."""
RIVAL = -4.0
"""The log odds from which a candidate that lost is examined again on the next frame."""
PLAUSIBLE = -0.7
"""The fitted ratio from which a candidate that lost keeps a track, as a rival to later ones."""
FLATTERY = 1.2
"""Log odds for a search's candidate while little but the marked frame has been learned. The experts
fit that frame exactly, so its cues set a standard that no later sight of the target meets."""
UNSIGHTED = 0.4
"""Log odds against one for a recalled target not seen yet, which may not be here at all."""
TINY, TINY_ODDS = 12.0, 2.0
"""A search's candidate of fewer pixels a side is a blur that matches too easily. It gets these log
odds against it for each factor of e."""
BLANK, BLANK_ODDS = 0.06, 10.0
"""A lower peak of the fast filter means that there is nothing to see, and at 0 gives these log odds
against. A covered lens also changes the light, so that colour cannot say so."""
REVISIT_SECONDS = 0.08
"""While the target is lost, a good track is looked at again after so long."""
SAME_BOX = 0.5
"""The IoU from which two candidates are the same thing at about the same size."""
APART = 0.8
"""Sides of the box from which a candidate is not the target's own edge."""
HARD_NEGATIVE, WORTH_TRACKING = 0.3, 0.55
"""The likeness from which a distractor is learned, and from which it is looked for again."""


class Search:
    """Examines the expected place on every frame, and others as far as there is doubt."""

    def __init__(self, marked: Candidate, panel: Panel, presence: Presence, scene: Scene) -> None:
        self._panel, self._presence, self.scene = panel, presence, scene
        self.redetection = Redetection(marked, panel[ColourCounts])
        self.detections, self.reverification = Detections(), Reverification()
        self._rival: Pose | None = None
        self._frames, self._asked = 0, False

    def candidates(
        self, frame: Frame, now: float, context: Context, options: FusionOptions
    ) -> Candidates:
        """This frame's candidates, each with its odds."""
        panel, expected = self._panel, self.scene.motion.pose
        following = self._presence.target is not None
        self._frames += 1
        self.detections.take(context, now, expected)
        found: Candidates = {}

        def weigh(candidate: Candidate, nearby: bool = False) -> None:
            found[self._hypothesis(candidate, context, nearby)] = candidate

        start, rival = expected, self._moved_rival()
        if rival and not following and rival.box.distance(expected.box) < APART:
            start, rival = rival, None
        elif rival and self.scene.motion.unseen > OCCLUDED_SECONDS and self._frames % 3:
            start, rival = rival, None  # After a while the last place is hardly a likely one.
        first, *second = panel.examine(frame, start, others=following)
        if following and math.hypot(first.x, first.y) > OFF_CENTRE:
            (first,) = panel.examine(frame, first.pose)
        far = panel.examine(frame, rival) if rival else []
        # While the target is lost, the experts' effort goes to the likeliest place, now and then.
        best = far[0] if far and not following else first
        doubt = not self._presence.sure or self.scene.likeness(first) < DOUBT
        doubt = doubt and self.scene.motion.unseen < OCCLUDED_SECONDS
        doubt = self._asked = doubt and not self._asked  # At once, but then on every second frame.
        proposed = [
            pose for each in panel.experts for pose in each.propose(frame, best.pose, doubt)
        ]
        for candidate in first, *second:
            weigh(candidate, nearby=True)
        for pose in proposed:
            weigh(panel.examine(frame, pose, prior=CLOSE_BY)[0], nearby=True)
        odds = max(each.log_odds for each in found)
        places = self._elsewhere(frame, first.pose, odds < SEARCH, options)
        for candidate in chain(far, (panel.examine(frame, pose)[0] for pose in places)):
            # What is followed must not get a second verdict, from the search's coefficients.
            if not (following and candidate.pose.box.overlap(first.pose.box) > SAME_BOX):
                weigh(candidate)
        return found

    def dispose(self, found: Candidates) -> None:
        """Track and learn the candidates that lost, and keep the best for another look."""
        presence, scene = self._presence, self.scene
        target, self._rival = presence.target, None
        if target:
            scene.distractors.claim(found[target].pose)
        self.reverification.update(found[target] if target else None, presence)
        trusted = presence.settled and self.reverification.verified
        for each in presence.hypotheses:
            if each is target:
                continue
            candidate = found[each]
            likeness = scene.likeness(candidate)
            own_patch = target is not None and candidate.patch is found[target].patch
            apart = target is None or each.box.distance(target.box) > APART
            if target and apart and trusted and not self.reverification.odds(candidate):
                scene.distractors.observe(candidate.pose, likeness, beside_target=True)
                if likeness > HARD_NEGATIVE and not each.followed:
                    self._panel.reject(candidate, found[target].pose)
                continue
            if apart and each.fitted_ratio > PLAUSIBLE:
                scene.distractors.observe(candidate.pose, likeness, beside_target=False)
            if self._rival is None and each.log_odds > RIVAL and not own_patch:
                self._panel.refine(candidate)
                self._rival = candidate.pose

    def _elsewhere(
        self, frame: Frame, best: Pose, lost: bool, options: FusionOptions
    ) -> Iterator[Pose]:
        """Places to search for a lost target, or one in which to mine a hard negative."""
        presence, waiting = self._presence, self.detections.unmatched
        detected = (waiting.popleft() for _ in range(len(waiting)))
        if lost:
            if presence.target is not None:
                self.redetection.restart()
            proposals = self.redetection.propose(frame, self.scene.motion.pose, 0.3)
            # A rival counts only while it is known to be there still.
            if self._rival and (track := self.scene.distractors.stalest(WORTH_TRACKING)):
                again = self._rival._replace(x=track.centre.real, y=track.centre.imag)
                proposals = chain([again] * (track.unseen > REVISIT_SECONDS), proposals)
            return islice(chain(detected, proposals), max(options.search_looks, bool(waiting)))
        every = options.scout_every
        every = min(every, 5) if self.reverification.open else every
        due = bool(waiting) or bool(every and self._frames % every == min(3, every - 1))
        revisit = due and not waiting and self._frames // every % 2
        if revisit and (track := self.scene.distractors.stalest(WORTH_TRACKING)):
            return iter([best._replace(x=track.centre.real, y=track.centre.imag)])
        return islice(chain(detected, self.redetection.propose(frame, best, 1.2)), int(due))

    def _moved_rival(self) -> Pose | None:
        if self._rival is None:
            return None
        centre = self.scene.camera.moved(complex(self._rival.x, self._rival.y))
        return self._rival._replace(x=centre.real, y=centre.imag)

    def _hypothesis(self, candidate: Candidate, context: Context, nearby: bool) -> Hypothesis:
        presence, box, trust = self._presence, candidate.pose.box, self.scene.colour_trust
        followed = nearby and presence.target is not None
        circumstances, evidence = self.scene.circumstances(candidate, followed)
        evidence -= BLANK_ODDS * max(
            1 - candidate.patch.maps["fast"].item(candidate.at) / BLANK, 0.0
        )
        if not followed:
            recalled = math.isinf(self.scene.motion.unseen)
            evidence += -UNSIGHTED if recalled else FLATTERY / (1 + presence.learned / 4)
            evidence += self.reverification.odds(candidate)
            evidence -= TINY_ODDS * max(math.log(TINY / candidate.pose.side), 0.0)
        return presence.weigh(
            box,
            self._panel.cues(candidate),
            circumstances,
            nearby=nearby,
            evidence=evidence + (context.evidence(box) if context.evidence else 0.0),
            trust=None if trust > 0.9 else np.where(self._panel.colour_cues, trust, 1.0),
        )
