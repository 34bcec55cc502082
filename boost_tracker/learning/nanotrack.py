"""NanoTrack (Chu, github.com/HonglinChu/SiamTrackers), a small Siamese network of SiamBAN's kind.

Example:
    net = NanoTrack(models_folder())
    template = net.embed(first.crop(template_region(box), TEMPLATE_SIDE, TEMPLATE_SIDE))
    region = search_region(box)
    search = net.embed(frame.crop(region, SEARCH_SIDE, SEARCH_SIDE))
    box, score = net.choose(decode(*net.head(template, search), region), box)
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.learning.networks import Tensor, Weights, load_network, planes

TEMPLATE_SIDE = 127
SEARCH_SIDE = 255
STRIDE = 16
"""Pixels of a crop between two cells of the backbone's output."""

_ADVICE = "run `boost-tracker download`"


class Version(NamedTuple):
    """The makers' files, and their settings for choosing a box.

    Attributes:
        change_penalty: How much a change of scale or aspect counts against a box.
        window_share: The part of nearness to the centre in the choice, against the score's.
        size_rate: How far the size moves toward that of a box with a score of 1.
    """

    backbone: Weights
    head: Weights
    change_penalty: float
    window_share: float
    size_rate: float


V3 = Version(
    Weights(
        "nanotrack_v3_backbone.onnx",
        "50be1320abf9384fd3479ea829f95e244cf3f3838190c5ab60c750fb8c1ce828",
        _ADVICE,
    ),
    Weights(
        "nanotrack_v3_head.onnx",
        "75357903be3f4817c965af16cb5a11fd32b1467f597a408405a98635ac63f61d",
        _ADVICE,
    ),
    change_penalty=0.138,
    window_share=0.455,
    size_rate=0.348,
)


class Proposals(NamedTuple):
    """For each cell of the search region, a box (4, n, n) as centre x, centre y, width and height
    in the frame's pixels, and the probability (n, n) that it is the target's."""

    boxes: NDArray[Any]
    scores: NDArray[Any]


class NanoTrack:
    """The two networks, loaded once in a process. ValueError if a file is missing or damaged."""

    def __init__(self, folder: Path, version: Version = V3) -> None:
        self.version = version
        self._backbone = load_network(version.backbone, folder, any_size=True)
        self._head = load_network(version.head, folder)

    def __deepcopy__(self, memo: object) -> "NanoTrack":
        return self  # It never changes.

    def embed(self, crop: NDArray[np.uint8]) -> Tensor:
        """The backbone's features (C, ⌈H/16⌉, ⌈W/16⌉) of a BGR crop (H, W, 3) of any size."""
        return self._backbone(planes(crop))[0]

    def head(self, template: Tensor, search: Tensor) -> tuple[Tensor, Tensor]:
        """From features (C, 8, 8) and (C, 16, 16), the logits and the edges that `decode` takes."""
        logits, edges = self._head(template, search)
        return logits, edges

    def choose(self, proposals: Proposals, last: Box) -> tuple[Box, float]:
        """The makers' choice of the box after `last`, with its size smoothed, and its score."""
        (_, _, w, h), version = proposals.boxes, self.version
        growth = _context_side(w, h) / _context_side(last.w, last.h)
        stretch = w / h * last.h / last.w
        change = np.maximum(growth, 1 / growth) * np.maximum(stretch, 1 / stretch)
        merits = proposals.scores * np.exp(version.change_penalty * (1 - change))
        ranks = merits + version.window_share * (_window(len(merits)) - merits)
        row, column = divmod(int(ranks.argmax()), len(ranks))
        x, y, width, height = proposals.boxes[:, row, column].tolist()
        rate = version.size_rate * float(merits[row, column])
        sides = last.w + rate * (width - last.w), last.h + rate * (height - last.h)
        return Box.around(x, y, *sides), float(proposals.scores[row, column])


def template_region(box: Box) -> Box:
    """The square about a target that is scaled to TEMPLATE_SIDE."""
    side = float(_context_side(box.w, box.h))
    return Box.around(*box.centre, side, side)


def search_region(box: Box) -> Box:
    """The square about a target's expected box that is scaled to SEARCH_SIDE."""
    return template_region(box).grown(SEARCH_SIDE / TEMPLATE_SIDE)


def decode(logits: Tensor, edges: Tensor, region: Box) -> Proposals:
    """The head's output, for the search region from which it came.

    Args:
        logits: (2, n, n), for the background and the target.
        edges: (4, n, n), from each cell to the box's left, top, right and bottom, in the pixels of
            the search crop.
    """
    count, scale = logits.shape[-1], region.w / SEARCH_SIDE
    cells = STRIDE * (np.indices((count, count))[::-1] - count // 2)
    offsets = cells + (edges[2:] - edges[:2]) / 2
    centres = np.array(region.centre)[:, None, None] + scale * offsets
    boxes = np.concatenate([centres, scale * (edges[:2] + edges[2:])])
    # The softmax of two logits, in a form that cannot overflow.
    return Proposals(boxes, (1 + np.tanh((logits[1] - logits[0]) / 2)) / 2)


def _context_side(w: Any, h: Any) -> Any:
    """The side of the square as large as the box with a margin (SiamFC's context)."""
    margin = (w + h) / 2
    return np.sqrt((w + margin) * (h + margin))


@cache
def _window(count: int) -> NDArray[Any]:
    return np.outer(np.hanning(count), np.hanning(count))
