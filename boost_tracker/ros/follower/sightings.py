"""From the tracker's messages to the follower's sightings and fixes."""

import math

import numpy as np
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection2D

from boost_tracker.control.options import FollowerOptions
from boost_tracker.control.pose import OPTICAL, Matrix
from boost_tracker.control.pursuit import Sighting
from boost_tracker.control.search import Fix
from boost_tracker.ros.follower.frames import Frames
from boost_tracker.ros.follower.primary_target import point_of, score_of
from boost_tracker.world.camera import image_size
from boost_tracker.world.transforms import TransformError, stamp_of


class Sightings:
    """Puts the target in the base's frame.

    Attributes:
        info: The newest calibration.
        ray: The newest bearing.
        mount: The camera's, as last known. Without tf it looks straight ahead.
        problem: Why tf did not give it for the last sighting.
    """

    def __init__(self, frames: Frames) -> None:
        self.info: CameraInfo | None = None
        self.ray: PointStamped | None = None
        self.mount: Matrix = OPTICAL
        self.problem = ""
        self._frames = frames

    def sighting(self, target: Detection2D, age: float, options: FollowerOptions) -> Sighting:
        """From the best that there is: the pose, the bearing, or the box alone."""
        try:
            self.mount, self.problem = self._frames.mount(target.header), ""
        except TransformError as error:
            self.problem = str(error)
        box, width = target.bbox, options.image_width or (self.info and image_size(self.info)[0])
        size = box.size_x / (width or 1), box.size_y / (width or 1)
        seen = Sighting(target.id, 0.0, size, score=score_of(target), age=age)
        if (point := point_of(target)) is not None:
            x, y = self.mount[:2, :3] @ point
            bearing = math.atan2(y + self.mount[1, 3], x + self.mount[0, 3])
            return seen._replace(bearing=bearing, distance=math.hypot(x, y))
        if not width:
            raise ValueError("the image's width is unknown: connect camera_info or set image_width")
        ray, centre = self.ray, box.center.position.x
        if ray and abs(stamp_of(ray.header) - stamp_of(target.header)) <= options.timeout:
            direction = ray.point.x, ray.point.y, ray.point.z
        elif centre > width:
            raise ValueError(f"the box is outside an image {width} pixels wide: set image_width")
        else:
            half_view = math.tan(math.radians(options.field_of_view) / 2)
            direction = (2 * centre / width - 1) * half_view, 0.0, 1.0
        x, y = self.mount[:2, :3] @ direction
        cut = abs(2 * centre - width) + box.size_x > width - 2
        return seen._replace(bearing=math.atan2(y, x), cut=cut)

    def fix(self, odometry: Odometry, target: Detection2D, time: float) -> Fix | None:
        """From one frame's odometry and pose; None if tf cannot place them."""
        point, pose = point_of(target), self._frames.pose(stamp_of(target.header))
        if point is None or pose is None:
            return None
        position, velocity = odometry.pose.pose.position, odometry.twist.twist.linear
        measured = pose.place(*(self.mount[:2] @ np.array([*point, 1.0])).tolist())
        return Fix(time, (position.x, position.y, position.z), (velocity.x, velocity.y), measured)
