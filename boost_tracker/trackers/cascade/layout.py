"""Detection windows of many positions and sizes, laid out once, and the scale gate."""

import math
from collections import deque
from collections.abc import Generator, Iterator

from boost_tracker.features.windows import CELLS, SMALLEST_SIDE, SPAN, Windows
from boost_tracker.geometry import Box

SIZE_STEP = 1.2
"""The ratio between the sides of neighbouring sizes."""
TILE = 80
"""About this many windows along a tile's side. A tile is the least work that a frame is given."""

MOTIONS = {"parallel": (0.8, 1.2), "perpendicular": (0.5, 1.5)}


def allowed_steps(motion: str, slack: float = 0.0, step: float = SIZE_STEP) -> list[int]:
    """The scale gate: the powers of `step` by which the size may change, smallest change first.

    A `slack` of 1 allows a further factor of two each way.
    """
    low, high = MOTIONS[motion]
    fewest = math.ceil(math.log(low / 2**slack, step) - 1e-9)
    most = math.floor(math.log(high * 2**slack, step) + 1e-9)
    return sorted(range(fewest, most + 1), key=abs)


class Layout:
    """The whole frame, cut into tiles of windows for each size on a ladder through the marked box.

    A lost target is sought a few tiles a frame, so the work is bounded however small it is:

        layout = Layout(frame.size, box)
        for windows in layout.sweep(last_box, allowed_steps("parallel"), budget=20_000):
            scan = Scan(frame, windows)
    """

    def __init__(self, frame_size: tuple[int, int], box: Box) -> None:
        self._width, self._height = frame_size
        self._area = box.area
        lowest = math.log(SMALLEST_SIDE**2 / box.area, SIZE_STEP) / 2
        highest = math.log(self._width * self._height / box.area, SIZE_STEP) / 2
        self._grids = {
            rung: self._grid(box.grown(SIZE_STEP**rung))
            for rung in range(min(math.floor(lowest), 0), max(math.ceil(highest), 0) + 1)
        }
        self.restart()

    def restart(self) -> None:
        """Begin the next sweep at the tile where the target was last seen."""
        self._rounds: dict[int, _Round] = {}
        self._turn = 0

    def sweep(self, last: Box, steps: list[int], budget: int) -> Iterator[Windows]:
        """This frame's tiles, about `budget` cells in all, sized as `last` times SIZE_STEP**step.

        Each size goes round the frame, nearest tile first, from where the last call stopped. The
        first step is the likeliest and gets two thirds of the budget. The others take turns.
        """
        own, *others = (step for step in steps if step == steps[0] or self._fits(last, step))
        share = budget * 2 // 3 if others else budget
        # Its last tile may overrun its share, which must not starve the other sizes.
        spent = min((yield from self._spend(last, own, share)), share)
        for _ in others:
            if spent >= budget:
                return
            step = others[self._turn % len(others)]
            spent += yield from self._spend(last, step, budget - spent)
            self._turn += step not in self._rounds

    def _spend(self, last: Box, step: int, budget: int) -> Generator[Windows, None, int]:
        """Tiles of one size until the budget or their round ends. Returns the cells spent."""
        if step not in self._rounds:
            self._rounds[step] = self._round(last.grown(SIZE_STEP**step))
        tiles, spent = self._rounds[step], 0
        while tiles.left:
            windows = tiles.take()
            if not tiles.left:
                del self._rounds[step]
            yield windows
            spent += (windows.rows + SPAN) * (windows.columns + SPAN)
            if spent >= budget:
                break
        return spent

    def _fits(self, last: Box, step: int) -> bool:
        _, _, w, h = last.grown(SIZE_STEP**step)
        return min(w, h) >= SMALLEST_SIDE and w <= self._width and h <= self._height

    def _grid(self, box: Box) -> tuple[int, int]:
        """How many tiles across and down."""
        across, down = self._width / box.w, self._height / box.h
        return math.ceil(across * CELLS / TILE), math.ceil(down * CELLS / TILE)

    def _round(self, box: Box) -> "_Round":
        w, h = box.w, box.h
        rung = round(math.log(w * h / self._area, SIZE_STEP) / 2)
        across, down = self._grids[min(max(rung, min(self._grids)), max(self._grids))]
        # Centres stay a quarter of a window inside the frame: further out, too little shows.
        area = Box(w / 4, h / 4, max(self._width - w / 2, 1), max(self._height - h / 2, 1))
        return _Round(box, area, across, down)


class _Round:
    """Every tile of a box's size in an area, in square rings outward from the box.

    It is no generator, since a tracker is pickled when it moves to another core.
    """

    def __init__(self, box: Box, area: Box, across: int, down: int) -> None:
        self.left = across * down
        self._box, self._across, self._down = box, across, down
        self._tile = area._replace(w=area.w / across, h=area.h / down)
        self._ring: deque[tuple[int, int]] = deque()
        self._radius = -1

    def take(self) -> Windows:
        while not self._ring:
            self._radius += 1
            self._ring.extend(self._places(self._radius))
        self.left -= 1
        (i, j), tile, (_, _, w, h) = self._ring.popleft(), self._tile, self._box
        first = Box.around(tile.x + i * tile.w, tile.y + j * tile.h, w, h)
        return Windows(first, math.ceil(tile.h * CELLS / h), math.ceil(tile.w * CELLS / w))

    def _places(self, radius: int) -> list[tuple[int, int]]:
        """The columns and rows of one ring, nearest first."""
        (x, y), tile = self._box.centre, self._tile
        x, y = (x - tile.x) / tile.w, (y - tile.y) / tile.h
        i0, j0 = min(max(int(x), 0), self._across - 1), min(max(int(y), 0), self._down - 1)
        ring = [
            (i, j)
            for j in range(max(j0 - radius, 0), min(j0 + radius + 1, self._down))
            for i in range(i0 - radius, i0 + radius + 1, 1 if abs(j - j0) == radius else 2 * radius)
            if 0 <= i < self._across
        ]
        return sorted(ring, key=lambda at: math.hypot(at[0] + 0.5 - x, at[1] + 0.5 - y))
