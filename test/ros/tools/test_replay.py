import subprocess
from pathlib import Path

import numpy as np
import pytest
from recordings import (
    ROI,
    cli,
    footage,
    read_detections,
    write_bag,
    write_ros1_bag,
    write_sequence,
)

from boost_tracker.sources.bags.definitions import stamp_of
from boost_tracker.targets.messages import box_of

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


def test_the_launch_file_plays_records_and_ends(tmp_path):
    pytest.importorskip("ros2launch")
    bag = write_bag(tmp_path / "in", FRAMES, "MCAP", compressed=True)
    launch = Path(__file__).parents[3] / "launch" / "replay.launch.py"
    line = ["ros2", "launch", launch, f"bag:={bag}", "tracker:=mean_shift", "speed:=0"]
    done = subprocess.run([*line, f"roi:={ROI}"], cwd=tmp_path, timeout=240, check=False)
    assert done.returncode == 0
    assert cli("track", bag, "--roi", ROI, "--tracker", "mean_shift", "--bag", tmp_path / "t") == 0
    assert results(tmp_path / "replay_results") == results(tmp_path / "t")
