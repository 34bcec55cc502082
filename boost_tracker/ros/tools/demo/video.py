"""The demo's video: the tracker's overlay, beside a map from above."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from boost_tracker.control.pose import Point
from boost_tracker.files import staged
from boost_tracker.imaging.compressed import decompress
from boost_tracker.imaging.drawing import Colour
from boost_tracker.ros.tools.demo.verdict import CAMERA_AHEAD, RADIUS, Recording, Step
from boost_tracker.sources.simulation import RATE
from boost_tracker.sources.simulation.story import BODY_RADIUS, TOUR
from boost_tracker.sources.videos import video_writer

_MAP_SIDE = 12.0
"""Metres."""
_MAP_CORNER = -0.7, 8.3
"""The place at the top left of the map."""
_FINE = 4
"""Bits of a pixel with which the map is drawn."""
_PAPER, _INK, _BEAM, _ROBOT = (245, 245, 245), (70, 70, 70), (245, 228, 205), (178, 114, 0)
_COLOURS = {"person": (30, 110, 235), "stranger": (95, 140, 45), "box": (120, 70, 110)}
_STATES = {"following": (80, 130, 0), "searching": (0, 130, 190), "blocked": (30, 30, 200)}
_ANIMATION_SIZE = 560, 240
_ANIMATION_STEP = 4
"""The animation has one of so many frames."""


def write_video(run: Recording, path: Path) -> None:
    """Write the video, and beside it a still and a small animation of the same name."""
    small = []
    height, width = next(_frames(run)).shape[:2]
    with video_writer(path, RATE, (width, height)) as write:
        for number, frame in enumerate(_frames(run)):
            write(frame)
            if number % _ANIMATION_STEP == 0:
                shrunk = cv2.resize(frame, _ANIMATION_SIZE, interpolation=cv2.INTER_AREA)
                small.append(Image.fromarray(shrunk[..., ::-1].copy()))
    with staged(path.with_suffix(".jpg")) as new:
        small[len(small) * 3 // 4].save(new)
    with staged(path.with_suffix(".webp")) as new:
        duration = 1000 * _ANIMATION_STEP // RATE
        small[0].save(new, save_all=True, append_images=small[1:], duration=duration, quality=35)


def _frames(run: Recording) -> Iterator[NDArray[np.uint8]]:
    stamps = sorted(run.overlays)
    for number, step in enumerate(run.steps):
        newest = stamps[max(int(np.searchsorted(stamps, step.stamp, "right")) - 1, 0)]
        view = decompress(run.overlays[newest])
        yield np.hstack([view, _map(run.steps[: number + 1], len(view))])


def _map(steps: Sequence[Step], side: int) -> NDArray[np.uint8]:
    """The last of the steps, with the tracks of the person and the robot."""
    canvas: Any = np.full((side, side, 3), _PAPER, np.uint8)
    now, scale, pen = steps[-1], side / _MAP_SIDE * 2**_FINE, max(side // 240, 1)

    def pixels(places: Iterable[Point]) -> list[NDArray[np.int32]]:
        return [((np.array(list(places)) - _MAP_CORNER) * (scale, -scale)).astype(np.int32)]

    def line(places: Iterable[Point], colour: Colour, width: int = pen) -> None:
        cv2.polylines(canvas, pixels(places), False, colour, width, cv2.LINE_AA, _FINE)

    def disc(place: Point, radius: float, colour: Colour) -> None:
        centre = pixels([place])[0][0].tolist()
        cv2.circle(canvas, centre, round(radius * scale), colour, -1, cv2.LINE_AA, _FINE)

    beam = [now.pose.place(*each) for each in ((CAMERA_AHEAD, 0), (1.3, 1), (1.3, -1))]
    cv2.fillPoly(canvas, pixels(beam), _BEAM, cv2.LINE_AA, _FINE)
    for wall in TOUR.walls:
        line(wall, _INK, 2 * pen)
    line((TOUR.target.at(step.seconds) for step in steps[::3]), _COLOURS["person"])
    line((step.pose[:2] for step in steps[::3]), _ROBOT)
    for thing in (TOUR.target, *TOUR.others):
        if thing.look == "box":
            outline = pixels(corner for corner, _ in thing.sides(now.seconds))
            cv2.fillPoly(canvas, outline, _COLOURS["box"], cv2.LINE_AA, _FINE)
        else:
            disc(thing.at(now.seconds), BODY_RADIUS, _COLOURS[thing.look])
    disc(now.pose[:2], RADIUS, _ROBOT)
    text = f"{now.state}  {now.speed:.1f} m/s"
    corner, font = (side // 30, side - side // 30), cv2.FONT_HERSHEY_SIMPLEX
    colour = _STATES.get(now.state, _INK)
    cv2.putText(canvas, text, corner, font, side / 500, colour, pen, cv2.LINE_AA)
    return np.asarray(canvas)
