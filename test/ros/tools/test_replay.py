import subprocess
from pathlib import Path

import numpy as np
import pytest
from recordings import (
    ROI,
    cli,
    encoded,
    footage,
    read_detections,
    write_bag,
    write_packets,
    write_ros1_bag,
    write_sequence,
)
from robot_bag import write_robot_bag
from tf2_msgs.msg import TFMessage

from boost_tracker.sources.bags.definitions import stamp_of
from boost_tracker.targets.messages import box_of

LAUNCH_FILE = Path(__file__).parents[3] / "launch" / "replay.launch.py"
FRAMES = footage(30, hidden=range(14, 22))[0]


def results(bag):
    return [
        (stamp_of(array), [(each.id, box_of(each)) for each in array.detections])
        for _, array in read_detections(bag)
    ]


def test_the_live_node_with_a_tuned_file_gives_the_boxes_of_track(tmp_path, ros):
    pytest.importorskip("optuna")
    bag, tuned = write_bag(tmp_path / "in", FRAMES), tmp_path / "tuned.yaml"
    sequence = write_sequence(tmp_path / "s", 9)
    spec = "adaptive_linear,seed=7"
    assert cli("tune", sequence, "--tracker", spec, "--trials", 2, "--jobs", 1, "--out", tuned) == 0
    assert cli("track", bag, "--roi", ROI, "--config", tuned, "--bag", tmp_path / "track") == 0
    node = ros.start("tracker_node", "--params-file", tuned, use_sim_time=True)
    player = ros.start("replay", bag=bag, roi=ROI, output=tmp_path / "live", speed=0)
    assert ros.wait(lambda: player.popen.poll() is not None, 240)
    assert player.popen.returncode == 0, player.output
    assert "Unknown parameters" not in node.output
    assert results(tmp_path / "live") == results(tmp_path / "track")


def test_a_ros1_bag_plays_against_the_clock_from_a_chosen_frame_with_depth(tmp_path, ros):
    depths = [np.where(frame[..., 2] > 100, 1500, 4000).astype(np.uint16) for frame in FRAMES]
    bag = write_ros1_bag(tmp_path / "in.bag", FRAMES[:12], depths=depths)
    ros.start("tracker_node", tracker="mean_shift", use_sim_time=True)
    topics = {"topic": "/cam", "depth": "/depth", "camera_info": "/info"}
    marked = {"roi": "28,30,32,32", "start": 4}
    player = ros.start("replay", bag=bag, output=tmp_path / "live", **topics, **marked)
    assert ros.wait(lambda: player.popen.poll() is not None, 240)
    assert "of 8 frames" in player.output
    answers = results(tmp_path / "live")
    assert answers[0][1] == [("0", (28, 30, 32, 32))]
    assert answers[-1][1][0][1].x == pytest.approx(42, abs=5)
    last = read_detections(tmp_path / "live")[-1][1].detections[0]
    assert last.results[0].pose.pose.position.z == pytest.approx(1.5)


def motion(bag):
    return {
        stamp_of(each): [getattr(part, axis) for part in parts for axis in "xyz"]
        for _, each in read_detections(bag, "target_odometry")
        if (parts := (each.pose.pose.position, each.twist.twist.linear))
    }


def test_the_live_node_gives_the_positions_and_velocities_of_track(tmp_path, ros):
    roi, _ = write_robot_bag(bag := tmp_path / "in", 20)
    assert cli("track", bag, "--roi", roi, "--bag", tmp_path / "track") == 0
    ros.start("tracker_node", use_sim_time=True)
    player = ros.start("replay", bag=bag, roi=roi, output=tmp_path / "live", speed=0)
    assert ros.wait(lambda: player.popen.poll() is not None, 240)
    live, offline = motion(tmp_path / "live"), motion(tmp_path / "track")
    assert len(offline) == 20 and live.keys() == offline.keys(), player.output
    np.testing.assert_allclose([*live.values()], [*offline.values()], atol=1e-3)


def test_a_bag_of_h264_is_played_as_images(tmp_path, ros):
    bag = write_packets(
        tmp_path / "in", [(bytes(p), p.pts) for p in encoded(FRAMES[:8], b_frames=2)]
    )
    assert cli("track", bag, "--roi", ROI, "--tracker", "mean_shift", "--bag", tmp_path / "t") == 0
    ros.start("tracker_node", tracker="mean_shift", use_sim_time=True)
    player = ros.start("replay", bag=bag, roi=ROI, output=tmp_path / "live", speed=0)
    assert ros.wait(lambda: player.popen.poll() is not None, 240)
    assert results(tmp_path / "live") == results(tmp_path / "t"), player.output


def test_the_launch_file_plays_records_and_ends(tmp_path):
    pytest.importorskip("ros2launch")
    bag = write_bag(tmp_path / "in", FRAMES, "MCAP", compressed=True)
    line = ["ros2", "launch", LAUNCH_FILE, f"bag:={bag}", "tracker:=mean_shift", "speed:=0"]
    done = subprocess.run([*line, f"roi:={ROI}"], cwd=tmp_path, timeout=240, check=False)
    assert done.returncode == 0
    assert cli("track", bag, "--roi", ROI, "--tracker", "mean_shift", "--bag", tmp_path / "t") == 0
    assert results(tmp_path / "replay_results") == results(tmp_path / "t")


def test_the_launch_file_keeps_the_bags_tf_from_a_running_robot(tmp_path, ros):
    pytest.importorskip("ros2launch")
    roi, _ = write_robot_bag(bag := tmp_path / "in", 20)
    heard = []
    ros.node.create_subscription(TFMessage, "/tf", heard.append, 100)
    line = ["ros2", "launch", LAUNCH_FILE, f"bag:={bag}", f"roi:={roi}"]
    with subprocess.Popen(line, cwd=tmp_path) as launch:
        assert ros.wait(lambda: launch.poll() is not None, 240)
    assert launch.returncode == 0 and motion(tmp_path / "replay_results") and not heard
