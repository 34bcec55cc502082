"""Obstacles from a depth image."""

import math
from typing import Any

import numpy as np
from numba import float32, float64
from numpy.typing import NDArray

from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import Matrix, Point, Pose2, wrapped
from boost_tracker.control.readings import (
    BODY,
    CELL,
    COLUMNS,
    FLOOR_SLOPE,
    LIFETIME,
    MIN_RETURNS,
    RANGE,
    TARGET_RADIUS,
    Points,
    Sector,
    Verdict,
    apart,
    verdict,
)
from boost_tracker.kernels import inlined, kernel, reads
from boost_tracker.world.camera import Camera, Vector

_SAMPLES = 160
"""Depth is thinned to at most this many columns, which still shows a table's leg at 2 m."""
_CELLS = 256
"""The grid wraps round after this many, which is more than twice the range."""
_RIM = 2
"""Samples. A place must be this far inside the image to be judged, for the pose may be off."""
_TOO_NEAR = 0.9
"""Metres. Within this, a hole may be something too near for the camera to measure."""
_MAX_STANDOFF = 1.5
_LEAST_SLOPE = 0.3
"""A camera that hardly looks up is not held back by all that it sees above itself."""
_ANCHOR_CELLS = 5
"""How far an obstacle may be from its anchor: a foot is this near to its leg."""
_LAYER = 0.3
"""Metres of height. A square is remembered once for each, so a walker does not erase a box."""
_STIR_CELLS = 8
"""Something this near to a place that was just left, and at its height, is what left it."""
_MOVING_LIFETIME = 0.4
"""Seconds for which something that moves is remembered."""
_UNKNOWN, _GONE, _IN_VIEW = range(3)
"""Hidden or near the image's edge; seen through; shown well enough to need no memory."""
_DEPTH, _MATRIX, _VECTOR = reads(float32, 2), reads(float64, 2), reads(float64, 1)


class DepthReading:
    """A depth image, which is taken to be free of distortion."""

    def __init__(self, depth: NDArray[Any], camera: Camera, mount: Matrix) -> None:
        """`depth` is uint16 millimetres or float32 metres, of any size that covers the camera's
        view. `mount` leads from the optical frame to the base's."""
        rows, columns = depth.shape
        step = math.ceil(columns / _SAMPLES)
        unit = np.float32(0.001 if depth.dtype == np.uint16 else 1.0)
        self._depth = np.multiply(depth[::step, ::step], unit, dtype=np.float32, order="C")
        across, down = columns / camera.width, rows / camera.height
        cx, cy = (camera.cx + 0.5) * across - 0.5, (camera.cy + 0.5) * down - 0.5
        self._lens = np.array([camera.fx * across, camera.fy * down, cx, cy]) / step
        self._mount = mount
        # The middles of the image's edges bound the view, however the camera is rolled.
        x, y = camera.width / camera.fx / 2, camera.height / camera.fy / 2
        edges = (
            np.array([[x, 0, 1], [-x, 0, 1], [0, y, 1], [0, -y, 1]]) @ mount[:3, :3].T
        ).tolist()
        middle = math.atan2(mount[1, 2], mount[0, 2])
        self.sector = Sector(middle, max(wrapped(math.atan2(y, x) - middle) for x, y, _ in edges))
        elevations = [math.atan2(z, math.hypot(x, y)) for x, y, z in edges]
        inset = 0.1 * (max(elevations) - min(elevations))
        self._slopes = math.tan(-min(elevations) - inset), math.tan(max(elevations) - inset)
        self.blind = _measured_share(self._depth) < MIN_RETURNS

    def obstacles(
        self, known: Points, pose: Pose2, target: Point, options: FollowerOptions
    ) -> tuple[Points, Points]:
        camera = pose.matrix @ self._mount
        size = options.robot_length / 2, options.robot_width / 2, options.robot_height
        limits = np.array([*size, options.min_obstacle_height, *self._slopes])
        view = self._depth, self._lens, camera, *target
        seen, on_target = apart(_obstacles_in_view(self._mount, limits, *view), target)
        return _merged(seen, known, *view), on_target

    def look(self, place: Vector, pose: Pose2) -> Verdict:
        camera = pose.matrix @ self._mount
        # The part of the target that is nearest to the camera's height stays in view the longest.
        height = min(max(camera[2, 3], 0.6 * place[2]), 1.4 * place[2])
        aside = Pose2(*place[:2], math.atan2(place[1] - camera[1, 3], place[0] - camera[0, 3]))
        offsets = np.linspace(-BODY, BODY, 9)
        probes = [(*aside.place(0, left), z) for left in offsets for z in (height, *place[2:])]
        x, y, z = ((probes - camera[:3, 3]) @ camera[:3, :3]).T
        fx, fy, cx, cy = self._lens
        u, v = (np.rint(f * a / np.maximum(z, 1e-3) + c) for f, a, c in ((fx, x, cx), (fy, y, cy)))
        rows, columns = self._depth.shape
        inside = (z > 0) & (u >= 0) & (u < columns) & (v >= 0) & (v < rows)
        depth = self._depth[v[inside].astype(int), u[inside].astype(int)]
        return verdict(
            np.where(depth > 0, depth, np.inf) - z[inside], len(offsets) * (1 + inside[1::2].any())
        )


@inlined
def _measured(depth: float) -> bool:
    return 0.02 < depth < 100.0


@inlined
def _noise(depth: float) -> float:
    """Metres within which two depths are of one surface."""
    return 0.04 + 0.04 * depth


@inlined
def _cell(metres: float) -> int:
    return int(np.floor(metres / CELL)) % _CELLS


@inlined
def _layer(height: float) -> int:
    return 1 << min(max(int(height / _LAYER), 0), 7)


@inlined
def _moved(matrix: Any, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
    )


@inlined
def _pixel(camera: Any, lens: Any, x: float, y: float, z: float) -> tuple[int, int, float]:
    """The row, column and depth of a place in the fixed frame."""
    x, y, z = x - camera[0, 3], y - camera[1, 3], z - camera[2, 3]
    right = camera[0, 0] * x + camera[1, 0] * y + camera[2, 0] * z
    down = camera[0, 1] * x + camera[1, 1] * y + camera[2, 1] * z
    depth = camera[0, 2] * x + camera[1, 2] * y + camera[2, 2] * z
    if depth < 0.02:
        return -1, -1, depth
    return round(lens[1] * down / depth + lens[3]), round(lens[0] * right / depth + lens[2]), depth


@kernel(float64(_DEPTH))
def _measured_share(depth: Any) -> float:
    count = 0
    for value in depth.flat:
        count += _measured(value)
    return float(count / depth.size)


@kernel(float64[:, ::1](_MATRIX, _VECTOR, _DEPTH, _VECTOR, _MATRIX, float64, float64))
def _obstacles_in_view(
    mount: Any, limits: Any, depth: Any, lens: Any, camera: Any, target_x: float, target_y: float
) -> Any:
    """One obstacle for each square of floor with something on it.

    Of several points, the one nearest to the camera's height stays in view the longest. So that
    one stands for its square, and is the anchor of the squares round it.
    """
    half_length, half_width, top, floor, below, above = limits
    rows, columns = depth.shape
    best = np.empty((depth.size, 2, 4))  # for each square: in the way, and at any height
    squares, count = np.full((_CELLS, _CELLS), -1, np.int32), 0
    for row in range(_RIM, rows - _RIM):
        for column in range(_RIM, columns - _RIM):
            z = depth[row, column]
            if not (_measured(z) and z < RANGE):
                continue
            x, y = (column - lens[2]) / lens[0] * z, (row - lens[3]) / lens[1] * z
            ahead, left, height = _moved(mount, x, y, z)
            body = abs(ahead) < half_length and abs(left) < half_width
            if body or height < floor + FLOOR_SLOPE * math.sqrt(x * x + y * y + z * z):
                continue
            agreeing = 0
            for v in range(row - 1, row + 2):
                for u in range(column - 1, column + 2):
                    agreeing += abs(depth[v, u] - z) < _noise(z)
            if agreeing < 3:
                continue  # a speckle
            x, y, _ = _moved(camera, x, y, z)
            rise, square = abs(height - mount[2, 3]), squares[_cell(x), _cell(y)]
            if square < 0:
                square = squares[_cell(x), _cell(y)] = count
                best[square, 0, 3] = best[square, 1, 3] = np.inf
                count += 1
            for kind in range(int(height >= top), 2):
                if rise < best[square, kind, 3]:
                    best[square, kind] = x, y, height, rise
    points, found = np.empty((count, COLUMNS)), 0
    for square in range(count):
        x, y, height, rise = best[square, 0]
        if rise == np.inf:
            continue
        anchor, least = square, best[square, 1, 3] - CELL
        for i in range(_cell(x) - _ANCHOR_CELLS, _cell(x) + _ANCHOR_CELLS + 1):
            for j in range(_cell(y) - _ANCHOR_CELLS, _cell(y) + _ANCHOR_CELLS + 1):
                other = squares[i % _CELLS, j % _CELLS]
                if other >= 0 and best[other, 1, 3] < least:
                    dx, dy = best[other, 1, 0] - target_x, best[other, 1, 1] - target_y
                    if math.hypot(dx, dy) > TARGET_RADIUS:
                        anchor, least = other, best[other, 1, 3]
        anchor_x, anchor_y, anchor_z, rise = best[anchor, 1]
        slope = max(above, _LEAST_SLOPE) if anchor_z > mount[2, 3] else max(below, 1e-3)
        standoff = min(rise / slope, _MAX_STANDOFF)
        points[found] = x, y, height, standoff, anchor_x, anchor_y, anchor_z, np.inf
        found += 1
    return points[:found]


@inlined
def _sight(depth: Any, lens: Any, camera: Any, x: float, y: float, height: float) -> int:
    """What this image says of a place where something was."""
    rows, columns = depth.shape
    row, column, z = _pixel(camera, lens, x, y, height)
    inset = min(row, column, rows - 1 - row, columns - 1 - column)
    if inset < _RIM:
        return _UNKNOWN
    nearest = np.inf
    for v in range(row - _RIM, row + _RIM + 1):
        for u in range(column - _RIM, column + _RIM + 1):
            nearest = min(nearest, depth[v, u]) if _measured(depth[v, u]) else nearest
    if nearest == np.inf and z < _TOO_NEAR:
        # If the holes are only distance, the floor shows below them.
        for drop in (0.2, 0.4, 0.6, 0.8):
            v, u, _ = _pixel(camera, lens, x, y, height - drop * z)
            if 0 <= v < rows and 0 <= u < columns and _measured(depth[v, u]):
                return _GONE if depth[v, u] > z + _noise(z) else _UNKNOWN
        return _UNKNOWN
    if nearest > z + _noise(z):
        return _GONE
    return _IN_VIEW if inset > 3 * _RIM and depth[row, column] > z - _noise(z) else _UNKNOWN


@kernel(float64[:, ::1](_MATRIX, _MATRIX, _DEPTH, _VECTOR, _MATRIX, float64, float64))
def _merged(
    seen: Any, known: Any, depth: Any, lens: Any, camera: Any, target_x: float, target_y: float
) -> Any:
    """The obstacles in view, and the known ones that are not, with no two in one place."""
    # A bit for each layer of each square: whether it holds a point, and whether one left nearby.
    taken, stirred = np.zeros((_CELLS, _CELLS), np.uint8), np.zeros((_CELLS, _CELLS), np.uint8)
    keep = np.zeros(len(known), np.bool_)
    for n in range(len(known)):
        x, y, height, _, anchor_x, anchor_y, anchor_z, lifetime = known[n]
        sight = _sight(depth, lens, camera, x, y, height)
        if sight == _GONE:
            for i in range(_cell(x) - _STIR_CELLS, _cell(x) + _STIR_CELLS + 1):
                for j in range(_cell(y) - _STIR_CELLS, _cell(y) + _STIR_CELLS + 1):
                    stirred[i % _CELLS, j % _CELLS] |= _layer(height)
        # What is seen on the target is not remembered, so it cannot replace what is.
        elif sight == _UNKNOWN or math.hypot(x - target_x, y - target_y) < TARGET_RADIUS:
            near = math.hypot(x - camera[0, 3], y - camera[1, 3]) < RANGE
            anchor = _sight(depth, lens, camera, anchor_x, anchor_y, anchor_z)
            keep[n] = near and lifetime > 0 and anchor != _GONE
    points, count = np.empty((len(seen) + len(known), COLUMNS)), len(seen)
    for n in range(len(seen)):
        points[n], layer, i, j = seen[n], _layer(seen[n, 2]), _cell(seen[n, 0]), _cell(seen[n, 1])
        if stirred[i, j] & layer and seen[n, 2] > _LAYER:  # a low box may lie among feet
            points[n, LIFETIME] = _MOVING_LIFETIME
        else:
            taken[i, j] |= layer
    for n in range(len(known)):
        layer, i, j = _layer(known[n, 2]), _cell(known[n, 0]), _cell(known[n, 1])
        if keep[n] and not taken[i, j] & layer:
            taken[i, j] |= layer if known[n, LIFETIME] == np.inf else 0
            points[count] = known[n]
            count += 1
    return points[:count]
