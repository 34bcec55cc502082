"""The tuning footage, decoded once and shrunk, so that an episode can start anywhere in it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from boost_tracker.sources.sequences import Sequence, find_sequences
from experiments.fit.episodes import Clip
from experiments.inputs import Inputs

MOST_FRAMES = 1500
MOST_WIDTH = 800
LEAST_SIDE = 40
"""Footage is shrunk while its target is mostly larger than this: the trackers see no more."""


def tuning_clips(data: Path, cache: Path) -> list[Clip]:
    """All of `sequences/` but its check set, and `robot_sequences/`. They are kept in `cache`."""
    kept_out = Inputs(data).kept_out()
    folders = [data / name for name in ("sequences", "robot_sequences") if (data / name).is_dir()]
    cache.mkdir(parents=True, exist_ok=True)
    sequences = [each for each in find_sequences(folders) if each.name not in kept_out]
    return [_cached(each, cache / Path(each.name).name) for each in sequences]


def clips_of(inputs: Inputs) -> list[Clip]:
    """The same for an experiment, cut to its number of frames."""
    clips, end = tuning_clips(inputs.data, inputs.cache), inputs.frames
    return [Clip(clip.name, clip.frames[:end], clip.boxes[:end]) for clip in clips]


def _cached(sequence: Sequence, stem: Path) -> Clip:
    frames, boxes = Path(f"{stem}.npy"), Path(f"{stem}.txt")
    if not boxes.exists():
        pixels, truth = zip(*_shrunk(sequence), strict=True)
        np.save(frames, pixels)
        np.savetxt(boxes, truth, delimiter=",")
    return Clip(stem.name, np.asarray(np.load(frames, "r")), np.loadtxt(boxes, delimiter=","))


def _shrunk(sequence: Sequence) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    truth = np.loadtxt(sequence.path / "groundtruth_rect.txt", delimiter=",")[:MOST_FRAMES]
    side = np.nanpercentile(np.sqrt(truth[:, 2] * truth[:, 3]), 15)
    first, later = sequence.open().shots_from(0)
    width = first.pixels.shape[1]
    zoom = min(1, MOST_WIDTH / width, max(LEAST_SIDE / side, 320 / width))
    for frame, box in zip(chain([first], later), truth, strict=False):
        yield (
            cv2.resize(frame.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA),
            zoom * box,
        )
