"""What a robot's other sensors tell a tracker about a frame."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box


@dataclass(frozen=True, eq=False)
class Context:
    """Everything is optional, and in the pixels of the frame that it comes with.

    Attributes:
        camera_motion: The 3×3 homography that the camera's rotation gives, from the pixels of the
            tracker's last frame to this one's.
        detections: A detector's boxes, given once, with the first frame after they arrive.
        detections_age: Seconds by which the detector's frame is older than this one.
        evidence: For a box, the log likelihood ratio that it holds the target and not something
            else, from depth and from where the target could have got to. 0 says nothing.
    """

    camera_motion: NDArray[np.float64] | None = None
    detections: tuple[Box, ...] = ()
    detections_age: float = 0.0
    evidence: Callable[[Box], float] | None = None

    def scaled(self, across: float, down: float) -> "Context":
        """The same, for the frame resized by these factors."""
        if across == down == 1:
            return self
        motion, evidence, scale = self.camera_motion, self.evidence, np.array([across, down, 1])
        return Context(
            None if motion is None else scale[:, None] * motion / scale,
            tuple(box.scaled(across, down) for box in self.detections),
            self.detections_age,
            None if evidence is None else lambda box: evidence(box.scaled(1 / across, 1 / down)),
        )


NO_CONTEXT = Context()
