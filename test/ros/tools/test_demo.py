import subprocess
from pathlib import Path
from xml.etree import ElementTree

import cv2
import pytest

from boost_tracker.control.following import STOP, Command
from boost_tracker.geometry import Box
from boost_tracker.ros.tools.demo.verdict import Recording, Seen, judge

DEMO = Path(__file__).parents[3] / "scripts/demo"
TARGET = Seen("1", Box(10, 10, 20, 20), 1.0, 1.55)
GO = Command(0.3, 0.0)


def test_the_robot_follows_stops_and_follows_again_in_the_closed_loop(tmp_path):
    run = subprocess.run([DEMO, "--width=320", "--out", tmp_path], capture_output=True, text=True)
    assert run.returncode == 0 and "Traceback" not in run.stderr, run.stdout + run.stderr
    profile = ElementTree.parse(tmp_path / "camera_profile.xml")
    assert profile.findtext(".//{*}interfaceWhiteList/{*}address") == "127.0.0.1"
    assert str(tmp_path / "demo.mp4") in run.stdout
    assert cv2.VideoCapture(str(tmp_path / "demo.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 600


def recording(answers=None, commands=None):
    """Ten seconds at 20 Hz. The target hides in the third, and the camera is out in the seventh."""
    run = Recording()
    for tick in range(200):
        stamp, second = tick / 20, tick // 20
        run.commands[stamp] = (commands or {}).get(second, STOP if second in (2, 6) else GO)
        if second != 6:
            run.truth[stamp] = None if second == 2 else TARGET
            run.answers[stamp] = (answers or {}).get(second, run.truth[stamp])
    return run


@pytest.mark.parametrize(
    ("run", "failed"),
    [
        (recording(), []),
        (recording(answers={2: TARGET}), ["had a box"]),
        (recording(answers=dict.fromkeys((3, 4), TARGET._replace(id="2"))), ["same target"]),
        (recording(answers=dict.fromkeys(range(3, 10))), ["overlap", "same target"]),
        (recording(commands={2: GO}), ["target hid"]),
        (recording(commands={6: GO}), ["camera failed"]),
        (recording(commands={4: STOP, 5: STOP}), ["camera failed"]),
        (Recording(), ["frames"]),
    ],
)
def test_the_verdict_names_what_went_wrong(run, failed):
    names = [check.name for check in judge(run, 1.5) if not check.passed]
    assert len(names) == len(failed) and all(map(str.__contains__, names, failed))
