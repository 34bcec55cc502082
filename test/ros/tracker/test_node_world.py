"""Odometry, tf frames and angles, over real DDS."""

import itertools
import math

import cv2
import numpy as np
import pytest
from harness import header, image
from rig import NODE
from sensor_msgs.msg import CompressedImage, JointState
from tf2_msgs.msg import TFMessage
from world_rig import WorldRig, estimate_of, stamped, xyz_of

from experiments.world_scenes import Filming


def test_the_target_is_placed_once_tf_knows_the_camera_and_no_frame_waits_for_that(ros):
    filming = Filming("walk", 0)
    takes = iter(filming)
    rig = WorldRig(ros, filming.info)
    angles, frames = ros.listen(JointState, f"{NODE}/target_angles"), ros.listen(TFMessage, "/tf")

    first = next(takes)
    send_tf, rig.send_tf = rig.send_tf, lambda take: None
    rig.begin(first)
    for take in itertools.islice(takes, 6):
        rig.film(take)
    rig.status("3D", lambda status, _: status.level == status.OK and rig.fixed in status.message)
    assert ros.output.count("tf has no frame") == 1 and not rig.odometry
    ros.wait(lambda: rig.poses and angles)

    rig.tf.publish(TFMessage(transforms=[stamped(rig.fixed, "elsewhere", rig.stamp)]))
    rig.film(next(takes))
    ros.pause(0.3)
    rig.film(next(takes))
    rig.status(
        "3D", lambda status, _: rig.optical in status.message and status.level == status.WARN
    )

    for take in itertools.islice(takes, 40):
        send_tf(take)
        rig.film(take)
    late = list(itertools.islice(takes, 9))
    assert all(rig.film(take) for take in late)
    rig.logged("is late")
    assert not any(rig.of(take, rig.odometry) for take in late)
    for take in late:
        send_tf(take)
    ros.pause(0.3)
    rig.film(next(takes))

    odometry = ros.wait(lambda: rig.of(take, rig.odometry))
    estimate, frame = estimate_of(odometry), f"{ros.namespace[1:]}/{NODE}/the%20one"
    assert (odometry.header.frame_id, odometry.child_frame_id) == (rig.fixed, frame)
    assert math.dist(estimate.position, take.view.position) < 0.1
    assert math.dist(estimate.velocity, take.velocity) < 0.25
    assert np.linalg.eigvalsh(estimate.covariance).min() > 0

    def ours():
        return [t for message in frames for t in message.transforms if t.child_frame_id == frame]

    published = ros.wait(lambda: rig.of(take, ours()))
    assert published.header == odometry.header and published.transform.rotation.w == 1
    assert xyz_of(published.transform.translation) == pytest.approx(estimate.position)
    x, y, z = take.pose.inverse().apply(take.view.position)
    joints = ros.wait(lambda: rig.of(take, angles))
    assert joints.name == ["pan", "tilt"] and len(joints.velocity) == 2
    assert list(joints.position) == pytest.approx([-x / z, -y / z], abs=0.04)

    rig.set(depth_transport="compressedDepth")
    packed = ros.publisher(CompressedImage, "depth/compressedDepth")
    ros.matched(packed)

    def has_pose():
        message = CompressedImage(header=header(rig.tick(0.1), rig.optical))
        message.format = "16UC1; compressedDepth png"
        message.data.frombytes(bytes(12) + cv2.imencode(".png", take.view.depth)[1].tobytes())
        packed.publish(message)
        ros.pause(0.03)
        found = rig.show(image(take.view.pixels, rig.stamp, frame_id=rig.optical))
        return any(each.results[0].pose.covariance[0] > 0 for each in found.values())

    ros.wait(has_pose)
