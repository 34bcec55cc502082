"""The cheap stages of the search: where in the frame a closer look is worth its cost."""

import math
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.chroma import chroma_bins
from boost_tracker.features.windows import peak
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.fusion.appearance import Sighting
from boost_tracker.trackers.fusion.colour import ColourModel

Floats = NDArray[np.float32]

CONTEXT = 1.1
"""A thumbnail's size, in sides of the box. It has about seven pixels a side."""
TILE_PIXELS = 16_000
"""The work on one frame, in thumbnail pixels. A larger search is cut into tiles."""
MARKED = 0.0
ZOOMS = (1, 1, 0.7, 1, 1.4, 1, MARKED, 1, 0.55, 1, 1.8, MARKED)
"""The sizes that are tried in turn, as multiples of the last; MARKED is the first look and size."""
COLOUR_WEIGHT, RING_WEIGHT = 0.5, 0.7
"""How much the target's colours in a window add to its score, and those around it take away."""
TRIED = 12
"""A place is not proposed again until this many others have been."""
FLAT = 0.15
"""A window with under this share of the thumbnail's variance cannot score high on noise."""


@kernel(types.float32[:, ::1](reads(types.uint8, 3), reads(types.float32, 3), types.float32))
def correlation(pixels: NDArray[np.uint8], template: Floats, flat: float) -> Floats:
    """The normalised correlation of each window with a template whose channels have zero mean.

    The picture is taken as one long row, so that every loop is long enough to vectorise.
    """
    height, width = pixels.shape[:2]
    rows, columns = template.shape[:2]
    count = (height - rows + 1) * width - columns + 1
    source, plane = pixels.reshape(-1), np.empty(height * width, np.float32)
    both, spread = np.zeros(count, np.float32), np.zeros(count, np.float32)
    strip = np.empty((2, count + columns - 1), np.float32)
    energy, share = np.float32(1e-3), np.float32(1 / (rows * columns))
    for channel in range(3):
        for i in range(len(plane)):
            plane[i] = np.float32(source[3 * i + channel]) - np.float32(128)
        strip[:] = 0
        for row in range(rows):
            line = plane[row * width :]
            for i in range(strip.shape[1]):
                strip[0, i] += line[i]
                strip[1, i] += line[i] * line[i]
            for pair in range(columns // 2):
                a, b = template[row, 2 * pair, channel], template[row, 2 * pair + 1, channel]
                energy += a * a + b * b
                shifted = line[2 * pair :]
                for i in range(count):
                    both[i] += a * shifted[i] + b * shifted[i + 1]
        plane[:] = 0
        for column in range(columns):
            sums, squares = strip[0, column:], strip[1, column:]
            for i in range(count):
                plane[i] += sums[i]
                spread[i] += squares[i]
        for i in range(count):
            spread[i] -= share * plane[i] * plane[i]
    out = np.empty((height - rows + 1, width - columns + 1), np.float32)
    noise = flat * energy + np.float32(rows * columns)
    for y in range(len(out)):
        products, spreads = both[y * width :], spread[y * width :]
        for x in range(out.shape[1]):
            out[y, x] = products[x] / math.sqrt((max(spreads[x], np.float32(0)) + noise) * energy)
    return out


class Proposer:
    """Scores every window of one tile and one size by a thumbnail and by colour."""

    def __init__(self, marked: Sighting, colour: ColourModel) -> None:
        self._colour, self._marked = colour, marked.view.box
        self._columns, self._rows = (2 * round(0.4 * side) for side in marked.view.target)
        self._first = self._thumbnail(marked)
        self._latest = self._first.copy()
        self.restart()

    def restart(self) -> None:
        """Begin again, with the last size and the nearest tile."""
        self._turns = 0
        self._visits: Counter[float] = Counter()
        self._tried: deque[tuple[float, Box]] = deque(maxlen=TRIED)

    def learn(self, found: Sighting) -> None:
        self._latest += np.float32(0.3) * (self._thumbnail(found) - self._latest)

    def propose(self, frame: Frame, last: Box, clearance: float) -> Iterator[Box]:
        """The next tile's best windows, but for those tried lately or this near the last box."""
        self._turns += 1
        zoom = ZOOMS[self._turns % len(ZOOMS)]
        size, template = (last.grown(zoom), self._latest) if zoom else (self._marked, self._first)
        columns, rows = self._columns, self._rows
        across, down = CONTEXT * size.w / columns, CONTEXT * size.h / rows
        tile = tile_for(
            frame.bounds.scaled(1 / across, 1 / down),
            last.scaled(1 / across, 1 / down),
            self._visits[zoom],
        )
        self._visits[zoom] += 1
        width, height = int(tile.w) + columns + 1, int(tile.h) + rows + 1
        region = Box(tile.x - columns / 2, tile.y - rows / 2, width, height).scaled(across, down)
        scores = self._scores(frame.crop(region, width, height), template)

        def rule_out(box: Box, reach: float) -> None:
            x, y = box.centre
            left, top = x / across - tile.x - reach * columns, y / down - tile.y - reach * rows
            right, bottom = left + 2 * reach * columns + 1, top + 2 * reach * rows + 1
            scores[
                max(int(top), 0) : max(int(bottom), 0), max(int(left), 0) : max(int(right), 0)
            ] = -1

        rule_out(last, clearance)
        for tried_zoom, box in self._tried:
            if tried_zoom == zoom:
                rule_out(box, 0.5)
        while scores[at := peak(scores)] > 0:
            box = Box.around((tile.x + at[1]) * across, (tile.y + at[0]) * down, size.w, size.h)
            self._tried.append((zoom, box))
            rule_out(box, 0.8)
            yield box
        # With nothing left to propose, the places that were tried must still get their turn back.
        self._tried.append((math.nan, last))

    def _scores(self, pixels: NDArray[np.uint8], template: Floats) -> Floats:
        columns, rows = self._columns, self._rows
        scores = correlation(pixels, template, FLAT)
        inside, around = self._colour.levels(chroma_bins(pixels), pixels.shape[1], columns, rows)
        colour = COLOUR_WEIGHT * (inside - RING_WEIGHT * around)
        scores += colour[rows // 2 :, columns // 2 :][: len(scores), : scores.shape[1]]
        return scores

    def _thumbnail(self, found: Sighting) -> Floats:
        box = found.view.in_map(found.x, found.y).grown(CONTEXT)
        pixels = Frame(found.view.colour).crop(box, self._columns, self._rows).astype(np.float32)
        pixels -= pixels.mean(axis=(0, 1))
        return pixels


def tile_for(whole: Box, last: Box, visit: int) -> Box:
    """The tile for this visit, of those that cover the whole. The nearest to `last` come first."""
    count = whole.area / TILE_PIXELS
    columns = min(max(round(whole.w / math.sqrt(TILE_PIXELS)), 1), math.ceil(count))
    rows = math.ceil(count / columns)
    w, h, (x, y) = whole.w / columns, whole.h / rows, last.centre
    distances = np.add.outer(
        ((np.arange(rows) + 0.5) * h - y) ** 2, ((np.arange(columns) + 0.5) * w - x) ** 2
    )
    rank = visit % distances.size
    row, column = divmod(int(np.argpartition(distances, rank, axis=None)[rank]), columns)
    return Box(column * w, row * h, w, h)
