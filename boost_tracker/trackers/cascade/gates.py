"""The gates: overlap, variance, object similarity statistic and colour histogram.

`alive` is a mask with an entry for each window of a scan, and a gate clears the windows that it
rejects. Gates learn from a scan of one window, the target's. `slack`, from 0 to 1, widens them for
a target that may have changed while it was lost.
"""

import math
from functools import cache
from typing import Protocol

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.features.histograms import bhattacharyya, kernel_histogram
from boost_tracker.features.integral import integral_images
from boost_tracker.features.quantisation import colour_bins
from boost_tracker.features.windows import CELLS, MARGIN, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.cascade.options import GateOptions

Mask = NDArray[np.bool_]

_MASK = types.boolean[:, ::1]
_GRID = CELLS // 2
"""The OSS gate samples every second cell of a window."""
_NOISE = 4.0
"""Added to each variance, so that sensor noise on a plain target is not a change of it."""
_LEVELS = 6


def overlap_gate(box: Box, last: Box, least: float) -> tuple[Windows, Mask]:
    """The shifts of `box`, and which of them overlap `last` by more than `least` (§2.4)."""
    windows = Windows.around(box, math.ceil(CELLS * (1 - least) / (1 + least)))
    return windows, windows.ious(last) > least


class Gate(Protocol):
    options: GateOptions

    def apply(self, scan: Scan, alive: Mask, slack: float) -> None: ...

    def learn(self, target: Scan) -> None: ...


@kernel(types.float32[:, ::1](reads(types.int32, 3), types.int64, types.int64))
def window_variances(sums: NDArray[np.int32], rows: int, columns: int) -> NDArray[np.float32]:
    """Equation 1 for each window, from the integral images of grey and of its square."""
    means = np.empty((2, columns), np.float32)
    variances = np.empty((rows, columns), np.float32)
    for row in range(rows):
        for plane in range(2):
            top, bottom = (
                sums[plane, row + MARGIN, MARGIN:],
                sums[plane, row + MARGIN + CELLS, MARGIN:],
            )
            for x in range(columns):
                total = np.int32(top[x] - top[x + CELLS] - bottom[x] + bottom[x + CELLS])
                means[plane, x] = total / np.float32(CELLS * CELLS)
        for x in range(columns):
            variances[row, x] = means[1, x] - means[0, x] * means[0, x]
    return variances


class VarianceGate:
    """Keeps the windows whose grey variance is close to the target's last (§2.1)."""

    def __init__(self, target: Scan, options: GateOptions) -> None:
        self.options = options
        self.learn(target)

    def apply(self, scan: Scan, alive: Mask, slack: float) -> None:
        variances = self._variances(scan)
        alive &= variances >= self._variance * self.options.variance_low / (1 + slack)
        alive &= variances <= self._variance * self.options.variance_high * (1 + slack)

    def learn(self, target: Scan) -> None:
        self._variance = float(self._variances(target)[0, 0])

    @staticmethod
    def _variances(scan: Scan) -> NDArray[np.float32]:
        planes = np.empty((2, *scan.grey.shape), np.int32)
        planes[:] = scan.grey
        planes[1] *= planes[0]
        return window_variances(integral_images(planes), *scan.windows.shape) + np.float32(_NOISE)


@kernel(types.void(reads(types.uint8, 2), reads(types.uint8, 2), types.int64, _MASK))
def keep_similar(
    grey: NDArray[np.uint8], matches: NDArray[np.uint8], least: int, alive: Mask
) -> None:
    """Clear the windows with fewer than `least` samples for which matches[sample, grey] is 1."""
    for row in range(alive.shape[0]):
        for column in range(alive.shape[1]):
            if alive[row, column]:
                count = 0
                for y in range(_GRID):
                    for x in range(_GRID):
                        level = grey[
                            np.uint64(row + MARGIN + 2 * y), np.uint64(column + MARGIN + 2 * x)
                        ]
                        count += matches[y * _GRID + x, level]
                alive[row, column] = count >= least


class OssGate:
    """The object similarity statistic (§2.2): ViBe's model, of the object's pixels.

    Each pixel of a fixed grid has N samples of grey. A pixel is the object's when at least C_min
    of them are nearer than R. That is tabulated for each grey level, so a test is one read.
    """

    SAMPLES, RADIUS, LEAST_MATCHES = 20, 20, 2
    _NEAR = (abs(np.arange(256) - np.arange(256)[:, None]) < RADIUS).astype(np.uint8)

    def __init__(self, target: Scan, options: GateOptions, random: np.random.Generator) -> None:
        self.options = options
        self._random = random
        # As in ViBe, the first samples come from each pixel's neighbours.
        places = MARGIN + 2 * np.indices((_GRID, _GRID)).reshape(2, -1, 1)
        rows, columns = places + random.integers(-1, 2, (2, _GRID**2, self.SAMPLES))
        self._samples = target.grey[rows, columns]
        self._counts = self._NEAR[self._samples].sum(axis=1, dtype=np.uint8)

    def apply(self, scan: Scan, alive: Mask, slack: float) -> None:
        least = math.ceil(self.options.oss_share * (1 - slack / 2) * _GRID**2)
        keep_similar(scan.grey, (self._counts >= self.LEAST_MATCHES).view(np.uint8), least, alive)

    def learn(self, target: Scan) -> None:
        grey = target.grey[MARGIN:-MARGIN:2, MARGIN:-MARGIN:2].ravel()
        chance, slot = self._random.random((2, len(grey)))
        chosen = chance < self.options.oss_rate
        if self.options.oss_conservative:
            chosen &= self._counts[np.arange(len(grey)), grey] >= self.LEAST_MATCHES
        (pixels,) = chosen.nonzero()
        slots = (slot[pixels] * self.SAMPLES).astype(int)
        self._counts[pixels] += self._NEAR[grey[pixels]] - self._NEAR[self._samples[pixels, slots]]
        self._samples[pixels, slots] = grey[pixels]


@kernel(
    types.float32[:, ::1](
        reads(types.uint16, 2),
        reads(types.float32, 1),
        reads(types.int64, 2),
        reads(types.boolean, 2),
    )
)
def window_similarities(
    bins: NDArray[np.uint16], model: NDArray[np.float32], samples: NDArray[np.int64], alive: Mask
) -> NDArray[np.float32]:
    """Equation 2 between the model and each live window's weighted histogram; 0 elsewhere.

    `samples` has a row, a column and a whole weight for each cell of a window that counts.
    """
    similarities = np.zeros(alive.shape, np.float32)
    roots, counts = np.sqrt(model), np.zeros(len(model), np.uint32)
    flat, pitch = bins.reshape(-1), bins.shape[1]
    offsets = np.empty(len(samples), np.uint64)
    weight = 0
    for i in range(len(samples)):
        offsets[i] = samples[i, 0] * pitch + samples[i, 1]
        weight += samples[i, 2]
    share_roots = np.empty(weight + 1, np.float32)
    for count in range(weight + 1):
        share_roots[count] = math.sqrt(count / weight)
    for row in range(alive.shape[0]):
        for column in range(alive.shape[1]):
            if alive[row, column]:
                start, total = np.uint64(row * pitch + column), np.float32(0)
                for i in range(len(samples)):
                    counts[flat[start + offsets[i]]] += samples[i, 2]
                # Emptying a bin as it is read counts it once, and readies it for the next window.
                for i in range(len(samples)):
                    found = flat[start + offsets[i]]
                    total += roots[found] * share_roots[counts[found]]
                    counts[found] = 0
                similarities[row, column] = total
    return similarities


@cache
def _samples(stride: int) -> NDArray[np.int64]:
    """The row, column and weight of each cell that a window's histogram counts."""
    side = CELLS // stride
    across = (2 * np.arange(side) + 1 - side) / side
    # The Epanechnikov profile, in eighths.
    profile = np.rint(8 * np.maximum(1 - across**2 - across[:, None] ** 2, 0)).astype(np.int64)
    cells = MARGIN + stride * np.argwhere(profile)
    return np.ascontiguousarray(np.column_stack([cells, profile[profile > 0]]))


class ColourGate:
    """The weighted colour histogram (§2.3).

    Attributes:
        similarities: ρ for each window of the last scan that reached this gate; 0 for the rest.
    """

    def __init__(self, target: Scan, options: GateOptions) -> None:
        self.options = options
        self.model = self._histogram(target)
        self.similarities: NDArray[np.float32] = np.zeros((0, 0), np.float32)

    def apply(self, scan: Scan, alive: Mask, slack: float) -> None:
        bins, samples = colour_bins(scan.cells, _LEVELS), _samples(self.options.wch_stride)
        self.similarities = window_similarities(bins, self.model, samples, alive)
        alive &= self.similarities >= self.options.wch_similarity * (1 - slack / 2)

    def learn(self, target: Scan) -> None:
        """Equations 3 and 4."""
        options, seen = self.options, self._histogram(target)
        weight = math.exp((bhattacharyya(self.model, seen) - 1) / (2 * options.wch_sigma**2))
        if weight > options.wch_update_above:
            self.model += np.float32(options.wch_rate) * (seen - self.model)

    @staticmethod
    def _histogram(target: Scan) -> NDArray[np.float32]:
        histogram = np.empty(_LEVELS**3, np.float32)
        kernel_histogram(
            colour_bins(target.cells, _LEVELS), MARGIN, MARGIN, CELLS, CELLS, histogram
        )
        return histogram


class Gates:
    """The gates that the options ask for, cheapest first.

    gates = Gates(Scan.of(frame, box), GateOptions(), random)
    alive = scan.windows.every(2)
    similarities = gates.apply(scan, alive, slack)
    gates.learn(Scan.of(frame, new_box))
    """

    def __init__(self, target: Scan, options: GateOptions, random: np.random.Generator) -> None:
        self._colour = ColourGate(target, options) if options.use_wch else None
        self._stages: list[Gate] = [VarianceGate(target, options)]
        if options.use_oss:
            self._stages.append(OssGate(target, options, random))
        if self._colour:
            self._stages.append(self._colour)

    def apply(self, scan: Scan, alive: Mask, slack: float = 0.0) -> NDArray[np.float32]:
        """Clear the rejected windows. Returns the survivors' colour similarity, or 0 without it."""
        for stage in self._stages:
            stage.apply(scan, alive, slack)
        return self._colour.similarities if self._colour else np.zeros(alive.shape, np.float32)

    def configure(self, options: GateOptions) -> None:
        """Take other thresholds and rates. Which gates there are stays the same."""
        for stage in self._stages:
            stage.options = options

    def learn(self, target: Scan) -> None:
        for stage in self._stages:
            stage.learn(target)
