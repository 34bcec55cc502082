"""A simulated hall, seen by an RGB-D camera that can be driven through it.

The target sets off, turns left while the light dims, is hidden by a passing fence, turns right and
stops. The world has x forward and y to the left of the robot's start, in metres.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.sources import scenery
from boost_tracker.world.camera import Camera

RATE = 30
"""Frames a second."""
DURATION = 21.0
"""Seconds after which nothing more happens."""
MIN_VISIBLE = 0.25
"""With less of it in view, the target counts as absent."""

_EYE_HEIGHT = 0.55
_HALL_RADIUS, _HALL_HEIGHT = 13.0, 7.5
_TILES_PER_METRE = 0.8
_NEAR = 0.15

# Seconds, then what holds at that time; straight lines join the rows.
_ROUTE = np.array(
    [
        (0, 2.0, 0.0),
        (1, 2.0, 0.0),
        (3, 2.6, 0.0),
        (5, 3.2, 0.5),
        (7, 3.7, 1.0),
        (9, 4.3, 1.2),
        (12, 4.8, 1.3),
        (15, 5.6, 0.8),
        (18, 6.1, 0.0),
    ]
)
_FENCE = np.array([(7, 3.4, 3.6), (9.5, 3.85, 1.2), (11, 3.9, 0.95), (13.5, 3.9, -1.8)])
_LIGHT = np.array([(4, 1.0), (6, 0.65), (13, 0.65), (15, 1.1)])
_CRATES = [(3.2, -1.3), (5.0, -1.6), (7.6, -0.6), (7.0, 1.4), (6.0, 2.6), (4.8, 3.4), (8.0, -2.6)]


class Pose2(NamedTuple):
    """Where the camera stands, and its heading in radians to the left."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def driven(self, forward: float, turn: float, seconds: float) -> "Pose2":
        """The pose of a differential drive after this long at these m/s and rad/s."""
        heading, step = self.yaw + turn * seconds / 2, forward * seconds
        x, y = self.x + step * math.cos(heading), self.y + step * math.sin(heading)
        return Pose2(x, y, self.yaw + turn * seconds)

    def sees(self, x: float, y: float) -> tuple[float, float]:
        """How far ahead a place is, and how far to the left."""
        dx, dy, cos, sin = x - self.x, y - self.y, math.cos(self.yaw), math.sin(self.yaw)
        return dx * cos + dy * sin, dy * cos - dx * sin


class View(NamedTuple):
    """One frame, and the truth about the target in it."""

    pixels: NDArray[np.uint8]
    depth: NDArray[np.uint16]
    """Millimetres along the optical axis."""
    box: Box | None
    distance: float
    """Metres over the floor."""
    visible: float
    """The share of the target that is in view."""


class _CutOut(NamedTuple):
    """A picture that stands on the floor and always faces the camera."""

    picture: scenery.Picture
    height: float
    x: float
    y: float


class Scene:
    """The hall. The same seed, time and pose give the same view."""

    def __init__(self, width: int = 640, height: int = 480, seed: int = 0) -> None:
        focal = 0.8 * width
        self.camera = Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
        rng = np.random.default_rng(seed)
        self._target, self._fence = scenery.target(rng), scenery.screen(rng)
        self._wall, self._floor = scenery.wall(rng), scenery.floor(rng)
        self._crates = [_CutOut(scenery.crate(rng), rng.uniform(0.5, 0.9), *at) for at in _CRATES]
        self._noise = rng.integers(0, 5, (height + 61, width, 3), np.uint8)
        self._right = ((np.arange(width) - self.camera.cx) / focal).astype(np.float32)
        self._down = ((np.arange(height) - self.camera.cy) / focal).astype(np.float32)[:, None]

    def view(self, seconds: float, pose: Pose2 = Pose2()) -> View:  # noqa: B008 (immutable)
        """What the camera sees from this pose at this time."""
        pixels, depth = self._hall(pose)
        target = _CutOut(self._target, 0.7, *_at(_ROUTE, seconds))
        things = [target, _CutOut(self._fence, 1.2, *_at(_FENCE, seconds)), *self._crates]
        box = None
        for thing in sorted(things, key=lambda thing: -pose.sees(thing.x, thing.y)[0]):
            drawn = self._draw(thing, pose, pixels, depth)
            box = drawn if thing is target else box
        ahead, left = pose.sees(target.x, target.y)
        visible = 0.0
        if box is not None:
            whole = box.area * float(self._target[..., 3].mean()) / 255
            box = box.clipped(self.camera.width, self.camera.height)
            shown = depth[_cells(box)] == _millimetres(ahead)
            visible = min(int(shown.sum()) / whole, 1.0)
        noise = self._noise[round(seconds * RATE) * 17 % 61 :][: len(pixels)]
        cv2.addWeighted(pixels, _at(_LIGHT, seconds)[0], noise, 1, -2, dst=pixels)
        box = box if visible >= MIN_VISIBLE else None
        return View(pixels, depth, box, math.hypot(ahead, left), visible)

    def _hall(self, pose: Pose2) -> tuple[NDArray[Any], NDArray[Any]]:
        """The round wall and the floor. Each column's ray advances (dx, dy) per metre of depth."""
        cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
        dx, dy = cos + self._right * sin, sin - self._right * cos
        square, along = dx * dx + dy * dy, pose.x * dx + pose.y * dy
        room = max(_HALL_RADIUS**2 - pose.x**2 - pose.y**2, 1.0)
        to_wall = (np.sqrt(along * along + square * room) - along) / square
        rows, columns = self._wall.shape[:2]
        u = (0.5 - np.arctan2(pose.y + to_wall * dy, pose.x + to_wall * dx) / math.tau) * columns
        v = (_HALL_HEIGHT - _EYE_HEIGHT + self._down * to_wall) * (rows / _HALL_HEIGHT)
        pixels = cv2.remap(
            self._wall, np.tile(u, (len(v), 1)), v, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        depth = np.tile(_millimetres(to_wall), (len(v), 1))

        below = slice(int(self.camera.cy) + 1, None)
        to_floor = _EYE_HEIGHT / self._down[below]
        scale = _TILES_PER_METRE * len(self._floor)
        u, v = ((start + to_floor * d) * scale for start, d in ((pose.x, dx), (pose.y, dy)))
        tiles = cv2.remap(self._floor, u, v, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
        cv2.copyTo(tiles, (to_floor < to_wall).view(np.uint8), pixels[below])
        np.minimum(depth[below], _millimetres(to_floor), out=depth[below])
        return pixels, depth

    def _draw(
        self, thing: _CutOut, pose: Pose2, pixels: NDArray[Any], depth: NDArray[Any]
    ) -> Box | None:
        """Paint a cut-out over what is there. Returns its whole box if any of it is in view."""
        camera, picture = self.camera, thing.picture
        ahead, left = pose.sees(thing.x, thing.y)
        if ahead < _NEAR:
            return None
        zoom = camera.fx / ahead
        box = Box.around(
            camera.cx + 0.5 - left * zoom,
            camera.cy + 0.5 + (_EYE_HEIGHT - thing.height / 2) * zoom,
            thing.height * zoom * picture.shape[1] / picture.shape[0],
            thing.height * zoom,
        )
        rows, columns = cells = _cells(box.clipped(camera.width, camera.height))
        if not depth[cells].size:
            return None
        while len(picture) > 1.5 * box.h and len(picture) > 8:
            picture = cv2.pyrDown(picture)
        sx, sy = picture.shape[1] / box.w, picture.shape[0] / box.h
        x0, y0 = (columns.start + 0.5 - box.x) * sx - 0.5, (rows.start + 0.5 - box.y) * sy - 0.5
        patch = cv2.warpAffine(
            picture,
            np.array([[sx, 0, x0], [0, sy, y0]]),
            depth[cells].shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        solid = patch[..., 3] > 127
        cv2.copyTo(cv2.cvtColor(patch, cv2.COLOR_BGRA2BGR), solid.view(np.uint8), pixels[cells])
        np.copyto(depth[cells], _millimetres(ahead), where=solid)
        return box


def footage(frames: int, width: int = 320, height: int = 240, seed: int = 0) -> Iterator[View]:
    """The first frames of the story, from a camera that knows the route and keeps up."""
    scene, pose = Scene(width, height, seed), Pose2()
    for index in range(frames):
        yield scene.view(index / RATE, pose)
        ahead, left = pose.sees(*_at(_ROUTE, index / RATE))
        pose = pose.driven(max(ahead - 1.7, 0.0), math.atan2(left, ahead), 1 / RATE)


def _at(table: NDArray[Any], seconds: float) -> list[float]:
    return [float(np.interp(seconds, table[:, 0], column)) for column in table.T[1:]]


def _cells(box: Box) -> tuple[slice, slice]:
    return slice(int(box.y), math.ceil(box.y + box.h)), slice(int(box.x), math.ceil(box.x + box.w))


def _millimetres(metres: Any) -> Any:
    return np.minimum(np.rint(metres * 1000), 65535).astype(np.uint16)
