"""Two Siamese networks on onnxruntime. Neither can say that its target is lost."""

import math
from pathlib import Path

import cv2
import numpy as np

from boost_tracker.evaluation.baselines.base import Baseline, Pixels
from boost_tracker.geometry import Box
from boost_tracker.learning import nanotrack
from boost_tracker.learning.networks import Tensor, Weights, load_network, planes
from boost_tracker.trackers.base import Result


class NanoTrackV3(Baseline):
    """NanoTrack v3, cropped and clamped as by its makers."""

    MIN_SIDE = 10.0

    def __init__(self, models: Path) -> None:
        self._net = nanotrack.NanoTrack(models)

    def _start(self, frame: Pixels, box: Box) -> None:
        # The makers count from the first pixel's centre.
        self._box = Box(box.x - 0.5, box.y - 0.5, box.w, box.h)
        self._fill = cv2.mean(frame)[:3]
        region = nanotrack.template_region(self._box)
        self._template = self._embedded(frame, region, nanotrack.TEMPLATE_SIDE)

    def _step(self, frame: Pixels) -> Result:
        region = nanotrack.search_region(self._box)
        search = self._embedded(frame, region, nanotrack.SEARCH_SIDE)
        proposals = nanotrack.decode(*self._net.head(self._template, search), region)
        box, score = self._net.choose(proposals, self._box)
        size = frame.shape[1::-1]
        centre, sides = np.clip(box.centre, 0, size), np.clip(box[2:], self.MIN_SIDE, size)
        self._box = Box.around(*centre.tolist(), *sides.tolist())
        return Result(self._box, score)

    def _embedded(self, frame: Pixels, region: Box, side: int) -> Tensor:
        span = round(region.w)
        # Rounded first, since a centre on a half pixel must not fall short by a float's error.
        x, y = (math.floor(round(middle - span / 2, 6)) for middle in region.centre)
        return self._net.embed(_square(frame, Box(x, y, span, span), side, self._fill))


class LightFC(Baseline):
    """LightFC (Li et al., 2024), in the 8-bit form of github.com/EDOGing/LightFC_Deploy."""

    ADVICE = "take it from github.com/EDOGing/LightFC_Deploy at commit f57c00f848de"
    EMBEDDER = Weights(
        "lightfc_int8_template.onnx",
        "cffb8ff5c7d1e3cbbb8e3ea220faaa5b58fc68b3d666d4ea1582921e28b835ab",
        ADVICE,
    )
    TRACKER = Weights(
        "lightfc_int8_track.onnx",
        "52eb198f1bed52644bb6efda8396a646bfcc321ccfa86e949e50f0317e9e209c",
        ADVICE,
    )
    IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)[:, None, None]
    IMAGENET_DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)[:, None, None]
    TARGET_SIDE = 64
    """Pixels of a crop that the box's mean side takes."""
    CELLS = 16
    MIN_SIDE = 2.0

    def __init__(self, models: Path) -> None:
        self._embed = load_network(self.EMBEDDER, models)
        self._track = load_network(self.TRACKER, models)
        hann = np.hanning(self.CELLS + 2)[1:-1]
        self._window = np.outer(hann, hann)

    def _start(self, frame: Pixels, box: Box) -> None:
        self._box = box
        self._template = self._embed(self._crop(frame, 2)[0])[0]

    def _step(self, frame: Pixels) -> Result:
        crop, region = self._crop(frame, 4)
        (scores,), sizes, offsets = self._track(self._template, crop)
        row, column = divmod(int((scores * self._window).argmax()), self.CELLS)
        cell = offsets[:, row, column] + np.array([column, row])
        centre, sides = cell / self.CELLS * region.w + region[:2], sizes[:, row, column] * region.w
        size = np.array(frame.shape[1::-1])
        near = np.clip(centre - sides / 2, 0, size - self.MIN_SIDE)
        far = np.clip(centre + sides / 2, near + self.MIN_SIDE, size)
        self._box = Box(*near.tolist(), *(far - near).tolist())
        return Result(self._box, float(scores[row, column]))

    def _crop(self, frame: Pixels, factor: int) -> tuple[Tensor, Box]:
        """The square of so many mean sides about the box, as normalised RGB, and where it is."""
        span = math.ceil(factor * math.sqrt(self._box.area))
        region = Box.around(*self._box.centre, span, span)
        pixels = _square(frame, Box(*map(round, region)), factor * self.TARGET_SIDE, (0, 0, 0))
        return (planes(pixels)[::-1] - self.IMAGENET_MEAN) / self.IMAGENET_DEVIATION, region


def _square(frame: Pixels, region: Box, side: int, fill: tuple[float, ...]) -> Pixels:
    """A region of whole pixels, resized, with the colour `fill` outside the frame."""
    x, y, w, h = map(int, region.clipped(frame.shape[1], frame.shape[0]))
    if not (w and h):
        return np.full((side, side, 3), fill, np.uint8)
    part = frame[y : y + h, x : x + w]
    if (w, h) != region[2:]:
        left, top = x - int(region.x), y - int(region.y)
        borders = top, int(region.h) - top - h, left, int(region.w) - left - w
        part = cv2.copyMakeBorder(part, *borders, cv2.BORDER_CONSTANT, value=fill)
    return cv2.resize(part, (side, side))
