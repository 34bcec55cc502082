import re
import subprocess
import time
import urllib.request
from pathlib import Path
from xml.etree import ElementTree

import cv2
import pytest
from harness import FIRST_START, Process

from boost_tracker.control.pose import Pose2
from boost_tracker.geometry import Box
from boost_tracker.ros.tools.demo.verdict import Recording, Step, judge

DEMO = Path(__file__).parents[3] / "scripts/demo"
TARGET = Box(10, 10, 20, 20)
GOOD = [
    Step(1.0, 0.5, Pose2(0.8, 0.0), "following", 0.0),
    Step(2.0, 13.0, Pose2(9.0, 2.9, 1.57), "blocked", 0.0),
    Step(3.0, 18.0, Pose2(9.0, 5.2, 1.57), "following", 0.0),
]


def test_the_robot_passes_a_stranger_a_corner_and_a_crate(tmp_path):
    run = subprocess.run([DEMO, "--width=320", "--out", tmp_path], capture_output=True, text=True)
    assert run.returncode == 0 and "Traceback" not in run.stderr, run.stdout + run.stderr
    profile = ElementTree.parse(tmp_path / "camera_profile.xml")
    assert profile.findtext(".//{*}interfaceWhiteList/{*}address") == "127.0.0.1"
    assert str(tmp_path / "demo.mp4") in run.stdout
    assert cv2.VideoCapture(str(tmp_path / "demo.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 500


def test_the_live_demo_serves_its_page_until_it_is_stopped(tmp_path):
    demo = Process([DEMO, "--live", "--no-browser", "--width=160", "--out", tmp_path])
    try:
        deadline = time.monotonic() + FIRST_START
        while not (address := re.search(r"http://127\.0\.0\.1:\S+", demo.output)):
            assert demo.popen.poll() is None and time.monotonic() < deadline, demo.output
            time.sleep(0.1)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address[0]) as page:
            assert page.headers.get_content_type() == "text/html"
        assert demo.stop() == 0
    finally:
        assert "Traceback" not in demo.close()


@pytest.mark.parametrize(
    ("number", "change", "answer", "failed"),
    [
        (0, {}, TARGET, []),
        (0, {}, Box(25, 10, 20, 20), ["IoU"]),
        (0, {}, None, ["IoU"]),
        (1, {"state": "following"}, TARGET, ["gap"]),
        (1, {"pose": Pose2(9.0, 3.3, 1.57)}, TARGET, ["clearance", "gap"]),
        (0, {"pose": Pose2(1.5, 0.0)}, TARGET, ["least distance"]),
        (2, {"pose": Pose2(7.0, 0.0)}, TARGET, ["final distance"]),
    ],
)
def test_the_verdict_names_what_went_wrong(number, change, answer, failed):
    steps = [step._replace(**change) if n == number else step for n, step in enumerate(GOOD)]
    names = [c.name for c in judge(Recording(steps, {1.0: TARGET}, {1.0: answer})) if not c.passed]
    assert len(names) == len(failed) and all(map(str.__contains__, names, failed))
