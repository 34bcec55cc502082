"""What a camera or a laser scanner on a robot sees of a story."""

import math
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.control.pose import OPTICAL, Matrix, Pose2
from boost_tracker.geometry import Box
from boost_tracker.sources.simulation import scenery
from boost_tracker.sources.simulation.rendering import Face, Renderer
from boost_tracker.sources.simulation.story import BODY_RADIUS, TOY, Story, Thing, Wall
from boost_tracker.world.camera import Camera, Vector

RATE = 30
"""Frames a second."""
MIN_VISIBLE = 0.25
"""With less of it in view, the target counts as absent."""

_HALL_HEIGHT = 7.5
_HALL_SIDES = 32
_WALL_HEIGHT = 2.4
_TILES_PER_METRE = 0.8
_NEAR = 0.15
"""Metres. Nearer than this, the camera measures no depth."""
_STEPS_PER_SECOND = 1.8
_HOLES = 0.02
"""The share of noisy depth that is missing."""
_NOISE_ROWS = 61
"""Each frame takes its noise from another of this many rows of one stored image."""


class Mount(NamedTuple):
    """A camera on a base, as in a URDF: metres, then radians. A positive pitch looks down."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.55
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0

    @property
    def matrix(self) -> Matrix:
        """From the optical frame to the base's."""
        roll, pitch, yaw = (cv2.Rodrigues(axis)[0] for axis in np.diag(np.array(self[3:], float)))
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = yaw @ pitch @ roll, self[:3]
        return matrix @ OPTICAL


class View(NamedTuple):
    """One frame, and the truth about the target in it.

    Attributes:
        pixels: BGR (H, W, 3).
        depth: (H, W) millimetres along the optical axis; 0 is a hole.
        box: The part of the target's box inside the frame; None while it is absent.
        distance: Metres over the floor, from the camera.
        visible: The share of the target that is in view.
        position: The middle of the target, in the world.
        others: The boxes of the other things that are in view, by their look.
    """

    pixels: NDArray[np.uint8]
    depth: NDArray[np.uint16]
    box: Box | None
    distance: float
    visible: float
    position: Vector
    others: dict[str, Box]


class Scene:
    """A story, seen from a robot. The same seed, time and pose give the same view.

    Attributes:
        optical: From the camera's optical frame to the base's. A gimbal may change it.
    """

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        seed: int = 0,
        story: Story = TOY,
        mount: Mount = Mount(),  # noqa: B008 (immutable)
        depth_noise: float = 0.0,
        focal: float = 0.8,
    ) -> None:
        """`depth_noise` is the depth's standard deviation at 1 m. It grows with the square of the
        range, as a stereo camera's does, and brings holes. `focal` is in image widths."""
        focal *= width
        self.camera = Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
        self.story, self.optical = story, mount.matrix
        self._seed, self._depth_noise = seed, depth_noise
        self._renderer = _renderer(seed)
        self._fixtures = np.array(self._building())

    def view(self, seconds: float, pose: Pose2 = Pose2(), colour: bool = True) -> View:  # noqa: B008
        """What the camera sees at this time, with the base at this pose.

        Without `colour` the pixels are empty, which is quicker.
        """
        story, camera = self.story, pose.matrix @ self.optical
        things = [thing for thing in (story.target, *story.others) if thing.look != "box"]
        faces = [self._cut_out(thing, seconds, camera) for thing in things]
        for thing in story.others:
            faces += self._cube(thing, seconds) if thing.look == "box" else []
        nearness, owner, places = self._renderer.trace(
            np.concatenate([faces, self._fixtures]), self.camera, camera
        )
        row = round(seconds * RATE) * 17 % _NOISE_ROWS
        rows = slice(row, row + len(owner))
        pixels: NDArray[np.uint8] = np.empty((0, 0, 3), np.uint8)
        (box, visible), others = self._outline(faces[0], story.target, owner == 0, camera), {}
        if colour:
            times, levels = np.transpose(story.light)
            light = float(np.interp(seconds, times, levels))
            pixels = self._renderer.colours(places)
            cv2.addWeighted(pixels, light, self._grain[rows], 1, -2, dst=pixels)
            for number, thing in enumerate(things[1:], 1):
                if other := self._outline(faces[number], thing, owner == number, camera)[0]:
                    others[thing.look] = other
        x, y = story.target.at(seconds)
        distance = math.hypot(x - camera[0, 3], y - camera[1, 3])
        position = x, y, story.target.height / 2
        return View(pixels, self._depth(nearness, rows), box, distance, visible, position, others)

    def scan(self, seconds: float, pose: Pose2, angles: NDArray[Any]) -> NDArray[np.float64]:
        """A laser's ranges at these bearings from the base, near the floor; inf for no echo."""
        walls = list(self.story.walls)
        for thing in (self.story.target, *self.story.others):
            facing = Pose2(*thing.at(seconds), pose.yaw + pose.bearing(*thing.at(seconds)))
            body = facing.place(0, BODY_RADIUS), facing.place(0, -BODY_RADIUS)
            walls += thing.sides(seconds) if thing.look == "box" else [body]
        ends = np.array([[complex(*pose.sees(*end)) for end in wall] for wall in walls])
        start, end = ends.T[..., None] * np.exp(-1j * angles)  # each ray is now the real axis
        with np.errstate(all="ignore"):
            ranges = start.real + (end - start).real * start.imag / (start - end).imag
        hit = (start.imag * end.imag <= 0) & (ranges > 0)
        return np.array(np.where(hit, ranges, np.inf).min(axis=0))

    @cached_property
    def _grain(self) -> NDArray[np.uint8]:
        size = self.camera.height + _NOISE_ROWS, self.camera.width, 3
        return np.random.default_rng(self._seed).integers(0, 5, size, np.uint8)

    @cached_property
    def _disparity_error(self) -> NDArray[Any]:
        """In 1/m: half of its variance in each pixel, half in patches. Infinite in a hole."""
        rng = np.random.default_rng(self._seed)
        rows, columns = self.camera.height + _NOISE_ROWS, self.camera.width
        coarse = rng.normal(size=(rows * 32 // columns, 32))
        patches = cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_NEAREST)
        error = (rng.normal(size=patches.shape) + patches) * self._depth_noise / math.sqrt(2)
        return np.where(rng.random(error.shape) < _HOLES, np.inf, error).astype(np.float32)

    def _depth(self, nearness: NDArray[np.float32], rows: slice) -> Any:
        if self._depth_noise:
            nearness = nearness + self._disparity_error[rows]
        measured = (nearness > 1000 / 65535) & (nearness < 1 / _NEAR)
        return (1000 / np.where(measured, nearness, np.inf) + 0.5).astype(np.uint16)

    def _outline(
        self, face: Face, thing: Thing, shown: NDArray[np.bool_], pose: Matrix
    ) -> tuple[Box | None, float]:
        """A cut-out's box, and the share of it that is in view."""
        camera, count = self.camera, np.count_nonzero(shown)
        corners = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]]) @ np.reshape(
            face[:9], (3, 3)
        )
        points = ((corners - pose[:3, 3]) @ pose[:3, :3]).tolist()
        if not count or min(z for _, _, z in points) < _NEAR:
            return None, 0.0
        u = [camera.cx + 0.5 + camera.fx * x / z for x, _, z in points]
        v = [camera.cy + 0.5 + camera.fy * y / z for _, y, z in points]
        area = abs((u[2] - u[0]) * (v[3] - v[1]) - (u[3] - u[1]) * (v[2] - v[0])) / 2
        visible = min(float(count) / (area * _opacity(self._seed, thing.look)), 1.0)
        box = Box(min(u), min(v), max(u) - min(u), max(v) - min(v))
        return box.clipped(camera.width, camera.height) if visible >= MIN_VISIBLE else None, visible

    def _cut_out(self, thing: Thing, seconds: float, camera: Matrix) -> Face:
        boxes, walking = self._renderer.boxes, any(thing.velocity(seconds))
        stride = round(abs(seconds * _STEPS_PER_SECOND % 1 * 2 - 1) * (scenery.STRIDES - 1))
        picture = boxes.get(f"{thing.look}{stride * walking}", boxes[thing.look])
        facing = Pose2(*thing.at(seconds), math.atan2(camera[1, 2], camera[0, 2]))
        half = thing.height * picture.w / picture.h / 2
        return _upright((facing.place(0, half), facing.place(0, -half)), thing.height, picture)

    def _cube(self, thing: Thing, seconds: float) -> list[Face]:
        picture, side, sides = self._renderer.boxes["crate0"], thing.height, thing.sides(seconds)
        lid = (*sides[1][0], side, side, 0, 0, 0, side, 0, *picture, 1, 1)
        return [lid, *(_upright(wall, side, picture) for wall in sides)]

    def _building(self) -> list[Face]:
        """The inner walls, the round outer one and the floor."""
        boxes, radius = self._renderer.boxes, self.story.radius
        panel, hall = boxes["panel"], boxes["hall"]
        faces = [
            _upright(wall, _WALL_HEIGHT, panel, math.dist(*wall) / _WALL_HEIGHT * panel.h / panel.w)
            for wall in self.story.walls
        ]
        angles = np.linspace(math.pi, -math.pi, _HALL_SIDES + 1)
        width = hall.w / _HALL_SIDES
        for n, wall in enumerate(pairwise(Pose2(yaw=each).place(radius, 0) for each in angles)):
            faces.append(
                _upright(wall, _HALL_HEIGHT, Box(hall.x + n * width, hall.y, width, hall.h))
            )
        side, tiles = 2 * radius, 2 * radius * _TILES_PER_METRE
        return [
            *faces,
            (-radius, -radius, 0, side, 0, 0, 0, side, 0, *boxes["floor"], tiles, tiles),
        ]


def _upright(wall: Wall, height: float, picture: Box, repeats: float = 1.0) -> Face:
    (x0, y0), (x1, y1) = wall
    return (x0, y0, height, x1 - x0, y1 - y0, 0, 0, 0, -height, *picture, repeats, 1)


@lru_cache(maxsize=1)
def _renderer(seed: int) -> Renderer:
    return Renderer(scenery.pictures(seed))


@lru_cache
def _opacity(seed: int, look: str) -> float:
    return float(scenery.pictures(seed)[look][..., 3].mean()) / 255
