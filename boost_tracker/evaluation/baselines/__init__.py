"""Other people's trackers, with their makers' settings, for comparison."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from boost_tracker.evaluation.baselines import opencv
from boost_tracker.evaluation.baselines.base import Baseline
from boost_tracker.evaluation.baselines.siamese import LightFC, NanoTrackV3
from boost_tracker.learning.networks import models_folder

BASELINES: dict[str, Callable[[Path], Baseline]] = {
    "onnx:nano3": NanoTrackV3,
    "onnx:lightfc": LightFC,
    **{f"opencv:{name}": partial(opencv.OpenCVTracker, name) for name in opencv.CLASSES},
}


def create_baseline(name: str, models: str = "") -> Baseline:
    """`models` is the folder of a network's weights. ValueError says what is missing."""
    if name not in BASELINES:
        raise ValueError(f"unknown baseline {name}; choose from {', '.join(BASELINES)}")
    return BASELINES[name](models_folder(models))
