"""Messages are the same whichever library's classes build them."""

import math
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from harness import header
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from vision_msgs.msg import Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.ros.tracker.outputs import RosTypes
from boost_tracker.targets.messages import Messages, box_of, frame_of
from boost_tracker.trackers.base import Result
from boost_tracker.world.location import Angles, Estimate

RESULTS = {"a": Result(Box(10, 20, 31, np.float32(40)), np.float32(0.5)), "b": Result(None, 0.1)}


def test_rclpy_and_rosbags_build_the_same_message():
    store = get_typestore(Stores.ROS2_HUMBLE)
    for path in (
        Path(__file__).resolve().parents[2] / "scripts/messages/vision_msgs/msg"
    ).iterdir():
        store.register(get_types_from_msg(path.read_text(), f"vision_msgs/msg/{path.stem}"))
    stamped = store.deserialize_cdr(serialize_message(header(12.5)), "std_msgs/msg/Header")
    stored = Messages(store.types).detections(stamped, RESULTS)
    wire = bytes(store.serialize_cdr(stored, "vision_msgs/msg/Detection2DArray"))
    live = Messages(RosTypes()).detections(header(12.5), RESULTS)
    assert deserialize_message(wire, Detection2DArray) == live
    (found,) = live.detections
    assert (found.id, found.bbox.center.position.x, box_of(found)) == ("a", 25.5, (10, 20, 31, 40))


def test_rclpy_and_rosbags_build_the_same_odometry_transforms_and_angles():
    store = get_typestore(Stores.ROS2_HUMBLE)
    stamped = store.deserialize_cdr(serialize_message(header(12.5)), "std_msgs/msg/Header")
    estimate = Estimate(np.arange(3), -np.arange(3), np.diag(np.arange(1.0, 7)), False)
    for kind, arguments in (
        ("angles", [Angles(1, 2, 3, 4)]),
        ("transforms", ["/odom", {"a": estimate}]),
        ("odometry", ["/odom", "a", estimate]),
    ):
        stored = getattr(Messages(store.types), kind)(stamped, *arguments)
        live = getattr(Messages(RosTypes()), kind)(header(12.5), *arguments)
        wire = bytes(store.serialize_cdr(stored, stored.__msgtype__))
        assert deserialize_message(wire, type(live)) == live
    assert live.header == header(12.5, "odom") and live.twist.twist.linear.z == -2
    assert (live.pose.covariance[7], live.twist.covariance[7]) == (2, 5)


def test_each_id_has_a_tf_frame_of_its_own_under_the_nodes_name():
    assert frame_of("/robot/boost_tracker", "0") == "robot/boost_tracker/0"
    frames = {frame_of("/node", id) for id in ("a/b", "a b", "a_b", "a%2Fb", "ä")}
    assert len(frames) == 5 and all(f.count("/") == 1 and f.isascii() for f in frames)


def test_a_rotated_box_is_read_as_the_upright_one_around_it():
    found = Messages(RosTypes()).detection(header(0), "a", Box(0, 10, 40, 20), 1)
    found.bbox.center.theta = math.pi / 2
    assert box_of(found) == pytest.approx((10, 0, 20, 40))


def test_the_messages_are_those_of_vision_msgs_on_the_wire():
    description = Path(get_package_share_directory("vision_msgs"), "msg/Detection2DArray.json")
    if not description.exists():
        pytest.skip("Humble has no type hashes")
    assert (
        "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
        in description.read_text()
    )
