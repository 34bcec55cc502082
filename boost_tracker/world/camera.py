"""The camera model: from a place in the image to a ray in the optical frame."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import same_aspect
from boost_tracker.world.location import UNKNOWN_ANGLE, Vector

__all__ = ["Camera", "Vector", "image_size", "names_rectified"]

_COEFFICIENTS = {"plumb_bob": 14, "rational_polynomial": 14, "equidistant": 4, "fisheye": 4}
"""The most that OpenCV takes for each model. Missing ones are zero."""
_LARGEST = 1e9
_MAX_STEPS = 30
_TOLERANCE = 1e-7
"""In focal lengths: a ten-thousandth of a pixel on most cameras."""
_TABLE_SIDE = 17
"""Exact rays along each side of a distorted image. Between them, the error is under 2 mrad."""


@dataclass(frozen=True)
class Camera:
    """A calibration, in the pixels that the camera sends: after its ROI and binning.

    `cx` and `cy` count from the centre of the first pixel, as in CameraInfo. The `u` and `v` that
    the methods take count from its corner, as boxes do. `size` is that of the frame they are in,
    which may be a resized copy.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_info(cls, info: Any, rectified: bool = False) -> "Camera":
        """The model in a CameraInfo, for its raw or rectified image; ValueError if it has none."""
        projected = rectified and info.p[0] != 0
        matrix = np.reshape(info.p, (3, 4)) if projected else np.reshape(info.k, (3, 3))
        (fx, _, cx), (_, fy, cy) = matrix[:2, :3].tolist()
        distortion = () if rectified else tuple(map(float, info.d))
        if not all(abs(value) < _LARGEST for value in (fx, fy, cx, cy, *distortion)):
            raise ValueError(f"camera_info holds numbers that are not finite, or past {_LARGEST:g}")
        if min(fx, fy) < 1 / _LARGEST:
            raise ValueError(
                f"the camera is uncalibrated: camera_info has a focal length of {fx:g}"
            )
        model = "plumb_bob" if rectified else info.distortion_model
        room = _COEFFICIENTS.get(model, 0)
        if any(distortion[room:]):
            raise ValueError(
                f"camera_info has {len(distortion)} coefficients of the distortion model "
                f"{model!r}; known are plumb_bob, rational_polynomial and equidistant (with 4)"
            )
        roi, across, down = info.roi, info.binning_x or 1, info.binning_y or 1
        width, height = image_size(info)
        if min(width, height) < 1:
            raise ValueError(f"camera_info describes an empty image ({width}x{height})")
        fisheye = model in ("equidistant", "fisheye")
        return cls(
            width,
            height,
            fx / across,
            fy / down,
            (cx + 0.5 - roi.x_offset) / across - 0.5,
            (cy + 0.5 - roi.y_offset) / down - 0.5,
            (*distortion, *[0.0] * room)[:room] if fisheye or any(distortion) else (),
            fisheye,
        )

    def bearing(self, u: float, v: float, size: tuple[int, int]) -> Vector:
        """The ray through (u, v), one metre long: x right, y down, z forward."""
        if not same_aspect(size, (self.width, self.height)):
            raise ValueError(
                f"camera_info is for {self.width}x{self.height} images, "
                f"which have another aspect than the {size[0]}x{size[1]} frame"
            )
        x = (u * self.width / size[0] - 0.5 - self.cx) / self.fx
        y = (v * self.height / size[1] - 0.5 - self.cy) / self.fy
        ray = self._fisheye_ray(x, y) if self.fisheye else self._pinhole_ray(x, y)
        if ray is None:
            raise ValueError(
                f"the distortion in camera_info gives no ray for the pixel ({u:.0f}, {v:.0f}): "
                "calibrate with views that reach the corners"
            )
        return ray

    def point(self, u: float, v: float, depth: float, size: tuple[int, int]) -> Vector:
        """The point on that ray whose z is `depth`, which is what a depth image holds."""
        x, y, z = self.bearing(u, v, size)
        if z <= 0:
            raise ValueError(f"the pixel ({u:.0f}, {v:.0f}) looks backwards, so it has no depth")
        return x * depth / z, y * depth / z, depth

    def covariance(
        self, u: float, v: float, depth: float, sigma: float, size: tuple[int, int], pixels: float
    ) -> list[float]:
        """That point's row-major 6x6 pose covariance, for errors of `sigma` metres and `pixels`."""
        along = np.array(self.point(u, v, 1.0, size)) * sigma
        aside = pixels * depth * self.width / size[0]
        matrix = np.diag([(aside / self.fx) ** 2, (aside / self.fy) ** 2, 0, *[UNKNOWN_ANGLE] * 3])
        matrix[:3, :3] += np.outer(along, along)
        return [float(value) for value in matrix.flat]

    def rays(self, across: NDArray[Any], down: NDArray[Any]) -> NDArray[np.float64]:
        """(3, rows, columns) rays with a z of 1, through a grid given in shares of the image.

        They are interpolated, or outside the image extrapolated, and zero where there is no ray.
        """
        table = _ray_table(self)
        for axis, shares in (1, down), (2, across):
            places = shares * (table.shape[axis] - 1)
            before = np.minimum(np.maximum(places.astype(np.intp), 0), table.shape[axis] - 2)
            start, end = table.take(before, axis), table.take(before + 1, axis)
            table = start + (end - start) * (places - before).reshape(-1, *[1] * (2 - axis))
        table[np.isnan(table)] = 0
        return table

    def homography(
        self, rotation: NDArray[np.float64], size: tuple[int, int]
    ) -> NDArray[np.float64] | None:
        """How the pixels of a frame of this size move when their rays turn by a (3, 3) rotation.

        Distortion is ignored. A fisheye has none: its image does not move as a plane.
        """
        if self.fisheye:
            return None
        matrix = np.array([[self.fx, 0, self.cx + 0.5], [0, self.fy, self.cy + 0.5], [0, 0, 1]])
        matrix[:2] *= [[size[0] / self.width], [size[1] / self.height]]
        moved: NDArray[np.float64] = matrix @ rotation @ np.linalg.inv(matrix)
        return moved

    def _pinhole_ray(self, x: float, y: float) -> Vector | None:
        """Newton's method on OpenCV's projection.

        `cv2.undistortPoints` stops after five fixed-point steps, degrees short in the corners of a
        wide lens, and does not say when it has failed.
        """
        if not self.distortion:
            return _unit(x, y)
        a, b, zero = x, y, np.zeros(3)
        for _ in range(_MAX_STEPS):
            seen, slopes = cv2.projectPoints(
                np.array([[a, b, 1.0]]), zero, zero, np.eye(3), np.array(self.distortion)
            )
            dx, dy = x - float(seen[0, 0, 0]), y - float(seen[0, 0, 1])
            # Moving the point is the same as translating it, whose slopes are columns 3 and 4.
            (xa, xb), (ya, yb) = slopes[:, 3:5].tolist()
            determinant = xa * yb - xb * ya
            if not (determinant > 0 and xa > 0):
                break  # past the radius at which the polynomial folds back
            if math.hypot(dx, dy) < _TOLERANCE:
                return _unit(a, b)
            a, b = a + (yb * dx - xb * dy) / determinant, b + (xa * dy - ya * dx) / determinant
        return None

    def _fisheye_ray(self, x: float, y: float) -> Vector | None:
        """Solves for the angle from the axis. OpenCV's own inverse stops at 90 degrees."""
        radius = math.hypot(x, y)
        terms = list(zip((1, 3, 5, 7, 9), (1.0, *self.distortion), strict=True))
        angle = min(radius, 1.0)
        for _ in range(_MAX_STEPS):
            error = radius - sum(k * angle**power for power, k in terms)
            slope = sum(power * k * angle ** (power - 1) for power, k in terms)
            if not slope > 0:
                break
            if abs(error) < _TOLERANCE:
                across = math.sin(angle) / radius if radius else 0.0
                return x * across, y * across, math.cos(angle)
            angle = min(max(angle + error / slope, 0.0), math.pi)
        return None


@lru_cache(maxsize=4)
def _ray_table(camera: Camera) -> NDArray[np.float64]:
    """(3, n, n) rays with a z of 1, from corner to corner of the image; NaN where there is none."""
    side, size = _TABLE_SIDE if camera.distortion else 2, (camera.width, camera.height)
    table = np.full((3, side, side), np.nan)
    for row, column in np.ndindex(side, side):
        with suppress(ValueError):
            u, v = column * size[0] / (side - 1), row * size[1] / (side - 1)
            table[:, row, column] = camera.point(u, v, 1.0, size)
    return table


def image_size(info: Any) -> tuple[int, int]:
    """The size of the images that a CameraInfo describes, whether it is calibrated or not."""
    return (
        (info.roi.width or info.width) // (info.binning_x or 1),
        (info.roi.height or info.height) // (info.binning_y or 1),
    )


def names_rectified(topic: str) -> bool:
    """Whether this is a name such as `image_rect_color` or `rect/image`, not `image_corrected`."""
    words = re.split(r"[/_]", "/".join(topic.split("/")[-2:]))
    return "rect" in words or "rectified" in words


def _unit(x: float, y: float) -> Vector:
    length = math.hypot(x, y, 1.0)
    return x / length, y / length, 1.0 / length
