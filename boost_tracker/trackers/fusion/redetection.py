"""The cheap stages of the second paper's cascade: where a search patch is worth its cost."""

import math
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.chroma import chroma_bins
from boost_tracker.features.peaks import peak
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.common.tiles import nearest_tile
from boost_tracker.trackers.fusion.experts.colour import ColourCounts, box_levels
from boost_tracker.trackers.fusion.patch import Candidate
from boost_tracker.trackers.fusion.pose import Pose

Floats = NDArray[np.float32]

CONTEXT = 1.1
"""A thumbnail's size, in sides of the box. It has about seven pixels a side."""
TILE_PIXELS = 16_000
"""The work on one frame, in thumbnail pixels. A larger search is cut into tiles."""
EARLIER = 0.0
ZOOMS = (1, 1, 0.7, 1, 1.4, EARLIER, 0.5, 1, 0.35, EARLIER, 1, 1.8, 0.5, 0.25, EARLIER, 0.35)
"""The sizes that are tried in turn, as multiples of the last. EARLIER is an earlier look and size:
the marked one, and then others in turn."""
COLOUR_WEIGHT, RING_WEIGHT = 0.5, 0.7
"""How much the target's colours in a window add to its score, and those around it take away."""
TRIED = 12
"""A place is not proposed again until this many others have been."""
FLAT = 0.15
"""A window with under this share of the thumbnail's variance cannot score high on noise."""
THUMBNAIL_EVERY, THUMBNAIL_RATE = 6, 0.3
"""Frames between updates of the latest thumbnail, and the share that each renews."""


@kernel(types.float32[:, ::1](reads(types.uint8, 3), reads(types.float32, 3), types.float32))
def correlation(pixels: NDArray[np.uint8], template: Floats, flat: float) -> Floats:
    """The normalised correlation of each window with a template whose channels have zero mean.

    The picture is taken as one long row, so that every loop is long enough to vectorise. That is 5
    times as fast as `cv2.matchTemplate`, which would add a third to a frame of searching.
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


class Redetection:
    """Scores every window of one tile and one size by a thumbnail and by colour."""

    def __init__(self, marked: Candidate, colour: ColourCounts) -> None:
        self._colour, self._frames = colour, 0
        self._columns, self._rows = (2 * round(0.4 * side) for side in marked.patch.target)
        self._latest = self._thumbnail(marked)
        self._earlier = [(marked.pose, self._latest.copy())]
        self.restart()

    def restart(self) -> None:
        """Begin again, with the last size and the nearest tile."""
        self._turns = 0
        self._visits: Counter[float] = Counter()
        self._tried: deque[tuple[float, Box]] = deque(maxlen=TRIED)

    def learn(self, target: Candidate) -> None:
        self._frames += 1
        if self._frames % THUMBNAIL_EVERY == 0:
            self._latest += np.float32(THUMBNAIL_RATE) * (self._thumbnail(target) - self._latest)

    def remember(self, target: Candidate, most: int) -> None:
        """Keep this look and size too. Beyond `most`, the oldest after the marked one goes."""
        self._earlier.append((target.pose, self._thumbnail(target)))
        del self._earlier[1 : 1 + max(len(self._earlier) - most, 0)]

    def recall(self, view: Candidate, pose: Pose, first: bool) -> None:
        """Search for a saved view, at the size that it would have in the camera's frame."""
        self._latest = self._thumbnail(view)
        self._earlier = [*([] if first else self._earlier), (pose, self._latest.copy())]

    def propose(self, frame: Frame, expected: Pose, clearance: float) -> Iterator[Pose]:
        """The next tile's best windows, but for those tried lately or this near the expected."""
        self._turns += 1
        zoom, last = ZOOMS[self._turns % len(ZOOMS)], expected.box
        visit = self._visits[zoom]
        self._visits[zoom] += 1
        if zoom == EARLIER:
            visit, which = divmod(visit, len(self._earlier))
            pose, template = self._earlier[which]
        else:
            pose = expected._replace(w=zoom * expected.w, h=zoom * expected.h)
            template = self._latest
        pose = pose.fitted(*frame.size)
        columns, rows, size = self._columns, self._rows, pose.box
        across, down = CONTEXT * size.w / columns, CONTEXT * size.h / rows
        tile = tile_for(
            frame.bounds.scaled(1 / across, 1 / down),
            last.scaled(1 / across, 1 / down),
            visit,
        )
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
            pose = pose._replace(x=(tile.x + at[1]) * across, y=(tile.y + at[0]) * down)
            self._tried.append((zoom, pose.box))
            rule_out(pose.box, 0.8)
            yield pose
        # With nothing left to propose, the places that were tried must still get their turn back.
        self._tried.append((math.nan, last))

    def _scores(self, pixels: NDArray[np.uint8], template: Floats) -> Floats:
        columns, rows = self._columns, self._rows
        scores = correlation(pixels, template, FLAT)
        likelihood = self._colour.likelihood(chroma_bins(pixels), pixels.shape[1])
        inside, around = box_levels(likelihood, columns, rows)
        colour = COLOUR_WEIGHT * (inside - RING_WEIGHT * around)
        scores += colour[rows // 2 :, columns // 2 :][: len(scores), : scores.shape[1]]
        return scores

    def _thumbnail(self, target: Candidate) -> Floats:
        region, columns, rows = target.pose.box.grown(CONTEXT), self._columns, self._rows
        # Four times as fine and then averaged, since a crop reads only a few pixels for each.
        pixels = target.patch.frame.crop(region, 4 * columns, 4 * rows).astype(np.float32)
        thumbnail: Floats = pixels.reshape(rows, 4, columns, 4, 3).mean(axis=(1, 3))
        thumbnail -= thumbnail.mean(axis=(0, 1))
        return thumbnail


def tile_for(whole: Box, last: Box, visit: int) -> Box:
    """The tile for this visit, of those within the budget that cover the whole."""
    count = whole.area / TILE_PIXELS
    columns = min(max(round(whole.w / math.sqrt(TILE_PIXELS)), 1), math.ceil(count))
    return nearest_tile(whole, columns, math.ceil(count / columns), last.centre, visit)
