"""Where the target is expected, from its own velocity and the camera's motion."""

import cmath
import math

from boost_tracker.trackers.fusion.camera_motion import CameraMotion
from boost_tracker.trackers.fusion.pose import Pose

VELOCITY_SECONDS = 0.1
"""The time constant with which the velocity follows what is measured."""
COAST_SECONDS = 1.0
"""That with which it dies away while the target is unseen."""
ERROR_SECONDS = 0.4
"""That of the running errors of the predictions."""
ROLL_NOISE, ZOOM_NOISE = 0.004, 0.008
"""A frame's roll, in radians, or zoom, as a log ratio, of this order is more likely parallax."""
ZOOM_RATE = 0.3
"""How fast the camera's zoom stops being applied to a target that does not share it, as when the
robot drives after it."""
SIZE_SECONDS = 0.5
"""The time constant of the target's usual size."""
STILL = 1.0
"""Sides of the box a second that cannot be told from standing still."""
ROAMING = 1.5
"""Sides of the box a second by which an unseen target may stray from the prediction."""


class Motion:
    """Mixes two predictions by how well each has done lately.

    One takes the target's velocity against the background, which suits a camera that shakes or
    swings. The other takes it in the picture, which suits water, sky or a near background.

    Attributes:
        pose: Where the target was last seen, carried on to this frame.
        shift: How far that moved on this frame, in pixels.
        unseen: Seconds since it was last seen.
        usual_side: The running mean of the pose's `side`, in step with the camera's zoom.
    """

    def __init__(self, pose: Pose) -> None:
        self.pose, self.shift, self.unseen = pose, (0.0, 0.0), 0.0
        self._velocities = [0j, 0j]
        self._predictions = [0j, 0j]
        self._errors = [0.005, 0.03]
        self._seconds = self._usual_speed = 0.0
        self._if_still, self.usual_side = 0j, pose.side
        self._zoom, self._zoom_gain = 0.0, 1.0

    def predict(self, camera: CameraMotion, seconds: float, size: tuple[int, int]) -> None:
        """Go on to a frame of this size."""
        pose, self._seconds = self.pose, seconds
        before = complex(pose.x, pose.y)
        # The distance that a velocity covers while it dies away, which bounds a long pause too.
        travel = COAST_SECONDS * -math.expm1(-seconds / COAST_SECONDS)
        if self.unseen:
            self._velocities = [v * math.exp(-seconds / COAST_SECONDS) for v in self._velocities]
        self._velocities[0] *= camera.gain
        self._if_still = camera.moved(before)
        starts = self._if_still, before
        self._predictions = [s + travel * v for s, v in zip(starts, self._velocities, strict=True)]
        share = self._errors[1] ** 2 / (self._errors[0] ** 2 + self._errors[1] ** 2)
        now = share * self._predictions[0] + (1 - share) * self._predictions[1]
        change = cmath.log(camera.gain)
        # With nothing to correct it, the zoom of a long loss adds up to mere drift.
        self._zoom = _denoised(change.real, ZOOM_NOISE) * (self.unseen < COAST_SECONDS)
        zoom = math.exp(self._zoom_gain * self._zoom)
        self.usual_side *= zoom
        angle = pose.angle + _denoised(change.imag, ROLL_NOISE)
        self.pose = Pose(now.real, now.imag, pose.w * zoom, pose.h * zoom, angle).fitted(*size)
        self.shift = self.pose.x - pose.x, self.pose.y - pose.y
        self.unseen += seconds

    def distance(self, pose: Pose) -> float:
        """How far a pose is from the prediction, in sides of the box."""
        return math.hypot(pose.x - self.pose.x, pose.y - self.pose.y) / self.pose.side

    def surprise(self, pose: Pose) -> float:
        """The same, in units of how far the target may well be by now."""
        roamed = ROAMING * min(self.unseen - self._seconds, 10)
        return self.distance(pose) / (0.05 + math.sqrt(min(self._errors)) + roamed)

    def slowed(self, pose: Pose) -> float:
        """The log ratio of the usual speed against the background to that which a pose implies."""
        return math.log((self._usual_speed + STILL) / (self._speed_to(pose) + STILL))

    def _speed_to(self, pose: Pose) -> float:
        return abs(complex(pose.x, pose.y) - self._if_still) / pose.side / self._seconds

    def learn_size(self, seconds: float) -> None:
        """Take the present size as the right one for so long."""
        rate = -math.expm1(-seconds / SIZE_SECONDS)
        self.usual_side *= (self.pose.side / self.usual_side) ** rate

    def correct(self, pose: Pose) -> None:
        """The target is seen here."""
        seen, seconds = complex(pose.x, pose.y), self._seconds
        if self.unseen > seconds:
            # After a gap the jump is mostly the prediction's error, and says little of the speed.
            self._velocities = [v / 2 for v in self._velocities]
        else:
            undone = (
                math.log(pose.side / self.pose.side) * self._zoom / (self._zoom**2 + ZOOM_NOISE**2)
            )
            self._zoom_gain = min(max(self._zoom_gain + ZOOM_RATE * undone, 0.0), 1.0)
            rate = -math.expm1(-seconds / ERROR_SECONDS)
            self._usual_speed += rate * (self._speed_to(pose) - self._usual_speed)
            for i, predicted in enumerate(self._predictions):
                error = seen - predicted
                self._velocities[i] += -math.expm1(-seconds / VELOCITY_SECONDS) * error / seconds
                squared = min(abs(error) / pose.side, 1.0) ** 2 + 1e-6
                self._errors[i] += -math.expm1(-seconds / ERROR_SECONDS) * (
                    squared - self._errors[i]
                )
        self.pose, self.unseen = pose, 0.0


def _denoised(value: float, noise: float) -> float:
    """Nearly all of a value that is well above the noise, and nearly none of one below it."""
    return value**5 / (value**4 + noise**4)
