"""OpenCV's trackers, with their default settings, behind our interface."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box, checked_box
from boost_tracker.trackers.base import Result

_CLASSES = {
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


class Peer:
    """One of OpenCV's trackers. `models` is the folder with the weights of the neural ones."""

    def __init__(self, name: str, models: str = ".") -> None:
        if name not in _CLASSES:
            raise ValueError(f"unknown peer opencv:{name}; choose from {', '.join(_CLASSES)}")
        namespace, _, kind = _CLASSES[name].rpartition(".")
        module = getattr(cv2, namespace, None) if namespace else cv2
        if not hasattr(module, f"{kind}_create"):
            raise ValueError(
                f"OpenCV {cv2.__version__} as installed has no {kind}: in an environment with no "
                "other OpenCV package, pip install opencv-contrib-python-headless"
            )
        settings = [getattr(module, f"{kind}_Params")()] if name in _WEIGHTS else []
        for field, file in _WEIGHTS.get(name, {}).items():
            if not Path(models, file).is_file():
                raise ValueError(
                    f"opencv:{name} needs {file}; name its folder as in opencv:{name},models=DIR"
                )
            setattr(settings[0], field, str(Path(models, file)))
        try:
            self._tracker: Any = getattr(module, f"{kind}_create")(*settings)
        except cv2.error as error:
            raise ValueError(f"opencv:{name} cannot start: {error.err}") from None
        self.failure = ""
        """What OpenCV raised, if it did. The target counts as lost from then on."""

    def init(
        self, frame: NDArray[np.uint8], box: Iterable[float], stamp: float | None = None
    ) -> Box:
        box = tuple(box)
        inside = checked_box(box, frame.shape[1], frame.shape[0])
        self._call("init", frame, tuple(round(value) for value in box))
        return inside

    def update(self, frame: NDArray[np.uint8], stamp: float | None = None) -> Result:
        found, box = self._call("update", frame) or (False, ())
        return Result(Box(*map(float, box)), 1.0) if found else Result(None, 0.0)

    def _call(self, method: str, frame: NDArray[np.uint8], *more: object) -> Any:
        colour = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) if frame.ndim == 2 else frame
        try:
            return None if self.failure else getattr(self._tracker, method)(colour, *more)
        except cv2.error as error:
            self.failure = str(error.err)
            return None
