"""The overlay that the node publishes and the command line writes to video."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box

Colour = tuple[int, int, int]

# BGR, from Okabe and Ito's palette, which colour-blind readers can tell apart.
PRIMARY: Colour = (66, 228, 240)
OTHER: Colour = (233, 180, 86)
LOST: Colour = (0, 94, 213)

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_MAX_ID_LENGTH = 24


class Mark(NamedTuple):
    """What is shown of one target. `box` is None while it is lost; `distance` is in metres."""

    id: str
    box: Box | None
    score: float
    primary: bool = False
    distance: float | None = None


def draw_overlay(
    pixels: NDArray[np.uint8], marks: Iterable[Mark], click: tuple[float, float] | None = None
) -> NDArray[np.uint8]:
    """A BGR copy of a frame with the visible targets, a list of the lost, and a first click."""
    grey = pixels.shape[2:] != (3,)
    canvas: NDArray[Any] = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if grey else pixels.copy()
    bottom = 0
    for mark in marks:
        name = mark.id[:_MAX_ID_LENGTH]
        if mark.box is None:
            bottom += draw_label(canvas, f"{name} lost", 0, bottom, LOST)
            continue
        distance = "" if mark.distance is None else f"  {mark.distance:.2f} m"
        colour = PRIMARY if mark.primary else OTHER
        draw_box(canvas, mark.box, colour, f"{name}  {mark.score:.2f}{distance}")
    if click is not None:
        point, pen = (round(click[0]), round(click[1])), _pen(canvas)
        cv2.drawMarker(canvas, point, PRIMARY, cv2.MARKER_CROSS, 12 * pen, pen)
    return canvas


def draw_box(canvas: NDArray[np.uint8], box: Box, colour: Colour, label: str = "") -> None:
    """Outline a box on a BGR image, in place, with its label above it."""
    x, y, w, h = box.clipped(canvas.shape[1], canvas.shape[0])
    if not (w > 0 and h > 0):
        return
    corners = (round(x), round(y)), (round(x + w) - 1, round(y + h) - 1)
    cv2.rectangle(canvas, *corners, colour, _pen(canvas))
    if label:
        draw_label(canvas, label, round(x), round(y), colour, above=True)


def draw_label(
    canvas: NDArray[np.uint8], text: str, x: int, y: int, colour: Colour, above: bool = False
) -> int:
    """Write on a plate below (x, y), or above it, kept inside the image. Returns its height."""
    text = "".join(c if " " <= c <= "~" else "?" for c in text)  # all that the font has
    pen = _pen(canvas)
    scale, stroke = 0.15 * (pen + 1), max(pen // 2, 1)
    (width, rise), drop = cv2.getTextSize(text, _FONT, scale, stroke)
    width, height = width + 2 * pen, rise + drop + 2 * pen
    x = max(min(x, canvas.shape[1] - width), 0)
    y = max(min(y - height * above, canvas.shape[0] - height), 0)
    canvas[y : y + height, x : x + width] = colour
    origin = x + pen, y + pen + rise
    cv2.putText(canvas, text, origin, _FONT, scale, (0, 0, 0), stroke, cv2.LINE_AA)
    return height


def _pen(canvas: NDArray[np.uint8]) -> int:
    """A line width that looks the same when frames of any size are fitted to a window."""
    return max(round(max(canvas.shape[:2]) / 400), 1)
