"""OpenCV's trackers."""

from pathlib import Path
from typing import Any

import cv2

from boost_tracker.evaluation.baselines.base import Baseline, Pixels
from boost_tracker.geometry import Box
from boost_tracker.trackers.base import Result

CLASSES = {
    "boosting": "legacy.TrackerBoosting",
    "csrt": "TrackerCSRT",
    "kcf": "TrackerKCF",
    "mil": "TrackerMIL",
    "mosse": "legacy.TrackerMOSSE",
    "nano": "TrackerNano",
    "tld": "legacy.TrackerTLD",
    "vit": "TrackerVit",
}
_WEIGHTS = {
    "nano": {"backbone": "nanotrack_backbone_sim.onnx", "neckhead": "nanotrack_head_sim.onnx"},
    "vit": {"net": "object_tracking_vittrack_2023sep.onnx"},
}


class OpenCVTracker(Baseline):
    def __init__(self, name: str, models: Path) -> None:
        namespace, _, kind = CLASSES[name].rpartition(".")
        module = getattr(cv2, namespace, None) if namespace else cv2
        if not hasattr(module, f"{kind}_create"):
            raise ValueError(
                f"OpenCV {cv2.__version__} as installed has no {kind}: in an environment with no "
                "other OpenCV package, pip install opencv-contrib-python-headless"
            )
        settings = [getattr(module, f"{kind}_Params")()] if name in _WEIGHTS else []
        for field, file in _WEIGHTS.get(name, {}).items():
            if not (models / file).is_file():
                raise ValueError(
                    f"opencv:{name} needs {file}; name its folder in BOOST_TRACKER_MODELS, or as "
                    f"in opencv:{name},models=DIR"
                )
            setattr(settings[0], field, str(models / file))
        try:
            self._tracker: Any = getattr(module, f"{kind}_create")(*settings)
        except cv2.error as error:
            raise ValueError(f"opencv:{name} cannot start: {error.err}") from None

    def _start(self, frame: Pixels, box: Box) -> None:
        self._tracker.init(frame, tuple(map(round, box)))

    def _step(self, frame: Pixels) -> Result:
        found, box = self._tracker.update(frame)
        return Result(Box(*map(float, box)), 1.0) if found else Result(None, 0.0)
