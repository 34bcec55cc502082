"""One confidence image for several targets."""

import numpy as np
from numpy.typing import NDArray

from boost_tracker.targets.targets import Targets


def highest_confidence(targets: Targets, size: tuple[int, int]) -> NDArray[np.uint8]:
    """Each pixel's highest confidence of any target, as mono8 of this width and height."""
    highest = np.zeros(size[::-1], np.uint8)
    for target in targets.all.values():
        if not target.backlog and target.size is not None:
            values = target.tracker.confidence_map()
            if values.shape == highest.shape:
                np.maximum(highest, values, out=highest)
    return highest
