"""The bearing and the pose, over real DDS."""

import time

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PointStamped, PoseStamped
from harness import header, image
from rclpy.qos import DurabilityPolicy
from rig import FIRST, NODE, Rig, view
from sensor_msgs.msg import CameraInfo, Image

from boost_tracker.geometry import Box
from boost_tracker.ros.tracker.depth_schedule import MAX_WAIT
from boost_tracker.targets.messages import box_of


def camera_info(width, height, fx, fy, cx, cy, d=()):
    k = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    return CameraInfo(width=width, height=height, k=k, d=d, distortion_model="plumb_bob")


def depth_of_first():
    depth = np.full((240, 320), 3000, np.uint16)
    depth[FIRST.y : FIRST.y + FIRST.h, FIRST.x : FIRST.x + FIRST.w] = 1200
    return depth


class DepthRig(Rig):
    def __init__(self, ros, info):
        super().__init__(ros)
        # Published once and before the node runs, as some drivers do.
        ros.publisher(
            CameraInfo, "camera_info", durability=DurabilityPolicy.TRANSIENT_LOCAL
        ).publish(info)
        self.depth = ros.publisher(Image, "depth")
        self.poses = ros.listen(PoseStamped, f"{NODE}/target_pose")
        self.bearings = ros.listen(PointStamped, f"{NODE}/target_bearing")
        self.connect()
        ros.matched(self.depth)
        self.mark("a", FIRST)
        self.show_until(view(), lambda _: self.bearings or self.new_lines("No bearing"))

    def show_with(self, pixels, depth, lag=0.0, frame_id="camera_optical"):
        """The target's detection, and the pose in it or None."""
        encoding = "16UC1" if depth.dtype == np.uint16 else "32FC1"
        self.depth.publish(image(depth, self.tick(0.2) - lag, encoding, frame_id))
        self.ros.pause(0.03)
        found = self.show(image(pixels, self.stamp)).get("a")
        known = found is not None and found.results[0].pose.covariance[0] > 0
        return found, found.results[0].pose.pose if known else None


def test_bearing_and_pose_project_back_onto_the_box_and_bad_depth_gives_none(ros):
    info = camera_info(320, 240, 200.0, 210.0, 158.0, 121.0, [-0.3, 0.1, 0.0, 0.0, 0.0])
    rig = DepthRig(ros, info)
    found, pose = ros.wait(lambda: (both := rig.show_with(view(), depth_of_first()))[1] and both)
    ros.wait(lambda: rig.poses and rig.poses[-1].header == rig.bearings[-1].header == found.header)
    assert rig.poses[-1].pose == pose and pose.position.z == pytest.approx(1.2, abs=0.01)
    ray, point = ([p.x, p.y, p.z] for p in (rig.bearings[-1].point, pose.position))
    assert np.linalg.norm(ray) == pytest.approx(1)
    zero, matrix = np.zeros(3), np.reshape(info.k, (3, 3))
    pixels = cv2.projectPoints(np.array([ray, point]), zero, zero, matrix, np.array(info.d))[0]
    assert np.allclose(pixels + 0.5, box_of(found).centre, atol=0.01)

    rig.poses.clear()
    for why, fault in (("stale", {"lag": 0.1}), ("not aligned", {"frame_id": "depth_optical"})):
        for _ in range(3):
            found, pose = rig.show_with(view(), depth_of_first(), **fault)
            assert pose is None and found.results[0].pose.covariance[0] == -1
        rig.logged(why)
    rig.status("3D", lambda status, _: "not aligned" in status.message)
    assert not rig.poses and rig.bearings[-1].header == header(rig.stamp)


def test_without_stamps_the_last_depth_image_does_not_last_for_ever(ros):
    rig = DepthRig(ros, camera_info(320, 240, 200.0, 200.0, 160.0, 120.0))

    def has_pose(depth):
        if depth:
            rig.depth.publish(image(depth_of_first(), 0, "16UC1"))
        return rig.show(image(view(), 0))["a"].results[0].pose.covariance[0] > 0

    ros.wait(lambda: has_pose(depth=True))
    ros.pause(0.5)
    ros.wait(lambda: not has_pose(depth=False), 3)
    rig.logged("stale")


@pytest.mark.parametrize("on_arrival", [False, True])
def test_a_frame_gets_its_own_depth_when_that_comes_just_after_it(ros, on_arrival):
    rig = DepthRig(ros, camera_info(320, 240, 200.0, 200.0, 160.0, 120.0))
    rig.set(depth_tolerance=0.001, stamp_on_arrival=on_arrival)
    located = []
    for _ in range(40):
        started, depth = time.monotonic(), image(depth_of_first(), rig.tick(), "16UC1")
        rig.answers.clear()
        rig.camera.publish(image(view(), rig.stamp))
        time.sleep(0.005)
        rig.depth.publish(depth)
        (found,) = ros.wait(lambda: rig.answers)[0].detections
        located.append(found.results[0].pose.covariance[0] > 0)
        time.sleep(max(0.0, started + 0.04 - time.monotonic()))
    assert sum(located) > 10


def test_with_colour_three_times_as_fast_as_depth_no_frame_waits_for_depth_that_is_not_due(ros):
    """A frame that waits in vain never takes less than MAX_WAIT, however idle the machine."""
    rig = DepthRig(ros, camera_info(320, 240, 200.0, 200.0, 160.0, 120.0))
    seconds = []
    for step in range(90):
        frame = image(view(), rig.tick(1 / 90))
        if step % 3 == 0:
            rig.depth.publish(image(depth_of_first(), rig.stamp, "16UC1"))
        started = time.monotonic()
        rig.show(frame)
        seconds.append(time.monotonic() - started)
    assert max(min(seconds[30 + phase :: 3]) for phase in range(3)) < MAX_WAIT


def test_an_uncalibrated_camera_gives_boxes_and_a_warning(ros):
    rig = DepthRig(ros, CameraInfo(width=320, height=240))
    assert "uncalibrated" in rig.logged("No bearing")
    assert "a" in rig.show(view()) and not rig.bearings


def test_a_real_depth_camera_gives_the_targets_own_range(ros, data):
    rig = DepthRig(ros, camera_info(640, 480, 615.23, 615.46, 321.25, 244.25))
    colours = [cv2.imread(str(path)) for path in sorted((data / "rgbd/color").iterdir())]
    depths = [cv2.imread(str(path), -1) for path in sorted((data / "rgbd/depth").iterdir())]
    for unit in (np.uint16(1), np.float32(0.001)):
        rig.show(colours[0])
        rig.mark("a", Box(223, 104, 215, 219))
        poses = [rig.show_with(c, d * unit)[1] for c, d in zip(colours, depths, strict=True)]
        ranges = [pose.position.z for pose in poses if pose]
        assert len(ranges) >= 35 and 1.41 <= min(ranges) <= max(ranges) <= 1.57
