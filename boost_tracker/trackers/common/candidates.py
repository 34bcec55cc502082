"""The decisions that the papers' trackers share: tracking or lost, and whether to learn."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.common.candidate_options import CandidateOptions
from boost_tracker.trackers.common.presence import Hypothesis, Presence, load_model
from boost_tracker.trackers.common.thumbnails import Thumbnails

OptionsT = TypeVar("OptionsT", bound=CandidateOptions, covariant=True)

CIRCUMSTANCES = "stillness", "nearness", "in view"
PROMISING = 0.02
"""While the target is followed, another candidate is looked at again from this probability up."""
ENOUGH = 2.0
"""The log odds of a candidate of the search at which it need look no further."""
JUMP_IOU = 0.1
"""A box that overlaps the last frame's by less than this has jumped."""
CLEAR_CHANGE, CLEAR_SECONDS = 0.2, 0.1
"""A view is clear once its cues have been within this share of the usual ones for this long."""
CLEAR_ERROR = 0.025
"""A rise in a thumbnail's error that is too small to matter, whatever share of the usual it is."""
LONGEST_STEP = 0.1
"""Seconds. After a pause, one frame teaches no more than it would after this long."""


class Candidate(NamedTuple):
    """A box that a method found.

    Attributes:
        score: The method's own, from 0 to 1.
        cues: What else it knows of the box, each higher on the target.
    """

    box: Box
    score: float
    cues: dict[str, float]


class CandidateTracker(Tracker[OptionsT]):
    """A method finds candidates, and the presence model says whether one is the target.

    A method implements `_mark`, `_look` and `_accept`. `COEFFICIENTS` names its fitted file.

    Attributes:
        presence: The filter over the candidates.
        presence_model: Its coefficients.
    """

    COEFFICIENTS: ClassVar[Path]
    SURE_SCORE = math.inf
    """An own score beyond this is no further evidence, so that a fall to it raises no doubt."""
    CLEARANCE = 0.0
    """In box sides. Another candidate this near the followed one is dropped."""
    _box: Box
    """Where the target was last seen."""

    def __init__(self, options: OptionsT) -> None:
        super().__init__(options)
        self.presence_model = load_model(self.COEFFICIENTS)

    @abstractmethod
    def _mark(self, frame: Frame, box: Box) -> Candidate:
        """Learn the marked box, and return it as a candidate."""

    @abstractmethod
    def _look(self, frame: Frame, start: Box) -> Candidate | None:
        """The best box near `start`."""

    @abstractmethod
    def _accept(self, frame: Frame, learn: bool) -> Box:
        """The last look found the target. Returns its final box."""

    def _search(self, frame: Frame) -> Iterator[Box]:
        """Places elsewhere in the frame that are worth a look, if the method knows of any."""
        yield from ()

    def _start(self, frame: Frame, box: Box) -> None:
        self._unseen, self._doubted_at, self._last_start = 0.0, -math.inf, box
        marked = self._mark(frame, box)
        self._box = self._marked = marked.box
        self._reported: Box | None = marked.box
        self._thumbnails = Thumbnails(frame, marked.box)
        names, cues = ("score", *marked.cues, *Thumbnails.CUES), self._cues(frame, marked)
        self.presence = Presence(self.presence_model, names, CIRCUMSTANCES, marked.box, cues)

    def _step(self, frame: Frame) -> Result:
        if not self.options.use_presence:
            return self._step_by_own_score(frame)
        presence, seconds = self.presence, self._clock.interval
        presence.advance(seconds)
        starts = self._hypotheses(frame)
        options = _thresholds(self.options)
        presence.settle(list(starts), options)
        if (target := presence.target) is None:
            self._unseen += seconds
        else:
            # The method and the thumbnails remember only their last look.
            start = starts[target]
            if start is not self._last_start and (again := self._look(frame, start)):
                self._cues(frame, again)
            self._box, self._unseen = self._accept(frame, presence.learning > 0), 0.0
            if presence.learning:
                self._thumbnails.learn(min(seconds, LONGEST_STEP))
        if target is None or not self._looks_as_usual(target):
            self._doubted_at = self._clock.now
        result = presence.result(options, self._box)
        if result.box and self._reported and result.box.overlap(self._reported) < JUMP_IOU:
            result = Result(None, 0.0)  # A controller would take a jump for motion.
        self._reported = result.box
        steady = self._clock.now - self._doubted_at > CLEAR_SECONDS
        return replace(result, clear=result.clear and steady)

    def _step_by_own_score(self, frame: Frame) -> Result:
        """As the papers decide: the first candidate that scores enough is the target."""
        score = 0.0
        for start in chain([self._box], self._search(frame)):
            if candidate := self._look(frame, start):
                score = max(score, candidate.score)
                if score >= self.options.lost_below:
                    self._box, self._unseen = self._accept(frame, True), 0.0
                    return Result(self._box, score)
        self._unseen += self._clock.interval
        return Result(None, score)

    def _hypotheses(self, frame: Frame) -> dict[Hypothesis, Box]:
        """This frame's candidates, each with the box that its look started from."""
        presence = self.presence
        found: dict[Hypothesis, Box] = {}
        # A doubted box is looked at again, since it may yet prove right.
        least = PROMISING if presence.target else 0.0
        doubted = [
            each.box
            for each in presence.hypotheses
            if each is not presence.target and each.probability >= least
        ]
        for start in chain([self._box], doubted[:1], self._search(frame)):
            candidate, self._last_start = self._look(frame, start), start
            if candidate and not any(
                each.followed and each.box.distance(candidate.box) < self.CLEARANCE
                for each in found
            ):
                found[self._weigh(frame, start, candidate)] = start
            if any(each.log_odds > (0 if each.followed else ENOUGH) for each in found):
                break
        return found

    def _weigh(self, frame: Frame, start: Box, candidate: Candidate) -> Hypothesis:
        box, evidence = candidate.box, self._context.evidence
        circumstances = (
            -math.log(0.05 + box.distance(start)),
            -math.log(0.1 + min(box.distance(self._box), 3)),
            box.clipped(*frame.size).area / box.area,
        )
        return self.presence.weigh(
            box,
            self._cues(frame, candidate),
            circumstances,
            nearby=start is self._box,
            evidence=evidence(box) if evidence else 0.0,
        )

    def _cues(self, frame: Frame, candidate: Candidate) -> list[float]:
        thumbnails = self._thumbnails.cues(frame, candidate.box)
        # A logarithm, as for the thumbnails, so that a faint target's score weighs as any other's.
        score = math.log(0.1 + min(max(candidate.score, 0), self.SURE_SCORE))
        return [score, *candidate.cues.values(), *thumbnails]

    def _looks_as_usual(self, target: Hypothesis) -> bool:
        inputs = dict(zip(self.presence.names, target.inputs.tolist(), strict=True))
        error = math.exp(-inputs["worst half"])
        usual = error * math.exp(inputs["worst half less usual"])
        unchanged = error - usual < max(CLEAR_CHANGE * usual, CLEAR_ERROR)
        return unchanged and bool(inputs["score less usual"] > -CLEAR_CHANGE)


@lru_cache(maxsize=16)
def _thresholds(options: CandidateOptions) -> CandidateOptions:
    """At a `lost_below` of 0 no box is withheld, and no score under it finds a lost target."""
    return replace(
        options,
        report_above=options.report_above if options.lost_below else 0.0,
        redetect_above=max(options.redetect_above, options.lost_below),
    )
