"""Hu et al.'s tracker: gates discard windows, and online boosting chooses among the rest."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.peaks import peak, vertex
from boost_tracker.features.windows import CELLS, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import fitted
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result
from boost_tracker.trackers.cascade.exposure import Exposure
from boost_tracker.trackers.cascade.gates import Gates, Mask, overlap_gate
from boost_tracker.trackers.cascade.layout import MOTIONS, Layout, allowed_steps
from boost_tracker.trackers.cascade.options import CascadeOptions
from boost_tracker.trackers.common.candidates import Candidate, CandidateTracker
from boost_tracker.trackers.common.haar_classifier import HaarClassifier, runner_up

_NEAR_STEP = 1.1
"""The ratio between the sizes tried near the last box, without `refine`."""
_DISTANCE_COST = 0.1
"""Taken from a window one box away when choosing, so that the nearer of two equals wins."""
_USUAL_SIMILARITY = 0.8
"""The colour similarity that neither adds to a window's score nor takes from it."""
_WORTH_A_LOOK = 0.35
"""The score on the search's coarse grid from which a window is looked at closely."""
_PROBE_SHARE = 0.3
"""How much larger and smaller a box is tried to find its size, as a share of the scale gate."""
_SIZE_RATE = 0.4
"""How far the size moves toward the one that scores best."""
_SIZE_PULL = 0.005
"""How far it moves back toward the marked size."""
_MINING_PERIOD = 6
"""Frames from one tile of hard-negative mining to the next."""
_DISTRACTOR_FADE = 0.002
"""What the best distractor's score loses with each of those tiles."""
_DISTRACTOR_MARGIN = 0.05
"""By how much a window away from the last box must beat the best distractor's score."""
_PROMISING = 0.1
"""While a candidate is this probable, the gain at which it was found is kept."""
_MAP_SIDE = 320
"""Pixels a side of the confidence map of a whole-frame search."""


class _Match(NamedTuple):
    """The scores of a scan, and its best window. The score is -inf if no window survived."""

    score: float
    scan: Scan
    scores: NDArray[np.float32]
    similarities: NDArray[np.float32]
    place: tuple[int, int]

    @property
    def box(self) -> Box:
        return self.scan.windows.box(*self.place)


class CascadeTracker(CandidateTracker[CascadeOptions]):
    """Looks near the last box, then over the frame. No model changes while the target is lost."""

    COEFFICIENTS = Path(__file__).with_name("presence.json")
    SURE_SCORE = 0.7
    CLEARANCE = 0.5  # The search finds the followed object too, but often at a wrong size.

    def _mark(self, frame: Frame, box: Box) -> Candidate:
        options, random = self.options, np.random.default_rng(self.options.seed)
        box, self._bounds = fitted(box, frame), frame.bounds
        self._layout, self._mining = Layout(frame.size, box), Layout(frame.size, box)
        self._gates = Gates(Scan.of(frame, box), options, random)
        self._classifier = HaarClassifier(frame, box, options, options.use_bayes, random)
        self._exposure = Exposure(frame)
        self._distractor = 0.0
        self._learned_frames = self._gain_turn = 0
        self._matches: list[_Match] = []
        windows = Windows(box, 1, 1)
        return self._candidate(self._match(frame, windows, windows.every()), box)

    def _step(self, frame: Frame) -> Result:
        self._gates.configure(self.options)
        self._matches = []
        if not self._unseen:
            self._gain_turn = 0
        elif not any(each.probability > _PROMISING for each in self.presence.hypotheses):
            self._gain_turn += 1
        # The light on the target need not follow the frame's, so the old gain gets turns too.
        guess = self.options.relight and self._gain_turn % 3 != 0
        return super()._step(self._exposure.adjusted(frame, guess))

    def _look(self, frame: Frame, start: Box) -> Candidate | None:
        self._found = match = self._near(frame, start)
        away = self.options.survey and match.box.distance(self._box) >= 1
        least = self._distractor + _DISTRACTOR_MARGIN if away else -np.inf
        return self._candidate(match, match.box) if match.score > least else None

    def _search(self, frame: Frame) -> Iterator[Box]:
        options = self.options
        steps = allowed_steps(options.motion, self._slack)
        tiles = self._layout.sweep(self._box, steps, options.search_budget)
        far = self._best_of([self._match(frame, windows, windows.every(2)) for windows in tiles])
        if far.score >= (_WORTH_A_LOOK if options.use_presence else options.lost_below):
            yield far.box

    def _accept(self, frame: Frame, learn: bool) -> Box:
        match = self._found
        box = fitted(self._refined(frame, match) if self.options.refine else match.box, frame)
        self._layout.restart()
        if learn:
            self._learn(frame, box, match)
        return box

    def _candidate(self, match: _Match, box: Box) -> Candidate:
        score = max(match.score, 0.0)
        cues = {"runner-up": -runner_up(match.scan.windows, match.scores, box)}
        if self.options.use_wch:
            cues["similarity"] = float(match.similarities[match.place])
        return Candidate(box, score, cues)

    def _near(self, frame: Frame, box: Box) -> _Match:
        options, matches = self.options, []
        for step in [0] if options.refine else allowed_steps(options.motion, step=_NEAR_STEP):
            sized = fitted(box.grown(_NEAR_STEP**step), frame)
            match = self._match(frame, *overlap_gate(sized, box, options.min_overlap))
            if options.refine:
                cost = _DISTANCE_COST / CELLS**2 * match.scan.windows.distances(box) ** 2
                place = peak(match.scores - cost)
                match = match._replace(score=float(match.scores[place]), place=place)
            matches.append(match)
        return self._best_of(matches)

    def _match(self, frame: Frame, windows: Windows, alive: Mask) -> _Match:
        scan = Scan(frame, windows)
        similarities = self._gates.apply(scan, alive, self._slack)
        scores = self._classifier.scores(scan, alive)
        if self.options.use_wch:
            scores += self.options.colour_weight * (similarities - _USUAL_SIMILARITY)
        place = peak(scores)
        return _Match(float(scores[place]), scan, scores, similarities, place)

    def _best_of(self, matches: list[_Match]) -> _Match:
        """Also keeps the matches, for the confidence image."""
        self._matches += matches
        return max(matches, key=lambda match: match.score)

    @property
    def _slack(self) -> float:
        seconds = self.options.widen_after
        return min(self._unseen / seconds, 1.0) if seconds else 0.0

    def _refined(self, frame: Frame, match: _Match) -> Box:
        """The box between windows, a little toward the size that scores best and the first size."""
        box = self._classifier.pinpoint(match.scan, *match.place)
        probe = MOTIONS[self.options.motion][1] ** _PROBE_SHARE
        scans = (Scan.of(frame, box.grown(probe**step)) for step in (-1, 0, 1))
        change = probe ** (_SIZE_RATE * vertex(*map(self._classifier.score, scans)))
        # From the first shape, which a box loses while the frame's edges limit one of its sides.
        size = change * (box.area / self._marked.area) ** ((1 - _SIZE_PULL) / 2)
        return Box.around(*box.centre, self._marked.w * size, self._marked.h * size)

    def _learn(self, frame: Frame, box: Box, match: _Match) -> None:
        target = Scan.of(frame, box)
        self._gates.learn(target)
        self._exposure.confirm(frame)
        self._learned_frames += 1
        if self.options.survey and self._learned_frames % _MINING_PERIOD == 0:
            match = self._hard_negatives(frame, box)
        self._classifier.learn(target, match.scan, match.scores, self.options)

    def _hard_negatives(self, frame: Frame, target: Box) -> _Match:
        """The frame's next tile, without the target. Keeps the best distractor's score."""
        [tile] = self._mining.sweep(target, [0], budget=1)
        match = self._match(frame, tile, tile.every(2) & (tile.distances(target) > 0.75 * CELLS))
        self._distractor = max(self._distractor - _DISTRACTOR_FADE, 0.0)
        if match.score > 0:
            # A search would score it from close by, which is higher than on the tile's coarse grid.
            close = Windows.around(match.box, 2)
            self._distractor = max(self._distractor, self._match(frame, close, close.every()).score)
        return match

    def _confidence(self) -> tuple[NDArray[np.float32], Box] | None:
        if len(self._matches) == 1:
            return self._matches[0].scores, self._matches[0].scan.windows.centres()
        canvas = np.zeros((_MAP_SIDE, _MAP_SIDE), np.float32)
        for match in self._matches:
            region = match.scan.windows.centres()
            x, y, w, h = region.scaled(_MAP_SIDE / self._bounds.w, _MAP_SIDE / self._bounds.h)
            rows, columns = match.scores.shape
            placing = np.array([[w / columns, 0, x], [0, h / rows, y]])
            # A search takes every second window; dilating fills the gaps between them.
            scores = cv2.dilate(np.maximum(match.scores, 0), np.ones((2, 2), np.uint8))
            np.maximum(canvas, cv2.warpAffine(scores, placing, canvas.shape), out=canvas)
        return canvas, self._bounds
