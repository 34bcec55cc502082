"""Cameras as they come: either reliability, any pace, odd layouts and broken frames."""

import struct
import zlib

import cv2
import numpy as np
import pytest
from harness import header, image
from rig import FIRST, NODE, Rig, assert_on, compressed, first_at, view
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.node_options import NodeOptions
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.tracker.camera_input import CameraInput


@pytest.fixture
def jpeg_rig(rig):
    rig.set(image_transport="compressed")
    yield rig.connect(CompressedImage, "image/compressed")
    rig.set(image_transport="raw")
    rig.connect()


def overlay_pixels(rig, message):
    """What the node makes of a frame, as its overlay shows while there is no target."""
    overlays = rig.ros.listen(Image, f"{NODE}/debug/overlay")
    subscription = list(rig.ros.node.subscriptions)[-1]
    rig.show_until(message, lambda _: overlays and overlays[-1].header == message.header)
    rig.ros.node.destroy_subscription(subscription)
    return np.frombuffer(overlays[-1].data, np.uint8).reshape(view().shape).astype(int)


def test_the_subscription_follows_a_camera_that_restarts_with_the_other_kind(rig):
    rig.mark("kept", FIRST)
    for best_effort, name in ((True, "best_effort"), (False, "reliable")):
        rig.connect(best_effort=best_effort)
        rig.status("camera", lambda _, values, name=name: values["reliability"] == name)
        assert "kept" in rig.connect(best_effort=best_effort).show(view())


def test_qos_can_be_overridden_and_remapping_comes_before_the_suffix(ros):
    name = f"qos_overrides.{ros.namespace}/front/compressed.subscription.reliability"
    rig = Rig(ros, "-r", "image:=front", image_transport="compressed", **{name: "best_effort"})
    rig.connect(CompressedImage, "front/compressed")
    assert rig.status("camera")[1]["reliability"] == "best_effort"


def test_frames_lost_in_transport_are_reported_with_the_cure(rig):
    rig.connect(best_effort=True)
    large = image(np.zeros((1080, 1920, 3), np.uint8), rig.tick())
    timer = rig.ros.node.create_timer(0.2, lambda: rig.camera.publish(large))
    # Whether the transport loses these depends on the machine; once they stop, none come for sure.
    rig.ros.until(lambda: rig.new_lines("large_images.xml"), 3)
    rig.ros.node.destroy_timer(timer)
    assert "best-effort" in rig.logged("large_images.xml")
    status, _ = rig.status("camera", lambda status, _: "large_images.xml" in status.message)
    assert status.level == status.WARN
    rig.connect()


@pytest.mark.parametrize(("lost", "warned"), [(2, False), (20, True)])
def test_a_camera_that_loses_only_some_frames_is_reported_too(ros, lost, warned):
    """A transport cannot be made to lose an exact share, so the counts are set."""
    problems = Problems(ros.node.get_logger())
    camera = CameraInput(ros.node, problems, lambda: False, print, print)
    camera.configure(NodeOptions())
    ros.publisher(Image, "image", best_effort=True)
    camera.open()
    camera.counts["received"], camera.subscription.lost = 30 - lost, lost
    camera.check()
    report = "".join(problems.current("camera"))
    assert ("Lost 20 of 30" in report and "large_images.xml" in report) if warned else not report


def test_a_missing_or_silent_camera_is_diagnosed(rig):
    rig.status("camera", lambda status, _: "silent" in status.message)
    rig.disconnect()
    rig.status("camera", lambda status, _: "nothing publishes" in status.message)
    rig.connect()


def test_a_fast_camera_gets_its_newest_frame_answered_and_the_drops_counted(rig):
    for id in range(20):
        rig.mark(str(id), FIRST)
    before = int(rig.status("camera")[1]["frames dropped"])
    burst = [image(view()[::2, ::2], rig.tick()) for _ in range(200)]
    rig.answers.clear()
    for frame in burst:
        rig.camera.publish(frame)
    rig.ros.wait(lambda: rig.answers and rig.answers[-1].header == burst[-1].header)
    assert len(rig.answers) < len(burst)
    rig.status("camera", lambda _, values: int(values["frames dropped"]) > before)


def test_padded_rows_are_decoded(rig):
    rows = np.pad(view()[..., ::-1].reshape(240, -1), ((0, 0), (0, 7)), constant_values=255)
    message = image(rows, rig.tick(), "rgb8")
    message.width = 320
    assert (overlay_pixels(rig, message) == view()).all()


def test_big_endian_16_bit_is_decoded(rig):
    grey = cv2.cvtColor(view(), cv2.COLOR_BGR2GRAY)
    message = image((grey.astype(int) * 3 + 7900).astype(">u2"), rig.tick(), "mono16")
    message.is_bigendian = 1
    assert np.corrcoef(overlay_pixels(rig, message)[..., 0].flat, grey.flat)[0, 1] > 0.99


@pytest.mark.parametrize("marked", [True, False])
def test_a_bad_frame_is_skipped_with_one_warning_for_its_cause(rig, marked):
    if marked:
        rig.mark("kept", FIRST)
    short = image(view(), rig.tick(), "bgr8" if marked else "rgb8")
    del short.data[-1:]
    unknown = image(view(), rig.tick(), "hsv" if marked else "lab")
    for bad, cause in ((short, "shorter"), (unknown, f"encoding '{unknown.encoding}'")):
        for _ in range(3):
            assert rig.ask(bad, 0.05) is None
        rig.logged(cause)
        assert len(rig.show(view())) == marked
        assert len(rig.new_lines(cause)) == 1


def test_compressed_formats_keep_their_channel_order(jpeg_rig):
    for format in ("jpg", "jpeg", "png", "rgb8; jpeg compressed bgr8"):
        message = compressed(view(), jpeg_rig.tick(), format, ".png" if format == "png" else ".jpg")
        assert np.abs(overlay_pixels(jpeg_rig, message) - view()).mean() < 3, format


def test_a_corrupt_or_huge_compressed_frame_is_skipped(jpeg_rig):
    rig = jpeg_rig
    rig.mark("kept", FIRST)
    corrupt = compressed(view(), rig.tick())
    del corrupt.data[100:]
    huge = compressed(view(), rig.tick(), "png", ".png")
    data = bytearray(huge.data)
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    huge.data = bytes(data)
    for count, bad in enumerate((corrupt, huge), 1):
        rig.camera.publish(bad)
        rig.ros.wait(lambda count=count: len(rig.new_lines("Skipped a frame")) == count)
    assert "limit" in rig.new_lines("Skipped a frame")[1]
    assert_on(rig.show(compressed(view(1), rig.tick()))["kept"], first_at(1))


def test_targets_are_rescaled_with_the_frame_and_dropped_with_its_aspect(rig):
    rig.mark("a", FIRST)
    assert_on(rig.show(cv2.resize(view(), (480, 360)))["a"], FIRST.scaled(1.5))
    assert not rig.show(view()[:180])
    assert "WARN" in rig.logged("another aspect")


def test_after_a_jump_back_in_the_stamps_tracking_goes_on_without_the_later_frames(rig):
    rig.mark("a", FIRST)
    before = rig.stamp
    assert "a" in rig.show(image(view(1), rig.tick(-3)))
    rig.mark("b", FIRST, before, expect="Ignored")
    assert [*rig.show(view(2))] == ["a"]


def test_stamps_that_are_all_zero_are_tracked(rig):
    rig.show(image(view(), 0))
    rig.roi(FIRST)
    for step in range(15):
        (found,) = rig.show(image(view(step), 0)).values()
    assert found.header == header(0)
    assert_on(found, first_at(14))
