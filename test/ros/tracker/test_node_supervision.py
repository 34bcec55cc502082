"""What a supervisor sees: the state, one answer to each request, and saved targets."""

import math
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped
from harness import Process, header
from rig import FIRST, NODE, SECOND, Rig, assert_on, detection, first_at, view
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.targets.messages import box_of

BLACK = np.zeros_like(view())
RECIPE = Path(__file__).resolve().parents[3] / "docs/recipes/supervisor.md"


def answers(events):
    return [(id, kind) for id, kind, values in events if values["request"]]


def ask(rig, events, topic, message):
    """The kind and the reason of the answer. A String may be given as text."""
    before = len(answers(events))
    rig.send(topic, String(data=message) if isinstance(message, str) else message)
    rig.ros.wait(lambda: len(answers(events)) > before)
    ((_, kind, values),) = [each for each in events if each[2]["request"]][before:]
    assert values["request"] == topic
    return kind, values["reason"]


def saved_walk(rig, events, folder, id):
    rig.set(target_folder=str(folder))
    rig.mark(id, FIRST)
    for step in range(10):
        rig.show(view(step))
    assert ask(rig, events, "save", id)[0] == "saved"


def test_the_state_and_the_events_follow_a_target_through_its_life(rig):
    states, events = rig.states(), rig.events()
    rig.set(forget_after=2)
    rig.mark("a", FIRST, marked := rig.stamp)
    for _ in range(5):
        rig.show(view())
    rig.show_until(BLACK, lambda _: states[-1] == "lost")
    rig.show_until(view(), bool)
    found = rig.stamp
    rig.show_until(BLACK, lambda _: states[-1] == "none" and events[-1][1] == "dropped")
    plain = [state for state in states if state != "occluded"]
    assert plain == ["none", "tracking", "lost", "tracking", "lost", "none"]
    values = {kind: values for _, kind, values in events}
    kinds = [kind for _, kind, _ in events if kind != "occluded"]
    assert kinds == ["marked", "lost", "found", "lost", "dropped"]
    for kind, stamp in ("marked", marked), ("found", found):
        assert values[kind]["stamp"] == str(round(stamp * 1e9))
    assert "forget_after" in values["dropped"]["reason"] and answers(events) == [("a", "marked")]


def test_replacing_the_target_shows_no_state_in_between_and_a_silent_camera_does(rig):
    rig.mark("a", FIRST)
    states, events = rig.states(), rig.events()
    rig.show_until(view(), lambda _: states[-1] == "tracking")
    del states[:-1], events[:]
    rig.roi(SECOND)
    rig.ros.wait(lambda: states[-1] == "lost" and events[-1][1] == "lost")
    assert states == ["tracking", "lost"]
    assert [kind for _, kind, _ in events] == ["dropped", "marked", "lost"]
    assert events[-1][2]["reason"] == "no frames come"


def test_each_bad_request_is_refused_with_its_reason_and_the_target_stays(rig, tmp_path):
    rig.set(target_folder=str(tmp_path))
    (tmp_path / "a.target").write_bytes(b"PK\x03\x04 cut off")
    rig.mark("a", FIRST)
    events = rig.events()
    requests = [
        ("init_detection", detection(Box(900, 0, 9, 9), "a"), "320x240"),
        ("init_detection", detection(Box(math.nan, 0, 9, 9), "a"), "not finite"),
        ("init_detection", detection(SECOND, "a", 5.0), "delay"),
        ("init_roi", RegionOfInterest(), "empty"),
        ("click", PointStamped(point=Point(x=math.inf)), "inf"),
        ("drop", "b", "no target 'b'"),
        ("save", "b", "no target 'b'"),
        ("recall", "b", str(tmp_path / "b.target")),
        ("recall", "a", str(tmp_path / "a.target")),
        ("recall", "x" * 5000, "xxx"),
    ]
    for topic, message, cause in requests:
        kind, reason = ask(rig, events, topic, message)
        assert kind == "refused" and cause in reason
        assert_on(rig.show(view())["a"], FIRST)
    assert len(answers(events)) == len(requests)


def test_a_burst_of_requests_gets_as_many_answers(rig):
    events = rig.events()
    for index in range(150):
        rig.send("init_detection", detection(FIRST if index < 3 else Box(0, 0, 0, 0), str(index)))
    rig.ros.wait(lambda: len(answers(events)) >= 150)
    assert answers(events) == [(str(n), "marked" if n < 3 else "refused") for n in range(150)]


def test_a_box_that_waits_for_its_frame_is_answered_once_whatever_becomes_of_it(rig):
    events, soon = rig.events(), rig.stamp + 0.04
    for id in "kept", "dropped", "overtaken":
        rig.mark(id, FIRST, soon, expect=None)
    rig.mark("overtaken", SECOND)
    rig.send("drop", String(data="dropped"), "on request")
    rig.show(view())
    rig.mark("reset", FIRST, rig.stamp + 0.04, expect=None)
    rig.mark("last", SECOND)
    rig.ros.call(Trigger, f"{NODE}/reset")
    rig.show(view())
    rig.ros.wait(lambda: ("reset", "refused") in answers(events))
    assert answers(events) == [
        ("overtaken", "refused"),
        ("overtaken", "marked"),
        ("dropped", "refused"),
        ("dropped", "dropped"),
        ("kept", "marked"),
        ("last", "marked"),
        ("reset", "refused"),
    ]


@pytest.mark.parametrize("choice", ["largest", "none"])
def test_no_candidate_takes_a_lost_targets_place_until_it_is_forgotten(rig, choice):
    rig.set(forget_after=1, candidate_choice=choice)
    rig.mark("ours", FIRST)
    events, seen = rig.events(), set()
    for step in range(60):
        found = rig.show(view(first=step < 10))
        seen |= found.keys()
        assert step < 15 or "ours" not in found
        stranger = [detection(SECOND, "ours")]
        rig.send("candidates", Detection2DArray(header=header(rig.stamp), detections=stranger))
        rig.ros.pause(0.005)
    kinds = [kind for _, kind, _ in events if kind in ("dropped", "marked")]
    assert kinds == ["dropped", "marked"][: len(seen)] and len(seen) == 1 + (choice != "none")


def test_a_target_that_was_saved_is_found_by_another_run(rig, ros, tmp_path):
    id = "../cup ü/.."
    saved_walk(rig, rig.events(), tmp_path / "new" / "folder", id)
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    assert file.parent == tmp_path / "new" / "folder"

    tomorrow = Rig(ros, target_folder=file.parent, forget_after=1).connect()
    events, states = tomorrow.events(), tomorrow.states()
    tomorrow.send("candidates", Detection2DArray(detections=[detection(SECOND)]), "Marked")
    ros.wait(lambda: events)
    assert ask(tomorrow, events, "recall", id)[0] == "recalled"
    assert not any(tomorrow.show(view(first=False)) for _ in range(50))
    assert_on(tomorrow.show_until(view(-60), bool)[id], first_at(-60))
    ros.wait(lambda: states == ["none", "tracking", "lost", "tracking"])


def test_a_save_that_cannot_be_made_is_refused(rig, tmp_path):
    events = rig.events()
    (tmp_path / "file").touch()
    rig.set(target_folder=str(tmp_path / "file" / "folder"))
    assert ask(rig, events, "init_detection", detection(FIRST, "a"))[0] == "marked"
    kind, reason = ask(rig, events, "save", "a")
    assert kind == "refused" and str(tmp_path / "file") in reason


def test_a_new_id_is_never_that_of_a_saved_target(rig, tmp_path):
    rig.set(target_folder=str(tmp_path))
    for number in range(1, 500):
        (tmp_path / f"{number}.target").touch()
    rig.roi(FIRST)
    assert int(*rig.show(view())) >= 500


def test_the_recipes_supervisor_marks_and_saves_one_day_and_recalls_the_next(rig, tmp_path):
    rig.set(target_folder=str(tmp_path))
    code = re.search(r"```python\n(.*?)```", RECIPE.read_text("utf-8"), re.DOTALL)[1]
    command = [sys.executable, "-c", code, "120", "104", "40", "48"]
    for first_steps in ["recall: refused", "marked", "save: saved"], ["recall: recalled"]:
        program = Process([*command, "--ros-args", "-r", f"__ns:={rig.ros.namespace}"])
        try:
            for pixels, text in (view(), first_steps[-1]), (view(), ""), (BLACK, "Holding the arm"):
                done = lambda found: text in program.output and bool(found) == (pixels is not BLACK)  # noqa: B023, E731
                rig.show_until(pixels, done)
            rig.show_until(view(), lambda _, program=program: program.output.endswith("Going on\n"))
            rig.send("drop", String(data="cup"))
            assert program.popen.wait(30) == 0
        finally:
            output = program.close()
        assert re.search(".*".join([*first_steps, "The cup is gone"]), output, re.DOTALL), output


def test_a_detectors_later_boxes_correct_a_box_that_was_marked_too_small(rig):
    def final_iou(offers):
        rig.mark("a", FIRST.grown(0.8))
        for _ in range(30):
            found = rig.show(view())["a"]
            rig.send("candidates", Detection2DArray(header=header(rig.stamp), detections=offers))
            rig.ros.pause(0.005)
        return box_of(found).overlap(FIRST)

    alone = final_iou([])
    assert final_iou([detection(SECOND), detection(FIRST)]) > alone + 0.1
