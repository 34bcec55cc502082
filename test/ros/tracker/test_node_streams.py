"""Streams that would mislead: two cameras, wrong stamps, steps of the clock, and pauses."""

import time

import cv2
import numpy as np
import pytest
from harness import image
from rclpy.qos import qos_profile_sensor_data
from rig import FIRST, NODE, SECOND, assert_on, compressed, first_at, view
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

from boost_tracker.world.transforms import stamp_of

BLACK = np.zeros_like(view())


@pytest.mark.parametrize("frame_id", ["rear_optical", "camera_optical"])
def test_a_second_camera_is_ignored_and_both_are_named(rig, frame_id):
    rig.mark("a", FIRST)
    for _ in range(3):
        rig.show(view())
    other = rig.ros.publisher(Image, "image")
    rig.ros.matched(other)
    answers, theirs = rig.listen(type(rig.answers[0]), "detections"), []
    for step in range(15):
        other.publish(image(BLACK, rig.tick(0.02), frame_id=frame_id))
        theirs.append(rig.stamp)
        rig.ros.pause(0.02)
        assert_on(rig.show(image(view(step), rig.tick(0.02)))["a"], first_at(step))
    rig.ros.node.destroy_publisher(other)
    assert answers and not {round(stamp_of(each.header), 6) for each in answers} & {*theirs}
    assert "'camera_optical'" in rig.logged(f"the other, '{frame_id}'")


def test_frames_stamped_on_arrival_are_fresh_and_found_by_the_cameras_stamps(rig):
    rig.set(stamp_on_arrival=True)

    def show(step):
        rig.answers.clear()
        sent = time.time()
        rig.camera.publish(image(view(step), stamp := round(sent - 0.8, 6)))
        answer = rig.ros.wait(lambda: rig.answers)[0]
        assert sent <= stamp_of(answer.header) <= time.time()
        return stamp, answer

    shown = [show(step) for step in range(0, 40, 2)]
    rig.mark("by the camera's", FIRST, shown[0][0])
    rig.mark("by ours", first_at(10), stamp_of(shown[5][1].header))
    both = rig.ros.wait(lambda: len(found := show(38)[1].detections) == 2 and found)
    for found in both:
        assert_on(found, first_at(38))


def test_a_late_box_finds_its_frame_after_the_stamps_step_back(rig):
    marked = rig.stamp
    for step in range(1, 20):
        rig.show(image(view(step), rig.tick(-0.007 if step == 12 else 0.04)))
    rig.mark("late", FIRST, marked, expect="late")
    assert rig.new_lines("Marked")
    assert_on(rig.show_until(view(19), bool)["late"], first_at(19))


@pytest.mark.parametrize("hidden", [False, True])
def test_a_clock_that_is_set_an_hour_on_drops_nothing(rig, hidden):
    rig.mark("a", FIRST)
    for _ in range(10):
        rig.show(BLACK if hidden else view())
    rig.tick(3600)
    assert bool(rig.show(BLACK if hidden else view())) != hidden
    assert any("a" in rig.show(view()) for _ in range(40))


def test_after_a_pause_the_target_is_lost_and_can_be_found(rig):
    rig.set(forget_after=1.5)
    rig.mark("a", FIRST)
    rig.show(view())
    rig.status("camera", lambda status, _: "silent" in status.message)
    rig.ros.pause(0.1)
    rig.tick(60)
    assert not rig.show(view())
    assert any("a" in rig.show(view()) for _ in range(30))


def test_an_id_that_moves_to_another_object_is_first_absent(rig):
    rig.mark("a", FIRST)
    rig.show(view())
    rig.mark("a", SECOND)
    assert not rig.show(view())
    assert_on(rig.show(view())["a"], SECOND)
    rig.send("drop", String(data="a"), "Dropped")
    assert not rig.show(view())
    rig.mark("a", FIRST)
    assert_on(rig.show(view())["a"], FIRST)


def test_yuv_frames_that_were_compressed_to_grey_are_named(rig):
    rig.set(image_transport="compressed")
    rig.connect(CompressedImage, "image/compressed")
    grey = cv2.cvtColor(view(), cv2.COLOR_BGR2GRAY)
    rig.show(compressed(grey, rig.tick(), "mono8; jpeg compressed mono8"))
    assert not rig.new_lines("in grey")
    rig.show(compressed(grey, rig.tick(), "yuv422_yuy2; jpeg compressed mono8"))
    warnings = rig.ros.until(lambda: rig.new_lines("in grey"), 5)
    rig.set(image_transport="raw")
    rig.connect()
    assert warnings and "yuyv2rgb" in warnings[0]


def test_a_viewer_that_would_lose_raw_overlays_is_told_of_the_compressed_one(rig):
    node, large = rig.ros.node, cv2.resize(view(), (640, 480))
    rqt = node.create_subscription(
        Image, f"{NODE}/debug/overlay", lambda _: None, qos_profile_sensor_data
    )
    told = rig.ros.until(lambda: rig.show(large) or rig.new_lines("best-effort viewer"), 20)
    node.destroy_subscription(rqt)
    assert told and "overlay/compressed" in told[0]
