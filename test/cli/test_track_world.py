import numpy as np
import pytest
from recordings import (
    ROI,
    cli,
    footage,
    image_message,
    read_detections,
    read_rows,
    write_messages,
    write_ros1_bag,
)
from robot_bag import PERIOD, START, write_robot_bag

from boost_tracker.geometry import Box
from boost_tracker.sources.bags.definitions import ros2_types, stamp_of
from boost_tracker.sources.label_files import read_labels
from boost_tracker.targets.messages import Messages
from boost_tracker.trackers.base import Result, Tracker


def vectors(rows, name):
    return np.array([[float(row[f"{name}_{axis}"] or "nan") for axis in "xyz"] for row in rows])


def xyz(point):
    return point.x, point.y, point.z


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("tf_lag", [0.03, 0.3])
def test_a_robots_bag_gives_positions_and_velocities_with_no_topic_named(tmp_path, tf_lag):
    roi, truth = write_robot_bag(tmp_path / "in", tf_lag=tf_lag)
    assert cli("track", "in", "--roi", roi, "--csv", "r.csv", "--bag", "r") == 0
    rows = read_rows(tmp_path / "r.csv")
    positions, velocities = vectors(rows, "position"), vectors(rows, "velocity")
    assert np.linalg.norm(positions - truth, axis=1)[5:-4].max() < 0.15
    assert velocities[-5] == pytest.approx((truth[-1] - truth[-2]) / 0.04, abs=0.2)
    assert {(row["state"], row["position_frame"]) for row in rows[5:-4]} == {("tracking", "odom")}
    odometry = read_detections(tmp_path / "r", "target_odometry")
    assert len(odometry) == np.isfinite(positions[:, 0]).sum()
    for _, message in odometry:
        i = (stamp_of(message) - START) // PERIOD
        assert xyz(message.pose.pose.position) == pytest.approx(positions[i], abs=1e-4)
        assert xyz(message.twist.twist.linear) == pytest.approx(velocities[i], abs=1e-4)
    pose = read_detections(tmp_path / "r")[-1][1].detections[0].results[0].pose.pose
    assert xyz(pose.position) == pytest.approx(vectors(rows, "camera")[-1], abs=1e-4)
    assert len(read_labels(tmp_path / "r.csv").rows) == 40


def test_without_tf_positions_are_the_cameras_and_the_cause_is_said_once(tmp_path, capsys):
    frames = footage(8)[0]
    depths = [np.where(frame[..., 2] > 100, 1500, 4000).astype(np.uint16) for frame in frames]
    line = "track", write_ros1_bag(tmp_path / "in.bag", frames, depths=depths), "--roi", ROI
    assert cli(*line, "--csv", "r.csv") == 0
    rows = read_rows(tmp_path / "r.csv")
    assert vectors(rows, "camera")[:, 2] == pytest.approx([1.5] * 8, abs=0.01)
    assert np.isnan(vectors(rows, "position")).all()
    assert capsys.readouterr().err.count("tf has no frame 'odom'") == 1
    assert cli(*line, "--csv", "r.csv", "--depth", "none") == 0
    assert list(read_rows(tmp_path / "r.csv")[0])[-1] == "score"


def test_a_later_start_still_has_the_static_transform(tmp_path):
    roi, truth = write_robot_bag(tmp_path / "in", 12, storage="SQLITE3")
    assert cli("track", "in", "--roi", roi, "--start", 2, "--csv", "r.csv") == 0
    assert vectors(read_rows(tmp_path / "r.csv"), "position")[-1] == pytest.approx(
        truth[-1], abs=0.2
    )


def test_the_tracker_gets_stamps_and_a_detectors_boxes_with_their_frame(tmp_path, monkeypatch):
    store, messages, seen, update = ros2_types(), [], [], Tracker.update
    for i, frame in enumerate(footage(4)[0]):
        image = image_message(store, frame, stamp := START + i * PERIOD)
        found = {"sure": Result(Box(i, 5, 20, 20), 0.9), "unsure": Result(Box(50, 5, 20, 20), 0.1)}
        array = Messages(store.types).detections(image.header, found)
        messages += [("/cam", stamp, image), ("/yolo", stamp + PERIOD // 2, array)]

    def spied(self, frame, stamp, context):
        seen.append((round(stamp, 3), context.detections))
        return update(self, frame, stamp, context)

    monkeypatch.setattr(Tracker, "update", spied)
    bag = write_messages(tmp_path / "in", messages)
    assert cli("track", bag, "--roi", ROI, "--tracker", "mean_shift", "--candidates", "/yolo") == 0
    assert seen == [(round(1000 + 0.04 * i, 3), (Box(i, 5, 20, 20),)) for i in (1, 2, 3)]


def test_a_result_bag_is_a_draft_and_cannot_vouch_for_its_own_tracker(tmp_path, capsys):
    bag, tracker = write_ros1_bag(tmp_path / "in.bag", footage(8)[0]), ("--tracker", "mean_shift")
    assert cli("track", bag, "--roi", ROI, *tracker, "--bag", "r") == 0
    assert cli("evaluate", bag, "--labels", "r", *tracker, "--jobs", 1) == 1
    assert "--with-drafts" in capsys.readouterr().err
