"""The experts together: their votes place candidates in a patch, and their cues describe them."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.peaks import vertex
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.fusion.experts.base import Expert, Lesson
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.patch import (
    GRID,
    MAP,
    Candidate,
    SearchPatch,
    places,
    tapered,
)
from boost_tracker.trackers.fusion.pose import Pose

ExpertT = TypeVar("ExpertT", bound=Expert)
Floats = NDArray[np.float32]
_MAP = reads(types.float32, 2)

ANYWHERE = np.float32(0.75) + np.float32(0.25) * tapered(MAP, 1.0)
"""A prior on a candidate's place, with a mild preference for the middle of a patch."""
CLOSE_BY = np.exp(-np.add.outer(*[places(MAP, GRID) ** 2] * 2) / 4).astype(np.float32)
"""One that keeps it within about two cells of the middle."""
SECOND_PEAK = 0.4
"""The share of the highest response from which another peak is a candidate too."""
WHOLE = 0.85
"""The share of a box that must be inside the frame for its size to be judged."""
FLOOR = 0.04
"""Added to the votes, so that the prior has something to weigh where all of them are near 0."""


@kernel(types.void(types.float32[:, ::1], types.float32, _MAP))
def _add(total: Floats, weight: float, values: Floats) -> None:
    for i in range(len(total)):
        for j in range(total.shape[1]):
            total[i, j] += weight * values[i, j]


@kernel(types.Tuple((types.int64, types.int64, types.float64))(_MAP, _MAP, *[types.int64] * 4))
def _peak(
    values: Floats, prior: Floats, row: int, column: int, down: int, across: int
) -> tuple[int, int, float]:
    """The highest positive local maximum of values × prior, further than `down` or `across` from a
    place; with none, the middle."""
    best, found = np.float32(0), (GRID, GRID)
    for i in range(1, len(values) - 1):
        for j in range(1, values.shape[1] - 1):
            value = values[i, j] * prior[i, j]
            if value > best and (abs(i - row) > down or abs(j - column) > across):
                above, below = (
                    values[i - 1, j] * prior[i - 1, j],
                    values[i + 1, j] * prior[i + 1, j],
                )
                left, right = values[i, j - 1] * prior[i, j - 1], values[i, j + 1] * prior[i, j + 1]
                if value >= max(above, below, left, right):
                    best, found = value, (i, j)
    return found[0], found[1], float(best)


class Panel:
    """Puts the same questions to every expert, in order.

    Attributes:
        cue_names: Of what `cues` returns.
        colour_cues: For each of them, whether it rests on colour.
    """

    def __init__(
        self, kinds: Iterable[type[Expert]], marked: Candidate, options: FusionOptions
    ) -> None:
        self._target = marked.patch.target
        self.experts: list[Expert] = []
        for kind in kinds:
            self.experts.append(kind(marked, options))
            self._vote(marked.patch)  # An expert may build on the maps of those before it.
        self.cue_names = [name for expert in self.experts for name in expert.CUES]
        self.colour_cues = np.array(
            [n in each.COLOUR_CUES for each in self.experts for n in each.CUES]
        )

    def __getitem__(self, kind: type[ExpertT]) -> ExpertT:
        return next(expert for expert in self.experts if isinstance(expert, kind))

    def at(self, frame: Frame, pose: Pose) -> Candidate:
        """The candidate at exactly this pose."""
        patch = SearchPatch(frame, pose, self._target)
        self._vote(patch)
        return Candidate.centred(patch)

    def examine(
        self, frame: Frame, pose: Pose, others: bool = False, prior: Floats = ANYWHERE
    ) -> list[Candidate]:
        """The best candidate about a pose; with `others`, also a second one if it comes close."""
        patch = SearchPatch(frame, pose.fitted(*frame.size), self._target)
        response = self._vote(patch)
        row, column, height = _peak(response, prior, 0, 0, -1, -1)
        found = [self._candidate(patch, row, column)]
        if others:
            # A nearer peak is another part of the same thing.
            apart = int(1.2 * self._target[1]), int(1.2 * self._target[0])
            row, column, second = _peak(response, prior, row, column, *apart)
            if second > SECOND_PEAK * height:
                found.append(self._candidate(patch, row, column))
        return found

    def cues(self, candidate: Candidate) -> list[float]:
        return [cue for expert in self.experts for cue in expert.cues(candidate)]

    def refine(self, target: Candidate) -> None:
        found, size = target.pose, target.patch.frame.size
        for expert in self.experts:
            expert.refine(target)
        if found.box.clipped(*size).area < WHOLE * found.box.area:
            # The box would shrink to the part that shows, and so never leave the picture.
            target.pose, target.correction = found, ()
        target.pose = target.pose.fitted(*size)

    def learn(self, target: Candidate, lesson: Lesson) -> None:
        for expert in self.experts:
            expert.learn(target, lesson)

    def reject(self, distractor: Candidate, target: Pose) -> None:
        for expert in self.experts:
            expert.reject(distractor, target)

    def _vote(self, patch: SearchPatch) -> Floats:
        response = patch.maps["response"] = np.full((MAP, MAP), FLOOR, np.float32)
        for expert in self.experts:
            for weight, values in expert.votes(patch):
                _add(response, weight, values)
        return response

    @staticmethod
    def _candidate(patch: SearchPatch, row: int, column: int) -> Candidate:
        response = patch.maps["response"]
        x = (column + 0.5 - GRID + vertex(*response[row, column - 1 : column + 2].tolist())) / 2
        y = (row + 0.5 - GRID + vertex(*response[row - 1 : row + 2, column].tolist())) / 2
        return Candidate(patch, x, y, (row, column), patch.pose_at(x, y))
