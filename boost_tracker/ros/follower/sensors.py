"""From depth and scan messages to the follower's readings."""

import math

import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan

from boost_tracker.control.depth_reading import DepthReading
from boost_tracker.control.pose import Matrix
from boost_tracker.control.scan_reading import ScanReading
from boost_tracker.geometry import same_aspect
from boost_tracker.imaging.decoding import decode_depth
from boost_tracker.world.camera import Camera


def depth_reading(
    message: Image | CompressedImage, info: CameraInfo | None, mount: Matrix
) -> DepthReading:
    """ValueError if the image is bad, or `info` is not its calibration."""
    if info is None:
        raise ValueError("there is no camera_info")
    depth, camera = decode_depth(message), Camera.from_info(info)
    frames = {each.header.frame_id.lstrip("/") for each in (message, info)} - {""}
    if len(frames) > 1 or not same_aspect(
        (depth.shape[1], len(depth)), (camera.width, camera.height)
    ):
        raise ValueError("it is not aligned to camera_info; use the driver's aligned depth topic")
    return DepthReading(depth, camera, mount)


def scan_reading(message: LaserScan, mount: Matrix) -> ScanReading:
    """ValueError if it has no beams. Ranges mean what REP 117 says."""
    if not (len(message.ranges) and math.isfinite(message.angle_min + message.angle_increment)):
        raise ValueError("it has no beams, or angles that are not finite")
    ranges = np.array(message.ranges, float)
    angles = message.angle_min + message.angle_increment * np.arange(len(ranges))
    ranges[ranges == -np.inf] = message.range_min
    ranges[(ranges < message.range_min) | (ranges <= 0)] = np.nan
    ranges[ranges >= (message.range_max or np.inf)] = np.inf
    return ScanReading(ranges, angles, mount)
