"""Detection windows of many positions and sizes, laid out once, and the scale gate."""

import math
from collections.abc import Generator, Iterator

from boost_tracker.features.windows import CELLS, SPAN, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import SMALLEST_SIDE
from boost_tracker.trackers.common.tiles import nearest_tile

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
        # For each size whose round is under way: the box that it began with, and the tiles done.
        self._rounds: dict[int, tuple[Box, int]] = {}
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
        box, visit = self._rounds.pop(step, (last.grown(SIZE_STEP**step), 0))
        spent, ended = 0, False
        while spent < max(budget, 1) and not ended:
            windows, ended = self._tile(box, visit)
            self._rounds[step] = box, (visit := visit + 1)
            if ended:
                del self._rounds[step]
            yield windows
            spent += (windows.rows + SPAN) * (windows.columns + SPAN)
        return spent

    def _fits(self, last: Box, step: int) -> bool:
        _, _, w, h = last.grown(SIZE_STEP**step)
        return min(w, h) >= SMALLEST_SIDE and w <= self._width and h <= self._height

    def _grid(self, box: Box) -> tuple[int, int]:
        """How many tiles across and down."""
        across, down = self._width / box.w, self._height / box.h
        return math.ceil(across * CELLS / TILE), math.ceil(down * CELLS / TILE)

    def _tile(self, box: Box, visit: int) -> tuple[Windows, bool]:
        """The windows of a box's size for this visit, and whether they end the round."""
        _, _, w, h = box
        rung = round(math.log(w * h / self._area, SIZE_STEP) / 2)
        across, down = self._grids[min(max(rung, min(self._grids)), max(self._grids))]
        # Centres stay a quarter of a window inside the frame: further out, too little shows.
        area = Box(w / 4, h / 4, max(self._width - w / 2, 1), max(self._height - h / 2, 1))
        tile = nearest_tile(area, across, down, box.centre, visit)
        rows, columns = math.ceil(tile.h * CELLS / h), math.ceil(tile.w * CELLS / w)
        return Windows(Box.around(tile.x, tile.y, w, h), rows, columns), visit + 1 == across * down
