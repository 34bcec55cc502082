import gzip
import struct
from dataclasses import replace

import numpy as np
import pytest
import zstandard
from recordings import (
    FIRST_RECORDED,
    FIRST_STAMP,
    PERIOD,
    box_in,
    camera_info,
    cli,
    encoded,
    image_message,
    number_on,
    numbered,
    read_rows,
    write_messages,
    write_packets,
)

from boost_tracker.geometry import Box
from boost_tracker.sources.bags.definitions import header_of, ros2_types
from boost_tracker.sources.sequences import open_recording

FRAMES = numbered(30)


def packets(codec="libx264", b_frames=0):
    return [(bytes(packet), packet.pts) for packet in encoded(FRAMES, codec, b_frames)]


def assert_frames(source, wanted, first=0):
    found = {f.index: (number_on(f.pixels), f.stamp, f.recorded, f.frame_id) for f in source}
    for n in wanted:
        times = FIRST_STAMP + n * PERIOD, FIRST_RECORDED + (n - first) * PERIOD
        assert found[n - first] == (n, *times, "optical")
    return found


@pytest.mark.parametrize(
    ("kind", "name", "codec", "b_frames"),
    [
        ("CompressedImage", "h264", "libx264", 0),
        ("CompressedImage", "H265", "libx265", 0),
        ("FFMPEGPacket", "libx264", "libx264", 2),
        ("FFMPEGPacket", "hevc;yuv420p;bgr8;bgr8", "libx265", 2),
        ("CompressedVideo", "h264", "libx264", 0),
        ("CompressedVideo", "h265", "libx265", 0),
    ],
)
def test_h264_and_h265_give_every_frame_with_its_stamp(tmp_path, kind, name, codec, b_frames):
    source = open_recording(write_packets(tmp_path / "b", packets(codec, b_frames), name, kind))
    assert len(assert_frames(source, range(30))) == 30
    assert not source.warnings


def test_b_frames_stamped_as_they_were_sent_get_their_stamps_in_order(tmp_path):
    sent = [(data, i) for i, (data, _) in enumerate(packets(b_frames=2))]
    assert_frames(open_recording(write_packets(tmp_path / "b", sent)), range(30))


@pytest.mark.parametrize(("name", "codec"), [("h264", "libx264"), ("h265", "libx265")])
def test_a_recording_that_starts_between_key_frames_starts_at_the_next(tmp_path, name, codec):
    source = open_recording(write_packets(tmp_path / "b", packets(codec)[4:], name))
    assert min(assert_frames(source, range(10, 30), first=4)) == 6
    assert "6 frames skipped" in source.warnings["skipped"]


@pytest.mark.parametrize("junk", [b"", b"junk" * 9])
def test_a_damaged_packet_is_skipped_and_the_rest_keep_their_numbers(tmp_path, junk):
    spoiled = [(junk if n == 13 else data, n) for data, n in packets()]
    source = open_recording(write_packets(tmp_path / "b", spoiled))
    assert 13 not in assert_frames(source, [*range(13), *range(20, 30)])
    assert "frame 13" in source.warnings["skipped"]


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_the_zstd_transport_gives_the_very_pixels(tmp_path, pack):
    header = struct.pack("<IIBII", 120, 160, 0, 480, 4) + b"rgb8"
    packed = [(header + pack(frame[..., ::-1].tobytes()), n) for n, frame in enumerate(FRAMES[:3])]
    source = open_recording(write_packets(tmp_path / "b", packed, "zstd"))
    assert np.array_equal([frame.pixels for frame in source], FRAMES[:3])


@pytest.mark.parametrize("kind", ["CompressedImage", "FFMPEGPacket", "CompressedVideo"])
def test_any_other_format_is_refused_by_its_name(tmp_path, kind):
    bag = write_packets(tmp_path / "b", [(b"\x12\0\x0a\x0b", 0)], "av1", kind)
    with pytest.raises(ValueError, match="the format 'av1'") as refusal:
        list(open_recording(bag))
    assert "corrupt" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "sequence", "count"),
    [("realsense_sdk.bag", "BoBoT-G", 12), ("h264_bag", "BoBoT-A", 60)],
)
def test_bags_from_the_field_are_tracked(data, tmp_path, capsys, name, sequence, count):
    truth = np.loadtxt(data / "sequences" / sequence / "groundtruth_rect.txt", delimiter=",")
    roi = ",".join(map(str, truth[0]))
    assert cli("track", data / "field_files" / name, "--roi", roi, "--csv", tmp_path / "r.csv") == 0
    rows = read_rows(tmp_path / "r.csv")
    assert len(rows) == count and Box(*box_in(rows[-1])).overlap(Box(*truth[count - 1])) > 0.5
    assert "skipped" not in capsys.readouterr().err


def test_of_two_cameras_on_a_topic_the_first_is_kept_to_while_it_sends(tmp_path):
    image = image_message(ros2_types(), FRAMES[0], 0)
    sent = [(0, "a"), (1, "b"), (2, "a"), (3, "b"), (60, "b"), (61, "a")]
    messages = [("/cam", n * PERIOD, replace(image, header=header_of(n, name))) for n, name in sent]
    source = open_recording(write_messages(tmp_path / "b", messages))
    assert [(frame.index, frame.frame_id) for frame in source] == [(0, "a"), (2, "a"), (4, "b")]
    assert "'a' and 'b'" in source.warnings["cameras"]


def robot(path, topics):
    """A bag with one message on each topic, given as name:frame_id:encoding."""
    store, messages = ros2_types(), []
    for name, frame_id, encoding in (topic.split(":") for topic in topics.split()):
        header = header_of(FIRST_STAMP, frame_id)
        image = replace(image_message(store, FRAMES[0], 0), header=header, encoding=encoding)
        messages.append((name, FIRST_RECORDED, image if encoding else camera_info(store, header)))
    return write_messages(path, messages)


@pytest.mark.parametrize(
    ("topics", "info", "depth"),
    [
        (
            "/c/color/image_raw:c:rgb8 /c/depth/image_rect_raw:d:16UC1 /c/depth/camera_info:d: "
            "/c/aligned_depth_to_color/camera_info:c: /c/color/camera_info:c: "
            "/c/aligned_depth_to_color/image_raw:c:16UC1",
            "/c/color/camera_info",
            "/c/aligned_depth_to_color/image_raw",
        ),
        ("/cam:c:bgr8 /info:c: /depth:c:32FC1", "/info", "/depth"),
        ("/cam:c:bgr8 /other/camera_info:d: /other/depth:d:16UC1", None, None),
        ("/cam:c:bgr8 /camera_info:c: /depth_a:c:16UC1 /depth_b:c:16UC1", "/camera_info", None),
    ],
    ids=["RealSense", "plain", "another camera's", "two depths"],
)
def test_only_the_cameras_own_depth_and_calibration_are_taken(tmp_path, topics, info, depth):
    camera = open_recording(robot(tmp_path / "b", topics))
    assert camera.topic.name == topics.partition(":")[0]
    found = camera.camera_info(None, "--camera-info"), camera.depth(None, "--depth")
    assert [topic and topic.name for topic in found] == [info, depth]
    assert ("choose with --depth" in camera.warnings.get("depth", "")) == (depth is None)


def test_a_thermal_camera_is_not_taken_for_depth(tmp_path):
    bag = robot(tmp_path / "b", "/cam:c:bgr8 /thermal:c:16UC1")
    with pytest.raises(ValueError, match="several image topics"):
        open_recording(bag)
    assert open_recording(bag, "/cam").depth(None, "--depth") is None
