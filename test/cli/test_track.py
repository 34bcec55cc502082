import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest
from recordings import (
    FIRST_RECORDED,
    FIRST_STAMP,
    HOSTILE,
    PERIOD,
    ROI,
    box_in,
    cli,
    footage,
    read_detections,
    read_rows,
    write_bag,
    write_sequence,
    write_video,
)

from boost_tracker import create_tracker, extras
from boost_tracker.cli import track_outputs as command
from boost_tracker.sources.label_files import read_labels
from boost_tracker.targets.messages import box_of

FRAMES = footage(24, hidden=range(12, 24))[0]


@pytest.fixture
def bag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_bag(tmp_path / "in", FRAMES)


def track(source, *more):
    return cli("track", source, "--roi", ROI, "--tracker", "mean_shift", *more)


def frames_in(video):
    reader = cv2.VideoCapture(str(video))
    return sum(1 for _ in iter(reader.grab, False)), reader.get(cv2.CAP_PROP_FPS)


def test_csv_video_and_bag_hold_the_trackers_results(bag, tmp_path):
    assert track(bag, "--csv", "r.csv", "--video", "r.mp4", "--bag", "r", "--id", HOSTILE) == 0
    tracker = create_tracker("mean_shift")
    expected = [tracker.init(FRAMES[0], (20, 30, 32, 32))]
    expected += [tracker.update(frame).box for frame in FRAMES[1:]]
    assert expected[-1] is None
    rows, messages = read_rows(tmp_path / "r.csv"), read_detections(tmp_path / "r")
    assert ",".join(rows[0]) == "frame,stamp,id,x,y,w,h,score"
    for i, (box, row, (time, array)) in enumerate(zip(expected, rows, messages, strict=True)):
        assert (row["frame"], row["stamp"]) == (str(i), str(FIRST_STAMP + i * PERIOD))
        assert box_in(row) == (box and pytest.approx(box, abs=1e-3))
        assert (time, array.header.frame_id) == (FIRST_RECORDED + i * PERIOD, "optical")
        assert [box_of(each) for each in array.detections] == ([pytest.approx(box)] if box else [])
    assert read_labels(tmp_path / "r.csv").id == messages[0][1].detections[0].id == HOSTILE
    assert frames_in("r.mp4") == (24, 25)


def test_rows_go_to_standard_output_from_the_chosen_frame(tmp_path, capsys):
    video = write_video(tmp_path / "v.avi", FRAMES)
    assert track(video, "--start", 4, "--roi", "-5,30,60,32") == 0
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[1]) == (21, "4,160000000,0,0.0,30.0,55.0,32.0,1.0")


def test_a_target_is_forgotten_as_in_the_node(bag, tmp_path, capsys):
    (tmp_path / "p.yaml").write_text("/**: {ros__parameters: {forget_after: 0.1}}")
    assert track(bag, "--config", "p.yaml") == 0
    assert "not seen for 0.1 s" in capsys.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_between_two_outputs_leaves_all_whole(bag, tmp_path, monkeypatch, number):
    drawn, draw = [], command.draw_overlay

    def interrupted(*arguments):
        drawn.append(1)
        if len(drawn) == 7:
            signal.raise_signal(number)
        return draw(*arguments)

    monkeypatch.setattr(command, "draw_overlay", interrupted)
    assert track(bag, "--csv", "r.csv", "--video", "r.mp4", "--bag", "r") == 130
    assert len(read_rows(tmp_path / "r.csv")) == len(read_detections(tmp_path / "r")) == 7
    assert frames_in("r.mp4")[0] == 7

    drawn[:] = [1] * 4  # The next run is interrupted sooner, and must not replace those.
    assert track(bag, "--csv", "r.csv", "--video", "r.mp4") == 130
    assert len(read_rows(tmp_path / "r.csv")) == frames_in("r.mp4")[0] == 7


@pytest.mark.parametrize(
    "line",
    [
        "track v.avi --video v.avi",
        "track v.avi --video link.avi",
        "track v.avi --csv hard.csv",
        "track in --bag in",
        "track in --csv in/metadata.yaml",
        "track in --csv in/in.db3",
        "track in/in.db3 --csv in/metadata.yaml",
        "track seq --csv seq/groundtruth_rect.txt",
        "track v.avi --csv checked.csv",
        "track v.avi --csv p.yaml --config p.yaml",
        "track v.avi --csv same.avi --video same.avi",
        "track v.avi --csv old.csv",
        "track v.avi --csv seq/groundtruth_rect.txt",
        "track v.avi --csv result.csv --roi 900,0,5,5",
        "tune seq --out p.yaml",
        "label v.avi --out old.csv --draft-only",
        "label seq --out seq/groundtruth_rect.txt --draft-only",
        "evaluate v.avi --labels old.csv --json old.csv",
        "evaluate . --report seq/img/img1.png",
        "evaluate seq --tracker p.yaml --json p.yaml",
        "tune seq --config p.yaml --out p.yaml",
    ],
)
def test_no_command_overwrites_an_input_or_a_persons_work(bag, tmp_path, line):
    write_sequence(tmp_path / "seq", 9)
    (tmp_path / "link.avi").symlink_to(write_video(tmp_path / "v.avi", FRAMES[:3]))
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "v.avi")
    (tmp_path / "checked.csv").write_text("frame,stamp,id,x,y,w,h,score,checked\n")
    (tmp_path / "result.csv").write_bytes(b"frame,stamp,id,x,y,w,h,score\r\n")
    (tmp_path / "old.csv").write_text("frame,x,y,w,h\n0,1,2,30,40\n")
    (tmp_path / "p.yaml").write_text("/**: {ros__parameters: {tracker: mean_shift}}")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before, (name, *rest) = contents(), line.split()
    roi = ["--roi", ROI] if name in ("track", "label") else []
    assert cli(name, *roi, "--tracker", "mean_shift", *rest) == 1
    assert contents() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nowhere", "nowhere does not exist"),
        ("in --roi 1,2,3", "four numbers"),
        ("in --roi 500,0,9,9", "160x120"),
        ("in --start 99", "has 24 frames"),
        ("in --tracker best", "choose from fusion"),
        ("in --tracker mean_shift,seed=x", "mean_shift.seed must be"),
        ("in --config nowhere.yaml", "nowhere.yaml: No such file"),
        ("in --video r.gif", ".mp4"),
        ("notes.txt", "neither a bag nor a video"),
        ("empty.mcap", "holds no message"),
        (".", "2 recordings"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(bag, tmp_path, capfd, line, cause):
    (tmp_path / "notes.txt").write_text("a line of notes\n" * 999)
    (tmp_path / "empty.mcap").touch()
    assert track(*line.split()) in (1, 2)
    [message] = capfd.readouterr().err.splitlines()
    assert cause in message


def test_an_earlier_result_is_replaced(bag, tmp_path):
    assert track(bag, "--csv", "r.csv") == track(bag, "--csv", "r.csv", "--start", 20) == 0
    assert len(read_rows(tmp_path / "r.csv")) == 4


def test_a_reader_that_stops_early_is_no_error(bag):
    line = [sys.executable, "-m", "boost_tracker", "track", bag, "--roi", ROI]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*line, "--tracker", "mean_shift"], **pipes) as process:
        process.stdout.close()
        assert b"pipe" not in process.stderr.read().lower()


def test_a_missing_library_gets_its_install_line(bag, monkeypatch, capsys):
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "mcap" else name)
    assert track(bag) == 1
    assert f'pip install "mcap" "numpy=={np.__version__}"' in capsys.readouterr().err


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "boost_tracker", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "boost_tracker.cli.main" in imported
    assert not imported & {"numpy", "cv2", "numba", "yaml", "rclpy"}


@pytest.mark.parametrize(
    ("name", "topic", "outcome"),
    [
        ("ros2_sqlite_no_definitions", None, 3),
        ("empty_profile_6.mcap", "/camera_03/color/image_raw/compressed", 1),
        ("ros1_mono8.bag", "/dvs/image_raw", 4),
        ("ros1_in_mcap.mcap", "/dvs1/image_raw", 3),
        ("ros1_raw.bag", "/spot/camera/hand_color/image", 1),
        ("ros1_compressed.bag", "/spot/camera/hand_color/image/compressed", 1),
        ("ros1_mono8.bag", None, "--topic from /dvs/image_raw"),
        ("ros1_compressedDepth.bag", None, "is a depth image"),
        ("ros2_mcap_stub_images", "/test/sensor_msgs/image", "shorter than"),
        ("ros2_mcap_stub_images", "/test/sensor_msgs/compressed_image", "corrupt"),
        ("ros2_split_no_images", None, "no image topic, only AAA"),
        ("ros2_zstd_no_images", None, "no image topic, only /rosout"),
    ],
)
def test_other_projects_bags_are_tracked_or_explained(data, capsys, name, topic, outcome):
    status = track(data / "bags" / name, "--roi", "0,0,20,20", *(["--topic", topic] * bool(topic)))
    out, err = capsys.readouterr()
    if isinstance(outcome, int):
        assert (status, len(out.splitlines())) == (0, 1 + outcome)
    else:
        assert (status, outcome in err) == (1, True), err
