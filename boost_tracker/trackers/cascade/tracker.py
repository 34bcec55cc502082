"""Hu et al.'s tracker: gates discard windows, and online boosting chooses among the rest."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.features.peaks import peak, vertex
from boost_tracker.features.windows import CELLS, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import fitted
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result, Tracker
from boost_tracker.trackers.cascade.exposure import Exposure
from boost_tracker.trackers.cascade.gates import Gates, Mask, overlap_gate
from boost_tracker.trackers.cascade.layout import MOTIONS, Layout, allowed_steps
from boost_tracker.trackers.cascade.options import CascadeOptions
from boost_tracker.trackers.common.haar_classifier import HaarClassifier

_NEAR_STEP = 1.1
"""The ratio between the sizes tried near the last box, without `refine`."""
_DISTANCE_COST = 0.1
"""Taken from a window one box away when choosing, so that the nearer of two equals wins."""
_USUAL_SIMILARITY = 0.8
_PROBE_SHARE = 0.3
"""Of the scale gate's range: how much larger and smaller a box is tried to find its size."""
_SIZE_RATE, _SIZE_PULL = 0.4, 0.005
_DOUBT_FRAMES = 3
"""Frames of loss until a window near the last box must score half-way to `found_above`."""
_FIRST_USUAL, _USUAL_RATE = 0.6, 0.02
"""The usual score starts low: the first frames, which the classifier was fitted to, flatter."""
_SURVEY_PERIOD = 6
_RIVAL_MARGIN, _RIVAL_FADE = 0.05, 0.002
"""By how much a far match must beat the best look-alike, and how that fades with each survey."""
_MAP_SIDE = 320


class _Match(NamedTuple):
    """The scores of a scan, and its best window. The score is -inf if no window survived."""

    score: float
    scan: Scan
    scores: NDArray[np.float32]
    place: tuple[int, int]

    @property
    def box(self) -> Box:
        return self.scan.windows.box(*self.place)


class CascadeTracker(Tracker[CascadeOptions]):
    """Looks near the last box, then over the frame. No model changes while the target is lost."""

    def _start(self, frame: Frame, box: Box) -> None:
        options, random = self.options, np.random.default_rng(self.options.seed)
        self._first = self._box = fitted(box, frame)
        self._bounds = frame.bounds
        self._search, self._survey = Layout(frame.size, self._box), Layout(frame.size, self._box)
        self._gates = Gates(Scan.of(frame, self._box), options, random)
        self._classifier = HaarClassifier(frame, self._box, options, options.use_bayes, random)
        self._exposure = Exposure(frame) if options.relight else None
        self._rival = 0.0
        self._usual = _FIRST_USUAL
        self._seen_frames = self._lost_frames = 0
        self._matches: list[_Match] = []

    def _step(self, frame: Frame) -> Result:
        if self._exposure:
            # The light on the target need not follow the frame's, so the old gain gets turns too.
            frame = self._exposure.adjusted(frame, guess=self._lost_frames % 3 != 0)
        match, found = self._find(frame)
        if not found:
            self._lost_frames += 1
            return Result(None, match.score)
        self._lost_frames = 0
        self._seen_frames += 1
        self._usual += _USUAL_RATE * (match.score - self._usual)
        self._box = fitted(self._refined(frame, match) if self.options.refine else match.box, frame)
        self._search.restart()
        self._learn(frame, match)
        return Result(self._box, match.score)

    def _find(self, frame: Frame) -> tuple[_Match, bool]:
        """The best match, and whether it is the target. A far one must be surer than a near one."""
        options = self.options
        self._matches = []
        near = self._near(frame, self._box)
        lost = max(options.lost_below, options.lost_share * self._usual)
        sure = max(options.found_above, lost, self._rival + _RIVAL_MARGIN)
        doubt = min(self._lost_frames / _DOUBT_FRAMES, 1) / 2
        if near.score >= lost + doubt * (sure - lost):
            return near, True
        steps = allowed_steps(options.motion, self._slack)
        tiles = self._search.sweep(self._box, steps, options.search_budget)
        far = self._best([self._match(frame, windows, windows.every(2)) for windows in tiles])
        if far.score >= options.lost_below:
            far = self._near(frame, far.box)
        return (far, True) if far.score >= sure else (near, False)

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
        return self._best(matches)

    def _match(self, frame: Frame, windows: Windows, alive: Mask) -> _Match:
        scan = Scan(frame, windows)
        similarities = self._gates.apply(scan, alive, self._slack)
        scores = self._classifier.scores(scan, alive)
        if self.options.use_wch:
            scores += self.options.colour_weight * (similarities - _USUAL_SIMILARITY)
        place = peak(scores)
        return _Match(float(scores[place]), scan, scores, place)

    def _best(self, matches: list[_Match]) -> _Match:
        """Also keeps the matches, for the confidence image."""
        self._matches += matches
        return max(matches, key=lambda match: match.score)

    @property
    def _slack(self) -> float:
        frames = self.options.widen_frames
        return min(self._lost_frames / frames, 1.0) if frames else 0.0

    def _refined(self, frame: Frame, match: _Match) -> Box:
        """The box between windows, a little toward the size that scores best and the first size."""
        box = self._classifier.pinpoint(match.scan, *match.place)
        probe = MOTIONS[self.options.motion][1] ** _PROBE_SHARE
        scans = (Scan.of(frame, box.grown(probe**step)) for step in (-1, 0, 1))
        change = probe ** (_SIZE_RATE * vertex(*map(self._classifier.score, scans)))
        # From the first shape, which a box loses while the frame's edges limit one of its sides.
        size = change * (box.area / self._first.area) ** ((1 - _SIZE_PULL) / 2)
        return Box.around(*box.centre, self._first.w * size, self._first.h * size)

    def _learn(self, frame: Frame, match: _Match) -> None:
        target = Scan.of(frame, self._box)
        self._gates.learn(target)
        if self._exposure:
            self._exposure.confirm(frame)
        if self.options.survey and self._seen_frames % _SURVEY_PERIOD == 0:
            match = self._look_alikes(frame)
        self._classifier.learn(target, match.scan, match.scores)

    def _look_alikes(self, frame: Frame) -> _Match:
        """The next tile of the frame without the target, whose best window may be the new rival."""
        [tile] = self._survey.sweep(self._box, [0], budget=1)
        match = self._match(frame, tile, tile.every(2) & (tile.distances(self._box) > 0.75 * CELLS))
        self._rival = max(self._rival - _RIVAL_FADE, 0.0)
        if match.score > 0:
            # A search would score it from close by, which is higher than on the tile's coarse grid.
            close = Windows.around(match.box, 2)
            self._rival = max(self._rival, self._match(frame, close, close.every()).score)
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
