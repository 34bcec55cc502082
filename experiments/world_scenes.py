"""A person at 1.2 m/s, 2 to 4 m from a tilted, swaying camera on a moving base."""

import math
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from boost_tracker.sources.simulation import RATE, Mount, Pose2, Scene, View
from boost_tracker.sources.simulation.story import Story, Thing
from boost_tracker.world.rigid import Transform

SCENES = {
    "walk": "sets off and winds, with turns down to 1.5 m in radius",
    "hidden": "walks behind a wall",
    "cut in": "is hidden for 2 s by a stranger who walks a metre behind",
    "crossed": "is crossed by a stranger, 0.6 to 1.2 m in front",
    "passed": "is passed by a stranger, 0.6 to 1.2 m beyond",
}
SPEED = 1.2
SECONDS = 7.0
START = 1000.0
"""The first stamp."""
DEPTH_NOISE = 0.004
"""In metres at 1 m, so 6 cm at 4 m."""


class Take(NamedTuple):
    """One frame with the truth. `depth` is a message on every second frame, and otherwise None."""

    header: Any
    view: View
    depth: Any
    pose: Transform
    velocity: tuple[float, float, float]


class Filming:
    """One seeded variation of a scene. With `twin`, the stranger looks exactly like the person."""

    def __init__(self, scene: str, seed: int, twin: bool = False, width: int = 320) -> None:
        rng = np.random.default_rng(seed)
        self._times = times = np.arange(0, SECONDS + 1 / RATE, 1 / (4 * RATE))
        side, walls, others = rng.choice([-1, 1]), [], []
        speed = SPEED * np.clip(times - 0.3, 0, 1)
        if scene == "hidden":
            heading = np.full_like(times, side * math.pi / 2)
            gap = np.full_like(times, rng.uniform(3, 3.9))
            behind = np.zeros_like(times)
            walls = [((-0.6, side * 3.0), (-0.6, side * 4.05))]
        else:
            turning = rng.uniform(0.4, 0.8) if scene == "walk" else rng.uniform(0, 0.3)
            heading = side * turning * (1 - np.cos(np.clip(times - 1, 0, None)))
            gap = 3.25 + 0.75 * np.sin(0.4 * times + rng.uniform(0, math.tau))
            gap -= rng.uniform(0, 0.5) * (scene == "walk")
            behind = 0.7 * heading
        person = np.cumsum(speed * np.exp(1j * heading)) * times[1]
        sight = np.exp(1j * behind)
        self._base = person - gap * sight
        self._yaw = behind + 0.2 * np.sin(1.5 * times + rng.uniform(0, math.tau))
        if scene == "cut in":
            aside, nearer = np.interp(times, (1, 2.6, 4.6, 6.2), (1.9, 0, 0, -1.9)), 1.0
        else:
            aside, nearer = SPEED * (3.5 - times), rng.uniform(0.6, 1.2)
        if scene not in ("walk", "hidden"):
            place = person + sight * (
                1j * side * aside - (-nearer if scene == "passed" else nearer)
            )
            others = [Thing("person" if twin else "stranger", 1.75, self._route(place))]
        height = rng.uniform(0.4, 1.5)
        pitch = math.atan2(height - 0.85, 3) + rng.uniform(-0.07, 0.07)
        self._mount = Mount(0.1, 0, height, rng.uniform(-0.05, 0.05), pitch)
        story = Story(Thing("person", 1.7, self._route(person)), SECONDS, others, walls)
        self.scene = Scene(width, width * 3 // 4, seed % 2, story, self._mount, DEPTH_NOISE)

    @classmethod
    def still(cls, scene: Scene) -> "Filming":
        """Any scene, from a camera that does not move."""
        filming = cls("walk", 0)
        filming.scene, filming._mount = scene, None
        filming._base, filming._yaw = 0 * filming._base, 0 * filming._yaw
        return filming

    @property
    def info(self) -> Any:
        """The fields of a CameraInfo."""
        c = self.scene.camera
        return SimpleNamespace(
            header=SimpleNamespace(frame_id="camera_optical"),
            width=c.width,
            height=c.height,
            k=[c.fx, 0.0, c.cx, 0.0, c.fy, c.cy, 0.0, 0.0, 1.0],
            p=[0.0] * 12,
            d=[],
            distortion_model="plumb_bob",
            binning_x=0,
            binning_y=0,
            roi=SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
        )

    def __iter__(self) -> Iterator[Take]:
        for index in range(round(self.scene.story.duration * RATE)):
            seconds, base = index / RATE, self._base[4 * index]
            pose = Pose2(base.real, base.imag, self._yaw[4 * index])
            if self._mount is not None:
                pitch = self._mount.pitch + 0.02 * math.sin(7 * seconds)
                self.scene.optical = self._mount._replace(pitch=pitch).matrix
            view, matrix = self.scene.view(seconds, pose), pose.matrix @ self.scene.optical
            sec, nanosec = divmod(round((START + seconds) * 1e9), 10**9)
            header = SimpleNamespace(
                stamp=SimpleNamespace(sec=sec, nanosec=nanosec), frame_id="camera_optical"
            )
            rows, columns = view.depth.shape
            depth = SimpleNamespace(
                header=header,
                width=columns,
                height=rows,
                step=2 * columns,
                encoding="16UC1",
                is_bigendian=False,
                data=view.depth.tobytes(),
            )
            yield Take(
                header,
                view,
                None if index % 2 else depth,
                Transform(matrix[:3, :3], matrix[:3, 3]),
                (*self.scene.story.target.velocity(seconds), 0.0),
            )

    def _route(self, places: Any) -> list[tuple[float, float, float]]:
        return list(zip(self._times, places.real, places.imag, strict=True))
