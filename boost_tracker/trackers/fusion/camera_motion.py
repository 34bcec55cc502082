"""How the camera shifted, rolled and zoomed between two frames, from optical flow."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.imaging.frame import Frame
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.fusion.patch import places

Pixels = NDArray[np.uint8]

PIXELS = 10_000
"""Of the thumbnail in which the flow is measured, whatever the frame's size."""
POINTS = 34
"""About this many are followed, on a grid."""
WINDOW, LEVELS = 8, 3
"""Of Lucas and Kanade's method: pixels a side, and halvings of the thumbnail."""
TOLERANCE, LOOSE_TOLERANCE = 0.5, 2.0
"""Thumbnail pixels within which a point agrees with the fitted motion. The second is for water or
foliage, where too few do, and gives only a shift."""
LEAST_POINTS = 7
"""Fewer that agree may be one moving object, or chance."""


class CameraMotion(NamedTuple):
    """A similarity: the point z = x + iy of the last frame is now at `gain` z + `shift`.

    `agreement` is the share of the picture that moved so. It is 0 after a cut.
    """

    gain: complex = 1
    shift: complex = 0
    agreement: float = 0.0

    @classmethod
    def of_homography(cls, matrix: NDArray[np.float64], x: float, y: float) -> "CameraMotion":
        """The similarity that is nearest to a homography about a point."""
        moved = matrix @ [[x, x + 1, x], [y, y, y + 1], [1, 1, 1]]
        if moved[2].min() * np.linalg.det(matrix) <= 0:  # The point is now behind the camera.
            return cls()
        at, right, below = ((moved[0] + 1j * moved[1]) / moved[2]).tolist()
        gain = ((right - at) + (below - at) / 1j) / 2
        return cls(gain, at - gain * complex(x, y), 1.0)

    def moved(self, point: complex) -> complex:
        return self.gain * point + self.shift


@kernel(types.uint8[:, ::1](reads(types.uint8, 3), types.int64, types.int64))
def _thumbnail(pixels: Pixels, width: int, height: int) -> Pixels:
    """The green of four pixels for each output pixel, so that a large frame is hardly read."""
    rows, columns, depth = pixels.shape
    flat, out = pixels.reshape(rows, columns * depth), np.empty((height, width), np.uint8)
    taps = np.empty(2 * width, np.uint32)
    for j in range(2 * width):
        taps[j] = (2 * j + 1) * columns // (4 * width) * depth + depth // 3
    for i in range(height):
        upper = flat[(4 * i + 1) * rows // (4 * height)]
        lower = flat[(4 * i + 3) * rows // (4 * height)]
        for j in range(width):
            left, right = taps[2 * j], taps[2 * j + 1]
            out[i, j] = (upper[left] + upper[right] + lower[left] + lower[right] + 2) >> 2
    return out


@kernel(
    types.Tuple((types.complex128, types.complex128, types.int64))(
        *[reads(types.complex64, 1)] * 2, reads(types.uint8, 1), types.float64
    )
)
def _fit(
    before: NDArray[np.complex64],
    after: NDArray[np.complex64],
    found: NDArray[np.uint8],
    tolerance: float,
) -> tuple[complex, complex, int]:
    """RANSAC over fixed pairs of points, then least squares: gain, shift, and points that agree."""
    count = len(before)
    gain, shift, least = complex(1), complex(0), math.inf
    for first in range(count):
        second = (first * 7 + count // 2) % count
        if first == second or not (found[first] and found[second]):
            continue
        trial = (after[second] - after[first]) / (before[second] - before[first])
        offset, cost = after[first] - trial * before[first], 0.0
        for i in range(count):
            error = trial * before[i] + offset - after[i]
            cost += min(error.real**2 + error.imag**2, tolerance**2) * found[i]
        if cost < least:
            gain, shift, least = trial, offset, cost
    agreeing = 0
    for _ in range(2):
        agreeing, spread = 0, 0.0
        source = target = product = complex(0)
        for i in range(count):
            if found[i] and abs(gain * before[i] + shift - after[i]) < tolerance:
                agreeing += 1
                source, target = source + before[i], target + after[i]
                product += after[i] * before[i].conjugate()
                spread += before[i].real ** 2 + before[i].imag ** 2
        if agreeing < LEAST_POINTS:
            return complex(1), complex(0), 0
        spread -= abs(source) ** 2 / agreeing
        gain = (product - target * source.conjugate() / agreeing) / spread
        shift = (target - gain * source) / agreeing
    return gain, shift, agreeing


class CameraFlow:
    """Measures the motion from each frame to the next. Targets on one stream share the work."""

    def __init__(self, frame: Frame) -> None:
        aspect = min(max(frame.width / frame.height, 1 / 8), 8)
        self._size = round(math.sqrt(PIXELS * aspect)), round(math.sqrt(PIXELS / aspect))
        columns, rows = round(math.sqrt(POINTS * aspect)), round(math.sqrt(POINTS / aspect))
        xs, ys = (
            places(count, 0.9 * side) + (side - 1) / 2
            for count, side in zip((columns, rows), self._size, strict=True)
        )
        self._points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2).astype(np.float32)
        self._last = self._thumbnail(frame)

    def to(self, frame: Frame) -> CameraMotion:
        """The motion from the frame of the last call, in this frame's pixels."""
        last, self._last = self._last, self._thumbnail(frame)
        # The thumbnail is kept beside the result, so that no other array can take its id.
        return frame.shared(("flow", id(last)), lambda: (self._measure(last, frame), last))[0]

    def _thumbnail(self, frame: Frame) -> Pixels:
        return frame.shared("thumbnail", lambda: _thumbnail(frame.pixels, *self._size))

    def _measure(self, last: Pixels, frame: Frame) -> CameraMotion:
        after, found, _ = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
            last,
            self._last,
            self._points,
            None,
            winSize=(WINDOW, WINDOW),
            maxLevel=LEVELS,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 5, 0.05),
        )
        before, after = (each.view(np.complex64).ravel() for each in (self._points, after))
        gain, shift, agreeing = _fit(before, after, found.ravel(), TOLERANCE)
        if not agreeing:
            gain, shift, _ = _fit(before, after, found.ravel(), LOOSE_TOLERANCE)
            gain, shift = 1, shift + (gain - 1) * complex(*self._size) / 2
        # OpenCV's coordinates start in the middle of the first pixel, and ours at its corner.
        shift += (1 - gain) * (0.5 + 0.5j)
        across, down = frame.width / self._size[0], frame.height / self._size[1]
        return CameraMotion(
            gain, complex(shift.real * across, shift.imag * down), agreeing / len(after)
        )
