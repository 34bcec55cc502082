"""Looking at one place: shape and colour together say where the target is, and how surely."""

from dataclasses import dataclass

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.windows import peak, vertex
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.fusion.colour import ColourModel
from boost_tracker.trackers.fusion.evidence import Cues, History, Verdict
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.shape import ShapeModel
from boost_tracker.trackers.fusion.view import GRID, MAP, View, places, tapered, target_cells

Floats = NDArray[np.float32]
_MAP = reads(types.float32, 2)

ANYWHERE = np.float32(0.75) + np.float32(0.25) * tapered(MAP, 1.0)
CLOSE_BY = np.exp(-np.add.outer(*[places(MAP, GRID) ** 2] * 2) / 8).astype(np.float32)
"""Priors on the target's place in a view: a mild one, and one of about two cells."""
RING_WEIGHT = 0.8
"""How much the target's colours around a box count against it."""
COLOUR_EVERY, COLOUR_RATE = 2, 0.05
"""Frames between updates of the colour counts, and the share that each renews."""
MEAN_RATE, LAST_RATE = 0.05, 0.5
"""Of the two templates: the running mean of the target's cells, and their last few frames."""


@kernel(types.float32[:, ::1](*[_MAP] * 5, *[types.float32] * 3))
def _combine(
    fast: Floats,
    slow: Floats,
    inside: Floats,
    around: Floats,
    prior: Floats,
    slow_share: float,
    colour_share: float,
    ring: float,
) -> Floats:
    out, one = np.empty(fast.shape, np.float32), np.float32(1)
    for i in range(len(out)):
        for j in range(out.shape[1]):
            shape = fast[i, j] + slow_share * (slow[i, j] - fast[i, j])
            colour = np.float32(0.5) * (one + inside[i, j] - ring * (one + around[i, j]))
            out[i, j] = (shape + colour_share * (colour - shape)) * prior[i, j]
    return out


@kernel(types.float64(_MAP, _MAP, *[types.int64] * 4))
def _runner_up(
    values: Floats, prior: Floats, row: int, column: int, down: int, across: int
) -> float:
    """The highest positive value further than `down` or `across` from a place, times the prior."""
    best = np.zeros(values.shape[1], np.float32)
    for i in range(len(values)):
        reach = across if abs(i - row) <= down else -1
        for j in range(len(best)):
            value = values[i, j] * prior[i, j]
            best[j] = value if value > best[j] and abs(j - column) > reach else best[j]
    return float(best.max())


@kernel(types.float64(reads(types.float32, 3), reads(types.float32, 3)))
def _cosine(a: Floats, b: Floats) -> float:
    first, second = a.reshape(-1), b.reshape(-1)
    both, own, other = np.float32(0), np.float32(1e-6), np.float32(1e-6)
    for i in range(len(first)):
        both += first[i] * second[i]
        own += first[i] * first[i]
        other += second[i] * second[i]
    return float(both / np.sqrt(own * other))


@dataclass
class Sighting:
    """The best place in a view: (x, y) in its cells, `box` in the frame."""

    view: View
    x: float
    y: float
    box: Box
    response: Floats
    cells: Floats
    cues: Cues
    verdict: Verdict

    @property
    def match(self) -> float:
        return self.verdict.match


class Appearance:
    """All that is known of how the target looks in a view."""

    def __init__(self, frame: Frame, box: Box, options: FusionOptions) -> None:
        self._options, self._frames = options, 0
        self._target = target_cells(box)
        view = View(frame, box, self._target)
        self.colour = ColourModel(view)
        self.shape = ShapeModel(view, options.learning_rate)
        self._mean, self._last = self._cells_at(view, 0, 0), self._cells_at(view, 0, 0)
        self.marked = self._sight(view, CLOSE_BY)
        self.marked.x = self.marked.y = 0.0
        self._history = History(self.marked.cues)

    def look(self, frame: Frame, box: Box, prior: Floats = ANYWHERE) -> Sighting:
        """The best place for a target of this size around a box."""
        found = self._sight(View(frame, box, self._target), prior)
        found.verdict = self._history.judge(found.cues)
        return found

    def learn(self, found: Sighting) -> None:
        self._frames += 1
        self.shape.learn(found.view, found.x, found.y)
        if self._frames % COLOUR_EVERY == 0:
            self.colour.learn(found.view, found.x, found.y, COLOUR_RATE)
        self._mean += np.float32(MEAN_RATE) * (found.cells - self._mean)
        self._last += np.float32(LAST_RATE) * (found.cells - self._last)
        self._history.learn(found.cues)

    def _sight(self, view: View, prior: Floats) -> Sighting:
        width, height = view.target
        fast, slow = self.shape.respond(view)
        inside, around = self.colour.levels(view.bins, MAP, 2 * width, 2 * height)
        shares = self._options.slow_share, self._options.colour_share
        response = _combine(fast, slow, inside, around, prior, *shares, RING_WEIGHT)
        at = row, column = peak(response)
        x, y = (column + 0.5 - GRID) / 2, (row + 0.5 - GRID) / 2
        if 0 < row < MAP - 1 and 0 < column < MAP - 1:
            x += vertex(*response[row, column - 1 : column + 2].tolist()) / 2
            y += vertex(*response[row - 1 : row + 2, column].tolist()) / 2
        cells, top = self._cells_at(view, x, y), max(fast.item(at), 0.01)
        # The constants keep a cue that is near zero, and so mostly noise, from deciding a match.
        cues = Cues(
            fast=top,
            slow=max(slow.item(at), 0.01),
            contrast=max(0.7 * (inside.item(at) - around.item(at)), 0.0) + 0.1,
            likeness=max(_cosine(cells, self._mean), 0.0) + 0.1,
            distinctness=top / (0.06 + _runner_up(fast, ANYWHERE, *at, int(height), int(width))),
            continuity=max(_cosine(cells, self._last), 0.0) + 0.1,
            colour=(1 + inside.item(at)) / 2 + 0.1,
        )
        return Sighting(view, x, y, view.in_frame(x, y), response, cells, cues, Verdict())

    @staticmethod
    def _cells_at(view: View, x: float, y: float) -> Floats:
        columns, rows = ShapeModel.sides(view)
        left = min(max(round(x + (GRID - columns) / 2), 0), GRID - columns)
        top = min(max(round(y + (GRID - rows) / 2), 0), GRID - rows)
        return view.cells[top : top + rows, :, left : left + columns].copy()
