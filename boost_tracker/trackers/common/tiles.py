"""A search of the whole frame on a fixed budget: a tile at a time, the nearest first."""

import numpy as np

from boost_tracker.geometry import Box


def nearest_tile(area: Box, columns: int, rows: int, near: tuple[float, float], visit: int) -> Box:
    """The tile of an area to search on this visit, counted from 0.

    The area is cut into `columns` × `rows` equal tiles. Visits take them in order of distance from
    the point `near`, each once, and then start again.
    """
    w, h = area.w / columns, area.h / rows
    across = np.arange(columns) + 0.5 - (near[0] - area.x) / w
    down = np.arange(rows) + 0.5 - (near[1] - area.y) / h
    distances = np.add.outer(down * down, across * across).ravel()
    rank = visit % len(distances)
    distance = np.partition(distances, rank)[rank]
    tied = np.flatnonzero(distances == distance)
    row, column = divmod(int(tied[rank - np.count_nonzero(distances < distance)]), columns)
    return Box(area.x + column * w, area.y + row * h, w, h)
