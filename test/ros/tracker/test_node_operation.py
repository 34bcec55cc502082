"""Parameters, the lifecycle, debug images and signals, over real DDS."""

import signal
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
from harness import FIRST_START, header, image
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters
from rig import FIRST, NODE, SECOND, Rig, assert_on, first_at, view
from sensor_msgs.msg import CompressedImage, Image

from boost_tracker.geometry import Box
from boost_tracker.targets.messages import box_of
from boost_tracker.trackers.registry import TRACKERS

CONFIG = Path(__file__).resolve().parents[3] / "config"


def parameter_file(folder, *lines):
    path = folder / "parameters.yaml"
    path.write_text("/**:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines))
    return "--params-file", path


def test_a_file_as_people_write_it_starts_the_node(ros, tmp_path):
    lines = "forget_after: 1", "primary_id: 7", "max_speed: 0.3", "amcl: {alpha1: 0.2}"
    lines += ("cores: 2",)
    shipped = "--params-file", CONFIG / "tracker.yaml"
    rig = Rig(ros, *shipped, *parameter_file(tmp_path, *lines)).connect()
    assert ros.get_parameters(NODE, "forget_after", "primary_id") == [1.0, "7"]
    (retired,) = rig.new_lines("Retired options")
    assert "WARN" in retired and "cores" in retired
    (warning,) = rig.new_lines("Unknown parameters")
    assert set(warning.split("ignored: ")[1].split(", ")) == {"max_speed", "amcl.alpha1"}


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("tracker: kcf", ["kcf", *TRACKERS]),
        ("cascade: {use_os: false}", ["cascade.use_os;", "use_oss"]),
        ("forget_after: -1.0", ["forget_after", "-1.0", "from 0.0 to"]),
        ("qos_overrides./diagnostics.publisher.reliability: fast", ["fast", "best_effort"]),
        ("tracker: [unclosed", ["parameters.yaml"]),
    ],
)
def test_a_bad_file_ends_the_node_with_the_cause(ros, tmp_path, line, named):
    process = ros.start("tracker_node", *parameter_file(tmp_path, line))
    assert process.popen.wait(FIRST_START) == 1
    assert all(text in process.output for text in named), process.output


@pytest.mark.parametrize(
    ("node", "section", "line"),
    [
        ("follower_node", "follower_node", "max_speed: 0.1"),
        ("tracker_node", NODE, "tracker: cascade"),  # The node runs in a namespace.
    ],
)
def test_a_file_under_a_wrong_node_name_is_not_passed_over(ros, tmp_path, node, section, line):
    (path := tmp_path / "p.yaml").write_text(f"{section}:\n  ros__parameters:\n    {line}\n")
    process = ros.start(node, "--params-file", path)
    assert process.popen.wait(FIRST_START) == 1
    assert f"under '{section}'" in process.output and "/**" in process.output


def test_a_file_may_hold_other_robots_and_other_nodes(ros, tmp_path):
    sections = {"/other/follower": 0.9, f"{ros.namespace}/follower": 0.1}
    text = "".join(f"{k}: {{ros__parameters: {{max_speed: {v}}}}}\n" for k, v in sections.items())
    (tmp_path / "a.yaml").write_text(text)
    (tmp_path / "b.yaml").write_text("base: {ros__parameters: {max_speed: 2.0, wheels: 4}}")
    files = "--params-file", tmp_path / "a.yaml", "--params-file", tmp_path / "b.yaml"
    ros.start("follower_node", *files)
    assert ros.get_parameters("follower", "max_speed") == [0.1]


@pytest.mark.parametrize(
    "bad",
    [{"tracker": "kcf"}, {"cache_seconds": -1}, {"fusion.seed": "x"}, {"primary_id": None}],
)
def test_a_bad_live_change_is_refused_whole(rig, bad):
    result = rig.ros.set_parameters(NODE, {"forget_after": 5.0, **bad})
    assert not result.successful and next(iter(bad)) in result.reason
    assert rig.ros.get_parameters(NODE, "forget_after") == [30.0]


def test_parameters_are_described_with_their_ranges(rig):
    request = DescribeParameters.Request(names=["cache_seconds"])
    (found,) = rig.ros.call(DescribeParameters, f"{NODE}/describe_parameters", request).descriptors
    assert "late" in found.description and found.floating_point_range[0].to_value == 60


def test_a_change_of_tracker_keeps_the_targets(rig):
    rig.mark("a", FIRST)
    rig.mark("b", SECOND)
    for step in range(20):
        rig.show(view(step))
    rig.set(tracker="mean_shift")
    rig.ros.wait(lambda: rig.new_lines("Using mean_shift"), FIRST_START)
    for step in range(20, 80):
        found = rig.show(view(step))
    assert_on(found["a"], first_at(79))
    assert_on(found["b"], SECOND)
    values = rig.status("targets")[1]
    assert values["tracker"] == "mean_shift" and "still on the old tracker" not in values


def test_many_targets_start_no_other_process(rig):
    for id in range(20):
        rig.mark(str(id), FIRST)
    for step in range(30):
        rig.show(view(step))
    assert not psutil.Process(rig.process.popen.pid).children()


def test_debug_images_have_the_frames_size_and_show_the_target(rig):
    rig.mark("a", FIRST)
    topics = (Image, "confidence"), (Image, "overlay"), (CompressedImage, "overlay/compressed")
    received = [rig.listen(kind, f"debug/{topic}") for kind, topic in topics]
    rig.show(view())
    rig.ros.wait(lambda: all(each and each[-1].header == header(rig.stamp) for each in received))
    confidence, overlay, jpeg = (each[-1] for each in received)
    assert (confidence.encoding, overlay.encoding) == ("mono8", "bgr8")
    peak = np.unravel_index(np.frombuffer(confidence.data, np.uint8).argmax(), (240, 320))
    assert FIRST.x < peak[1] < FIRST.x + FIRST.w and FIRST.y < peak[0] < FIRST.y + FIRST.h
    drawn = np.frombuffer(overlay.data, np.uint8).reshape(240, 320, 3)
    assert 0 < (drawn != view()).any(axis=2).mean() < 0.1
    assert cv2.absdiff(cv2.imdecode(np.frombuffer(jpeg.data, np.uint8), 1), drawn).mean() < 6


def test_debug_images_cannot_crowd_the_results_out_of_their_participants_memory(rig):
    def participant(topic):
        (found,) = rig.ros.wait(lambda: rig.ros.node.get_publishers_info_by_topic(topic))
        return list(found.endpoint_gid)[:12]

    results = participant(f"{NODE}/detections")
    assert participant(f"{NODE}/target") == results
    for topic in ("overlay", "overlay/compressed", "confidence"):
        assert participant(f"{NODE}/debug/{topic}") != results


def test_every_transition_in_every_state(ros):
    rig = Rig(ros, autostart=False)
    ids = {"configure": 1, "cleanup": 2, "activate": 3, "deactivate": 4, "shutdown": 7, "none": 99}

    def go(name, then, refused=()):
        for wrong in refused:
            request = ChangeState.Request(transition=Transition(id=ids[wrong]))
            assert not ros.call(ChangeState, f"{NODE}/change_state", request).success
        request = ChangeState.Request(transition=Transition(id=ids[name]))
        assert ros.call(ChangeState, f"{NODE}/change_state", request).success
        assert ros.call(GetState, f"{NODE}/get_state").current_state.label == then

    go("configure", "inactive", refused=["activate", "deactivate", "cleanup", "none"])
    go("activate", "active", refused=["configure", "deactivate"])
    rig.connect().mark("a", FIRST)
    go("deactivate", "inactive", refused=["configure", "activate", "cleanup"])
    assert rig.ask(image(view(), rig.tick()), 0.3) is None
    go("activate", "active")
    assert "a" in rig.connect().show(view())
    for step in ("deactivate", "inactive"), ("cleanup", "unconfigured"), ("configure", "inactive"):
        go(*step)
    go("activate", "active")
    assert not rig.connect().show(view())
    go("shutdown", "finalized")
    assert rig.process.stop() == 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("state", ["Starting", "Loading", "idle", "busy"])
def test_a_signal_ends_the_node_cleanly(ros, how, state):
    rig = Rig(ros)
    if state in ("Starting", "Loading"):
        rig.logged(state)
    else:
        rig.connect()
    if state == "busy":
        for id in "abcd":
            rig.mark(id, FIRST)
        for _ in range(30):
            rig.camera.publish(image(view(), rig.tick()))
    assert rig.process.stop(how) == 0


@pytest.mark.parametrize("change", [{"fusion.report_above": 0.45}, {"fusion.seed": 1}])
def test_a_change_while_a_stranger_covers_the_target_does_not_learn_the_stranger(rig, data, change):
    before = dict(zip(change, rig.ros.get_parameters(NODE, *change), strict=True))
    folder = data / "sequences/BoBoT-Ja"
    truth = np.loadtxt(folder / "groundtruth_rect.txt", delimiter=",")
    video = cv2.VideoCapture(str(next(folder.glob("*.mp4"))))
    rig.show(video.read()[1])
    rig.mark("a", Box(*truth[0]))
    right = wrong = 0
    for number in range(1, 270):
        found = rig.show(image(video.read()[1], rig.tick())).get("a")
        if number == 118:
            rig.set(**change)
        elif number > 118 and found is not None:
            on_it = (
                not np.isnan(truth[number, 0]) and box_of(found).overlap(Box(*truth[number])) > 0
            )
            right, wrong = right + on_it, wrong + (not on_it)
    rig.set(**before)
    assert wrong <= 5 and right > 50
