"""The pictures that the simulated scene is built from, all BGRA."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[Any]
Colour = tuple[int, int, int]

STRIDES = 3
"""Pictures of a walker, from standing to the longest step."""


@lru_cache(maxsize=1)
def pictures(seed: int) -> dict[str, Picture]:
    """Every picture by name. A walker's name, followed by a number, gives that stride."""
    rng = np.random.default_rng(seed)
    made = {"toy": _toy(rng), "fence": _fence(rng), "hall": _hall(rng), "floor": _floor(rng)}
    made |= {f"crate{number}": _crate(rng) for number in range(7)}
    made["panel"] = _panel(rng)
    for name, jacket, trousers, bag in (
        ("person", (30, 110, 235), (110, 65, 35), (60, 190, 230)),
        ("stranger", (95, 140, 45), (60, 58, 62), (150, 70, 120)),
    ):
        for stride in range(STRIDES):
            picture = _walker(jacket, trousers, bag, stride)
            made[f"{name}{stride}"] = _weathered(picture, np.random.default_rng(seed))
        made[name] = made[f"{name}0"]
    return {"hall": made.pop("hall"), **made}


def _walker(jacket: Colour, trousers: Colour, bag: Colour, stride: int) -> Picture:
    """A person with a rucksack, from behind."""
    picture = np.zeros((340, 104, 4), np.uint8)
    skin, dark, lift = (140, 170, 220, 255), (35, 40, 55, 255), 9 * stride
    for x, foot, hand in ((36, 328 - lift, 170 + lift), (68, 328, 170 - lift)):
        cv2.line(picture, (x, 180), (x, foot - 12), (*trousers, 255), 28)
        cv2.ellipse(picture, (x, foot), (14, 11), 0, 0, 360, dark, -1)
        arm = 9 if x < 52 else 94
        cv2.circle(picture, (arm, hand + 10), 8, skin, -1)
        cv2.line(picture, ((3 * arm + x) // 4, 68), (arm, hand), (*jacket, 255), 17)
    picture[40:60, 43:61] = skin
    picture[56:186, 19:85] = (*jacket, 255)
    picture[166:174, 19:85] = (235, 240, 240, 255)
    picture[76:150, 31:73] = (*bag, 255)
    picture[100:104, 31:73] = picture[56:76, 33:38] = picture[56:76, 66:71] = dark
    cv2.rectangle(picture, (39, 116), (64, 141), dark, 2)
    cv2.ellipse(picture, (52, 24), (19, 24), 0, 0, 360, dark, -1)
    return picture


def _panel(rng: np.random.Generator) -> Picture:
    """A length of an inner wall, with a door and posters."""
    picture = np.full((300, 900, 4), (196, 208, 214, 255), np.uint8)
    picture[286:] = picture[45:, 60:170] = (105, 120, 140, 255)
    for left in range(230, 800, 165):
        top, side = int(rng.integers(60, 150)), int(rng.integers(60, 110))
        picture[top : top + side, left : left + side] = cv2.resize(_crate(rng), (side, side))
    return _weathered(picture, rng)


def _toy(rng: np.random.Generator) -> Picture:
    """A toy robot in a striped vest."""
    picture = np.zeros((280, 180, 4), np.uint8)
    dark, orange, white = (50, 42, 38, 255), (20, 120, 245, 255), (235, 240, 240, 255)
    picture[70:100, 65:115] = picture[235:, 20:70] = picture[235:, 110:160] = dark
    picture[105:205, :] = (150, 90, 30, 255)
    picture[92:245, 20:160] = orange
    picture[196:210, 20:160] = picture[222:236, 20:160] = white
    picture[:80, 32:148] = white
    picture[14:62, 42:138] = dark
    for x in (68, 112):
        cv2.circle(picture, (x, 38), 13, (255, 220, 60, 255), -1)
    cv2.circle(picture, (90, 143), 38, white, -1)
    cv2.fillPoly(picture, [np.array([(90, 114), (114, 162), (90, 150), (66, 162)])], dark)
    return _weathered(picture, rng)


def _crate(rng: np.random.Generator) -> Picture:
    """Clutter: a box of random colours, with labels on it."""
    picture = np.empty((160, 160, 4), np.uint8)
    picture[:] = _colour(rng)
    for _ in range(7):
        x, y, w, h = map(int, (*rng.integers(8, 120, 2), *rng.integers(12, 60, 2)))
        if rng.random() < 0.6:
            picture[y : y + h, x : x + w] = _colour(rng)
        else:
            cv2.circle(picture, (x + 12, y + 12), w // 3, _colour(rng), -1)
    cv2.rectangle(picture, (0, 0), (159, 159), (60, 62, 66, 255), 6)
    return _weathered(picture, rng)


def _fence(rng: np.random.Generator) -> Picture:
    """The occluder: a wooden fence."""
    picture = np.empty((300, 240, 4), np.uint8)
    for left in range(0, 240, 40):
        picture[:, left : left + 40] = (*np.array((85, 120, 135)) * rng.uniform(0.85, 1.15), 255)
        picture[:, left : left + 3] = (45, 60, 70, 255)
    picture[50:70] = picture[230:250] = (65, 90, 105, 255)
    return _weathered(picture, rng)


def _hall(rng: np.random.Generator) -> Picture:
    """The hall's wall, unrolled: windows above, shelves below."""
    picture = np.full((384, 4096, 4), (200, 205, 208, 255), np.uint8)
    for left in range(0, 4096, 128):
        picture[70:170, left + 20 : left + 108] = (240, 220, 185, 255)
        picture[70:170, left + 62 : left + 66] = picture[236:, left : left + 5] = (95, 80, 70, 255)
        for shelf in (284, 332, 380):
            picture[shelf : shelf + 4, left : left + 128] = (95, 80, 70, 255)
            for x in range(left + 9, left + 120, 29):
                picture[shelf - rng.integers(0, 40) : shelf, x : x + 25] = _colour(rng)
    return cv2.GaussianBlur(_weathered(picture, rng), (0, 0), 0.8)


def _floor(rng: np.random.Generator) -> Picture:
    """Four tiles that repeat. They are blurred, since the far ones would otherwise shimmer."""
    picture = np.full((128, 128, 4), (140, 143, 145, 255), np.uint8)
    picture[:64, :64] = picture[64:, 64:] = (162, 165, 166, 255)
    return cv2.GaussianBlur(_weathered(picture, rng), (0, 0), 1.0)


def _colour(rng: np.random.Generator) -> tuple[int, ...]:
    return (*map(int, rng.integers(-55, 55, 3) + rng.integers(90, 190)), 255)


def _weathered(picture: Picture, rng: np.random.Generator) -> Picture:
    height, width = picture.shape[:2]
    stains = cv2.resize(rng.normal(1, 0.04, (height // 8, width // 8)), (width, height))
    picture[..., :3] = np.clip(picture[..., :3] * stains[..., None], 0, 255)
    return picture
