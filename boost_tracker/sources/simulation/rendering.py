"""A z-buffer renderer for textured rectangles."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numba import float32, float64, int16, uint8, void
from numpy.typing import NDArray

from boost_tracker.control.pose import Matrix
from boost_tracker.geometry import Box
from boost_tracker.kernels import kernel, reads
from boost_tracker.world.camera import Camera

Face = tuple[float, ...]
"""A rectangle: its top left corner (3), its edges across (3) and down (3), its picture's box in
the atlas (4), and how often the picture repeats across and down (2)."""

_LEVELS = 4
"""Of the mipmap, each half the size of the one before."""
_PADDING = 8
"""Pixels round each picture, so that the smallest level does not mix neighbours."""


class Renderer:
    """Draws faces whose pictures are parts of one atlas.

    Attributes:
        boxes: Where each picture is in the atlas, by name.
    """

    def __init__(self, pictures: Mapping[str, NDArray[Any]]) -> None:
        """The pictures are BGRA, and the first is the widest."""
        padded = [
            cv2.copyMakeBorder(picture, *(_PADDING,) * 4, cv2.BORDER_REPLICATE)
            for picture in pictures.values()
        ]
        width, row = padded[0].shape[1], max(len(each) for each in padded)
        self.boxes: dict[str, Box] = {}
        atlas, x, y = np.zeros((row * len(padded), width, 4), np.uint8), 0, 0
        for name, picture in zip(pictures, padded, strict=True):
            h, w = picture.shape[:2]
            x, y = (x, y) if x + w <= width else (0, y + row)
            atlas[y : y + h, x : x + w] = picture
            self.boxes[name] = Box(x + _PADDING, y + _PADDING, w - 2 * _PADDING, h - 2 * _PADDING)
            x += w
        self._alpha = atlas[: y + row, :, 3].copy()
        level = cv2.cvtColor(atlas[: y + row], cv2.COLOR_BGRA2BGR)
        self._mipmap = np.zeros((_LEVELS * len(level), width, 3), np.uint8)
        for top in range(0, len(self._mipmap), y + row):
            self._mipmap[top : top + len(level), : level.shape[1]] = level
            level = cv2.pyrDown(level)

    def trace(
        self, faces: NDArray[np.float64], camera: Camera, pose: Matrix
    ) -> tuple[NDArray[np.float32], NDArray[np.int16], NDArray[np.float32]]:
        """Each pixel's inverse depth (0 for none), face number (-1) and place in the mipmap.

        `faces` is (N, 15), and `pose` leads from the optical frame to theirs.
        """
        size = camera.height, camera.width
        nearness, owner = np.zeros(size, np.float32), np.full(size, -1, np.int16)
        places = np.zeros((*size, 2), np.float32)
        lens = np.array([camera.fx, camera.fy, camera.cx, camera.cy])
        _rasterise(faces, pose, lens, self._alpha, nearness, owner, places)
        return nearness, owner, places

    def colours(self, places: NDArray[np.float32]) -> NDArray[Any]:
        """The BGR image for what `trace` gave."""
        return cv2.remap(self._mipmap, places, None, cv2.INTER_LINEAR)  # type: ignore[call-overload,no-any-return]


@kernel(
    void(
        reads(float64, 2),
        reads(float64, 2),
        reads(float64, 1),
        reads(uint8, 2),
        float32[:, ::1],
        int16[:, ::1],
        float32[:, :, ::1],
    )
)
def _rasterise(
    faces: Any, pose: Any, lens: Any, alpha: Any, nearness: Any, owner: Any, places: Any
) -> None:
    """On a plane, 1/z, across/z and down/z are linear in the pixel, so each row is one span."""
    fx, fy, cx, cy = lens
    rows, columns = nearness.shape
    edges, linear = np.empty((3, 3)), np.empty((5, 3))
    for number in range(len(faces)):
        face = faces[number]
        for axis in range(3):  # across, down and the corner, in the optical frame
            edges[:, axis] = 0.0
            for k in range(3):
                edges[0, axis] += pose[k, axis] * face[3 + k]
                edges[1, axis] += pose[k, axis] * face[6 + k]
                edges[2, axis] += pose[k, axis] * (face[k] - pose[k, 3])
        for i in range(3):
            p, q = edges[(i + 1) % 3], edges[(i + 2) % 3]
            for k in range(3):
                linear[i, k] = p[(k + 1) % 3] * q[(k + 2) % 3] - p[(k + 2) % 3] * q[(k + 1) % 3]
        volume = (
            linear[2, 0] * edges[2, 0] + linear[2, 1] * edges[2, 1] + linear[2, 2] * edges[2, 2]
        )
        if abs(volume) < 1e-9:
            continue
        for k in range(3):
            for i in range(3):
                linear[i, k] /= volume * (fx, fy, 1.0)[k]
            linear[3, k], linear[4, k] = linear[2, k] - linear[0, k], linear[2, k] - linear[1, k]
        texels = face[12] * face[14] / np.sqrt(face[6] ** 2 + face[7] ** 2 + face[8] ** 2) / fx
        for row in range(rows):
            first, last = -cx, columns - 1 - cx
            for i in range(5):  # inside the face, all five are positive
                slope, middle = linear[i, 0], linear[i, 1] * (row - cy) + linear[i, 2]
                if slope > 0:
                    first = max(first, -middle / slope)
                elif slope < 0:
                    last = min(last, -middle / slope)
                elif middle < 0:
                    last = first - 1
            if first > last:
                continue
            a = linear[0, 1] * (row - cy) + linear[0, 2]
            b = linear[1, 1] * (row - cy) + linear[1, 2]
            c = linear[2, 1] * (row - cy) + linear[2, 2]
            for column in range(int(np.ceil(first + cx)), int(last + cx) + 1):
                near = c + linear[2, 0] * (column - cx)
                if near <= nearness[row, column]:
                    continue
                z = 1 / near
                across = (a + linear[0, 0] * (column - cx)) * z * face[13]
                down = (b + linear[1, 0] * (column - cx)) * z * face[14]
                x = face[9] + (across - int(across)) * face[11]
                y = face[10] + (down - int(down)) * face[12]
                if alpha[int(y), int(x)] < 128:
                    continue
                level = (texels * z > 1.5) + (texels * z > 3.0) + (texels * z > 6.0)
                shrink = (1.0, 0.5, 0.25, 0.125)[level]
                nearness[row, column], owner[row, column] = near, number
                places[row, column, 0] = (x - 0.5) * shrink
                places[row, column, 1] = (y - 0.5) * shrink + level * len(alpha)
