import math

import pytest

from boost_tracker.geometry import Box
from boost_tracker.trackers.common.tiles import nearest_tile


@pytest.mark.parametrize("near", [(35, 35), (10, 20), (41.3, 27.7), (-100, 500)])
def test_a_round_takes_each_tile_once_and_the_nearest_first_even_among_ties(near):
    tiles = [nearest_tile(Box(10, 20, 50, 30), 5, 3, near, visit) for visit in range(16)]
    every = [Box(x, y, 10, 10) for x in range(10, 60, 10) for y in range(20, 50, 10)]
    assert sorted(tiles[:15]) == every and tiles[15] == tiles[0]
    distances = [round(math.dist(tile.centre, near), 9) for tile in tiles[:15]]
    assert distances == sorted(distances)
