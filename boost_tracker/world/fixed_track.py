"""One target in the fixed frame."""

import math
from typing import NamedTuple

from boost_tracker.geometry import Box
from boost_tracker.world.camera import Camera
from boost_tracker.world.depth_images import Depth
from boost_tracker.world.depth_layers import Layer
from boost_tracker.world.kalman import MotionFilter
from boost_tracker.world.location import Estimate
from boost_tracker.world.rigid import Transform
from boost_tracker.world.silhouette import Cloud, Silhouette

HORIZON = 1.0
"""Seconds for which a target that is not measured is predicted."""
MEMORY = 4.0
"""Seconds unmeasured after which its old motion says nothing, and the filter starts anew."""


class RangedBox(NamedTuple):
    """A box, the target's surface in it, and the images and the frame size that they are of."""

    box: Box
    layer: Layer
    depth: Depth
    camera: Camera
    size: tuple[int, int]


class FixedTrack:
    """Measures the target once in each depth image, at that image's own stamp, and filters it.

    Attributes:
        speed: Its last speed in m/s; 0 until that is known.
    """

    def __init__(self) -> None:
        self.speed = 0.0
        self._silhouette = Silhouette()
        self._filter: MotionFilter | None = None
        self._measured = -math.inf

    def wants(self, ranged: RangedBox) -> bool:
        """Whether this is of a depth image that has not been used."""
        return ranged.depth.stamp > self._measured

    def measure(self, ranged: RangedBox, pose: Transform) -> None:
        """`pose` takes the optical frame into the fixed one, at the depth image's stamp."""
        box, layer, (image, stamp), camera, size = ranged
        self._measured = stamp
        measured = self._silhouette.measure(Cloud.around(box, layer, image, camera, size), pose)
        if measured is None:
            return
        if self._filter is None or stamp - self._filter.stamp > MEMORY:
            self._filter = MotionFilter(measured, stamp)
        else:
            self._filter.correct(measured, stamp)

    def estimate(self, stamp: float, predicted: bool) -> Estimate | None:
        """The state at this time; None if the last measurement is too long ago."""
        if self._filter is None or abs(stamp - self._filter.stamp) > HORIZON:
            return None
        state, covariance = self._filter.predict(stamp)
        self.speed = math.hypot(*state[3:])
        return Estimate(state[:3], state[3:], covariance, predicted)
