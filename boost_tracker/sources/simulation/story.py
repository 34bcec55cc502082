"""What stands in the simulated hall, and how it moves."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from boost_tracker.control.pose import Point

Route = Sequence[tuple[float, float, float]]
"""Rows of seconds, x and y, joined by straight lines. The first and the last place are held."""
Wall = tuple[Point, Point]

BODY_RADIUS = 0.22
"""Metres round a walker that a robot must not enter."""


class Thing(NamedTuple):
    """A walker or an obstacle.

    Attributes:
        look: A name in `scenery.pictures`. "box" is a cube; the others are cut-outs that stand
            upright and face the camera.
        height: In metres.
    """

    look: str
    height: float
    route: Route

    def at(self, seconds: float) -> Point:
        """Where it stands."""
        after = bisect_right(self.route, (seconds, math.inf))
        if not 0 < after < len(self.route):
            return self.route[max(after - 1, 0)][1:]
        (t0, x0, y0), (t1, x1, y1) = self.route[after - 1 : after + 1]
        share = (seconds - t0) / (t1 - t0)
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0)

    def velocity(self, seconds: float) -> Point:
        """In m/s."""
        (x0, y0), (x1, y1) = self.at(seconds - 0.005), self.at(seconds + 0.005)
        return (x1 - x0) * 100, (y1 - y0) * 100

    def sides(self, seconds: float) -> list[Wall]:
        """The outline of a box."""
        (x, y), half = self.at(seconds), self.height / 2
        signs = (-1, 1), (-1, -1), (1, -1), (1, 1), (-1, 1)
        return list(pairwise((x + i * half, y + j * half) for i, j in signs))


@dataclass(frozen=True)
class Story:
    """A hall and what happens in it.

    Attributes:
        duration: Seconds after which nothing more happens.
        light: Rows of seconds and brightness.
        radius: Of the hall's round outer wall, in metres.
    """

    target: Thing
    duration: float
    others: Sequence[Thing] = ()
    walls: Sequence[Wall] = ()
    light: Sequence[tuple[float, float]] = ((0.0, 1.0),)
    radius: float = 26.0

    def clearance(self, seconds: float, place: Point) -> float:
        """Metres from a place on the floor to the nearest wall, box or body."""
        walls, nearest = list(self.walls), math.inf
        for thing in (self.target, *self.others):
            if thing.look == "box":
                walls += thing.sides(seconds)
            else:
                nearest = min(nearest, math.dist(place, thing.at(seconds)) - BODY_RADIUS)
        return min([nearest, *(distance_to(wall, place) for wall in walls)])


def walk(places: Sequence[Point], speed: float = 1.2, start: float = 0.0) -> Route:
    """The route through these places at `speed` m/s, setting off at `start` seconds."""
    route = [(start, *places[0])]
    for last, place in pairwise(places):
        route.append((route[-1][0] + math.dist(last, place) / speed, *place))
    return route


def distance_to(wall: Wall, place: Point) -> float:
    """From a place to the nearest point of a line segment."""
    ((x0, y0), (x1, y1)), (x, y) = wall, place
    dx, dy = x1 - x0, y1 - y0
    share = min(max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy or 1.0), 0.0), 1.0)
    return math.hypot(x0 + share * dx - x, y0 + share * dy - y)


_TOY_ROUTE = [
    (1, 2.0, 0.0),
    (3, 2.6, 0.0),
    (5, 3.2, 0.5),
    (7, 3.7, 1.0),
    (9, 4.3, 1.2),
    (12, 4.8, 1.3),
    (15, 5.6, 0.8),
    (18, 6.1, 0.0),
]
_FENCE_ROUTE = [(7, 3.4, 3.6), (9.5, 3.85, 1.2), (11, 3.9, 0.95), (13.5, 3.9, -1.8)]
_CLUTTER = [(3.2, -1.3), (5.0, -1.6), (7.6, -0.6), (7.0, 1.4), (6.0, 2.6), (4.8, 3.4), (8.0, -2.6)]

TOY = Story(
    Thing("toy", 0.7, _TOY_ROUTE),
    duration=21.0,
    others=[
        Thing("fence", 1.2, _FENCE_ROUTE),
        *(Thing(f"crate{n}", 0.5 + n * 3 % 7 / 15, [(0, *at)]) for n, at in enumerate(_CLUTTER)),
    ],
    light=[(4, 1.0), (6, 0.65), (13, 0.65), (15, 1.1)],
    radius=13.0,
)
"""A toy sets off, turns left while the light dims, is hidden by a fence, turns right and stops."""

_CIRCUIT = [
    *walk([(2.4, 0), (8.7, 0), (9, 0.3), (9, 3.45)], start=1.0),
    (10.6, 9, 4.3),
    *walk([(9, 4.3), (9, 6.8)], start=12.0),
    *walk([(9, 6.8), (9, 8), (0, 8), (0, 0), (2.4, 0)], speed=1.0, start=19.0),
]
_BLOCK = [(0.7, 0.7), (8.3, 0.7), (8.3, 7.3), (0.7, 7.3), (0.7, 0.7)]

TOUR = Story(
    Thing("person", 1.7, _CIRCUIT),
    duration=19.0,
    others=[
        Thing("stranger", 1.8, [(1, 2.2, -1.6), (3.2, 4.4, 0), (4.4, 5.85, 0), (7, 7.6, -2.6)]),
        Thing("box", 0.5, [(11.2, 10.2, 3.75), (12, 9, 3.75), (15, 9, 3.75), (16, 10.2, 3.75)]),
    ],
    walls=[*pairwise(_BLOCK), ((10.8, -3), (10.8, 10))],
)
"""A stranger cuts in, the person turns a corner, and a crate is pushed in the way and out again.

After `duration` the person walks on round the block, back to the start.
"""
