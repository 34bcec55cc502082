"""One target as the camera sees it: bearing, range and angles, and what they tell its tracker."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result
from boost_tracker.trackers.common.context import Context
from boost_tracker.world.angles import AngleFilter
from boost_tracker.world.camera import Camera
from boost_tracker.world.depth import ABSENT, FRAME_GAP, SPEED_UP, TargetRange
from boost_tracker.world.depth_images import Depth
from boost_tracker.world.depth_layers import Layer
from boost_tracker.world.distractors import SAME_DEPTH, SPEED
from boost_tracker.world.fixed_track import HORIZON, FixedTrack, RangedBox
from boost_tracker.world.location import Angles, Location, Position
from boost_tracker.world.rigid import Transform

CENTRE_ERROR = 0.1
"""The standard deviation of a box's centre, as a share of its side."""
LEAST_RANGE_ERROR = 0.01
"""As a share of the range."""
SWING = 15.0
"""Box sides a second by which a box may have moved off a depth image that is older."""
OUT_OF_REACH = 0.5
"""Metres beyond the target's reach at which a box is surely not the target."""


class Exposure(NamedTuple):
    """One frame, with what the other sensors know of its moment.

    Attributes:
        pose: From the optical frame into the fixed one. It may be extrapolated a little, so it is
            never part of a published position.
        stamp: The frame's own, in seconds.
        seconds: A time that always advances, even where stamps do not.
    """

    frame: Frame
    camera: Camera
    depth: Depth | None
    pose: Transform | None
    stamp: float
    seconds: float


class CameraTrack:
    """The work that a frame's box waits for.

    Attributes:
        fixed: The same target in the fixed frame, which waits for tf instead.
        ranged: The box and its surface, if the newest frame had a range.
        had_range: Whether any frame had one.
    """

    def __init__(self) -> None:
        self.fixed = FixedTrack()
        self.ranged: RangedBox | None = None
        self.had_range = False
        self._range, self._angles = TargetRange(), AngleFilter()
        self._rotation: NDArray[np.float64] | None = None
        self._seen = -math.inf
        self._place: _Place | None = None

    def context(self, now: Exposure) -> Context:
        """For the tracker, before it looks at this frame."""
        motion = None
        if now.pose is not None and self._rotation is not None:
            motion = now.camera.homography(now.pose.rotation.T @ self._rotation, now.frame.size)
        self._allow_for_motion(now)
        return Context(camera_motion=motion, evidence=partial(self._evidence, now))

    def locate(self, now: Exposure, result: Result) -> Location:
        """From the tracker's result. ValueError if the calibration has no ray for the box."""
        self._rotation = None if now.pose is None else now.pose.rotation
        box, (camera, size) = result.box, (now.camera, now.frame.size)
        self._find_range(now, box)
        if box is None:
            hidden = result.occluded and now.seconds - self._seen <= HORIZON
            return Location(angles=self._predicted_angles(now) if hidden else None)
        bearing = camera.bearing(*box.centre, size)
        angles, self._seen = self._angles.seen(bearing, self._rotation, now.seconds), now.seconds
        if self.ranged is None:
            return Location(bearing, None, angles)
        layer = self.ranged.layer
        u, v = self._range.centre(box, layer)
        point = camera.point(u, v, layer.z, size)
        sigma, pixels = max(layer.sigma, LEAST_RANGE_ERROR * layer.z), CENTRE_ERROR * box.area**0.5
        covariance = camera.covariance(u, v, layer.z, sigma, size, pixels)
        self._place = None
        if now.pose is not None:
            radius = min(box.w, box.h) / 2 * layer.z * camera.width / size[0] / camera.fx
            self._place = _Place(now.pose.apply(point), layer.z, radius, now.seconds)
        return Location(bearing, Position(point, covariance), angles)

    def _find_range(self, now: Exposure, box: Box | None) -> None:
        last, self.ranged = self.ranged, None
        if now.depth is None:
            return
        if last is not None and last.depth is now.depth:
            # Depth is slower than colour: the range stands, if the box is still on that surface.
            self.ranged = last if box is not None and box.distance(last.box) < 0.5 else None
            return
        layer = self._range.update(
            now.frame.pixels, box, now.depth.image, now.seconds, partial(self._reachable, now)
        )
        if box is not None and layer is not None:
            self.ranged = RangedBox(box, layer, now.depth, now.camera, now.frame.size)
            self.had_range = True

    def _allow_for_motion(self, now: Exposure) -> None:
        self._range.speed = max(SPEED, SPEED_UP * self.fixed.speed)
        if now.pose is not None and self._place is not None:
            self._range.approach = now.pose.inverse().apply(self._place.point)[2] - self._place.z

    def _evidence(self, now: Exposure, box: Box) -> float:
        if not (min(box.w, box.h) > 0 and math.isfinite(sum(box))):
            return 0.0
        by_depth = 0.0
        if now.depth is not None:
            growth = 1 + SWING * min(abs(now.stamp - now.depth.stamp), FRAME_GAP)
            by_depth = self._range.evidence(
                now.frame.pixels, box, now.depth.image, now.seconds, growth
            )
        beyond = self._beyond_reach(now, box, None)
        return max(by_depth + ABSENT * min(beyond / OUT_OF_REACH, 1.0), ABSENT)

    def _reachable(self, now: Exposure, layer: Layer) -> bool:
        return self._beyond_reach(now, layer.box, layer.z) < OUT_OF_REACH

    def _beyond_reach(self, now: Exposure, box: Box, z: float | None) -> float:
        """Metres by which the target could not have got to this box, at any range if `z` is None.

        While it is followed from frame to frame this is 0, so that a jump of tf cannot lose it.
        """
        place = self._place
        if now.pose is None or place is None or now.seconds - place.seconds <= FRAME_GAP:
            return 0.0
        try:
            ray = np.array(now.camera.bearing(*box.centre, now.frame.size))
        except ValueError:
            return 0.0
        last = now.pose.inverse().apply(place.point)
        along = max(ray @ last, 0.0) if z is None or ray[2] <= 0 else z / ray[2]
        slack = place.radius + SAME_DEPTH * place.z
        reach = slack + self._range.speed * (now.seconds - place.seconds)
        return max(math.dist(along * ray, last) - reach, 0.0)

    def _predicted_angles(self, now: Exposure) -> Angles:
        if now.pose is not None and (estimate := self.fixed.estimate(now.stamp, True)):
            return self._angles.toward(now.pose.inverse().apply(estimate.position), now.seconds)
        return self._angles.hidden(self._rotation, now.seconds)


class _Place(NamedTuple):
    """The target's last point in the fixed frame, with its range, half its width, and the time."""

    point: NDArray[np.float64]
    z: float
    radius: float
    seconds: float
