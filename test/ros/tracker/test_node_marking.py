"""Every way to mark and forget a target, over real DDS."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped, Twist
from harness import FIRST_START, header, image
from rig import FIRST, NODE, SECOND, Rig, assert_on, detection, first_at, view
from sensor_msgs.msg import Image, RegionOfInterest
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.limits import MAX_TARGETS


def walk(rig, steps):
    """Show the walk, and return each step's stamp."""
    stamps = []
    for step in range(steps):
        rig.show(view(step))
        stamps.append(rig.stamp)
    return stamps


def test_a_marked_target_is_followed_on_every_output(rig):
    rig.roi(FIRST)
    singles, primary = rig.listen(Detection2D, "detection"), rig.listen(Detection2D, "target")
    found = [each for step in range(20) for each in rig.show(view(step)).values()]
    rig.ros.wait(lambda: singles[-20:] == primary[-20:] == found)
    assert len({each.id for each in found}) == 1
    assert_on(found[-1], first_at(19))
    assert 0 < found[-1].results[0].hypothesis.score <= 1
    assert found[-1].results[0].pose.covariance[0] == -1


def test_an_roi_replaces_all_targets_under_a_new_id(rig):
    rig.roi(FIRST)
    rig.mark("other", SECOND)
    before = rig.show(view())
    rig.roi(SECOND)
    ((id, found),) = rig.show(view()).items()
    assert len(before) == 2 and id not in before
    assert_on(found, SECOND)


def test_an_roi_before_any_frame_is_applied_to_the_first(ros):
    rig = Rig(ros)
    for box in [SECOND] * MAX_TARGETS + [FIRST]:
        rig.roi(box, expect=None)
    ros.wait(lambda: ros.output.count("a newer box came") == MAX_TARGETS)
    rig.connect()
    (found,) = rig.show_until(view(), bool).values()
    assert_on(found, FIRST)


@pytest.mark.parametrize("box", [Box(0, 0, 0, 0), Box(900, 10, 20, 20)])
def test_a_bad_roi_gets_one_warning_and_the_targets_stay(rig, box):
    rig.mark("kept", FIRST)
    line = rig.roi(box, expect="Ignored")
    assert "WARN" in line and "({}, {}, {}, {})".format(*box) in line
    assert [*rig.show(view())] == [*rig.show(view())] == ["kept"]
    assert len(rig.new_lines("Ignored")) == 1


@pytest.mark.parametrize("box", [Box(math.nan, 1, 9, 9), Box(5, 5, -9, 9), Box(5, 5, math.inf, 9)])
def test_a_bad_detection_does_not_replace_its_target(rig, box):
    rig.mark("kept", FIRST)
    rig.mark("kept", box, expect="Ignored")
    assert_on(rig.show(view())["kept"], FIRST)


def test_targets_are_added_replaced_dropped_and_reset(rig):
    rig.mark("a", FIRST)
    rig.mark("b", FIRST)
    rig.mark("b", SECOND)
    found = rig.show(view())
    assert_on(found["a"], FIRST)
    assert_on(found["b"], SECOND)
    rig.send("drop", String(data="a"), "Dropped")
    assert [*rig.show(view())] == ["b"]
    assert rig.ros.call(Trigger, f"{NODE}/reset").success
    assert not rig.show(view())


def test_targets_past_the_limit_are_refused(rig):
    for index in range(MAX_TARGETS):
        rig.send("init_detection", detection(FIRST, str(index)))
    rig.mark("extra", FIRST, expect=f"limit of {MAX_TARGETS}")
    assert len(rig.show(view())) == MAX_TARGETS


@pytest.mark.parametrize(("late", "off"), [(10, 0.0), (75, 0.0), (60, 0.012)])
def test_a_late_box_starts_on_its_own_frame_and_catches_up(rig, late, off):
    stamps = walk(rig, late + 1)
    rig.mark("late", FIRST, stamps[0] + off)
    assert_on(rig.show_until(view(late), bool)["late"], first_at(late))


def test_a_box_older_than_the_cache_is_refused_with_its_delay(rig):
    old = rig.stamp
    rig.show(image(view(), rig.tick(6.5)))
    assert "delay of 6.50 s" in rig.mark("late", FIRST, old, expect="Ignored")
    assert not rig.show(view())


def test_a_box_that_overtakes_its_frame_waits_for_it(rig):
    rig.mark("early", first_at(60), rig.stamp + 0.04, expect=None)
    rig.mark("sentinel", SECOND)
    assert_on(rig.show(view(60))["early"], first_at(60))
    assert_on(rig.show(view(61))["early"], first_at(61))


def test_a_box_from_another_clock_is_refused(rig):
    assert "ahead" in rig.mark("wall", FIRST, 1.7e9, expect="Ignored")


def test_one_candidate_becomes_the_target_and_then_none(rig):
    rig.set(candidate_classes=["person", "dog"])
    offers = [
        detection(Box(0, 0, 200, 200), class_id="car"),
        detection(Box(0, 0, 150, 150), class_id="person", score=0.2),
        detection(Box(5, 5, 20, 20), class_id="dog"),
        detection(FIRST, class_id="person", score=0.8),
    ]
    rig.send("candidates", Detection2DArray(header=header(rig.stamp), detections=offers), "Marked")
    rig.send("candidates", Detection2DArray(detections=[detection(SECOND, class_id="dog")]))
    rig.ros.pause(0.1)
    (found,) = rig.show(view()).values()
    assert_on(found, FIRST)
    assert found.id and found.results[0].hypothesis.class_id == "person"


def test_a_detector_that_repeats_an_id_does_not_pass_a_stranger_off_as_the_target(rig):
    ids = []
    for box in FIRST, SECOND:
        offer = Detection2DArray(detections=[detection(box, "person")])
        rig.send("candidates", offer, "Marked")
        ids += rig.show(view())
        rig.send("drop", String(data=ids[-1]), "Dropped")
    assert ids[0] == "person" != ids[1]


def test_a_double_click_does_not_replace_the_target_with_a_speck(rig):
    rig.mark("kept", FIRST)
    rig.send("click", PointStamped(point=Point(x=50.0, y=50.0)), "First corner")
    rig.send("click", PointStamped(point=Point(x=51.0, y=52.0)), "first corner again")
    assert [*rig.show(view())] == ["kept"]


@pytest.mark.parametrize(
    "topic", ["click", "debug/overlay_mouse_left", "debug/overlay/compressed_mouse_left"]
)
def test_two_clicks_mark_a_box_on_the_frame_that_the_overlay_holds(rig, topic):
    def click(x, y, expect):
        point = Point(x=float(x), y=float(y))
        rig.send(topic, PointStamped(point=point) if topic == "click" else point, expect)

    overlays = rig.listen(Image, "debug/overlay")
    held = header(rig.stamp)
    click(FIRST.x + FIRST.w, FIRST.y, "First corner")
    for step in range(1, 50, 2):
        rig.show(view(step))
    rig.ros.wait(lambda: overlays)
    assert overlays[-1].header == held
    shown = np.frombuffer(overlays[-1].data, np.uint8).reshape(view().shape)
    assert (shown != view()).any(axis=2).mean() < 0.002
    click(FIRST.x, FIRST.y + FIRST.h, "Marked")
    (found,) = rig.show_until(view(49), bool).values()
    assert_on(found, first_at(49))


def test_a_lone_click_expires(rig):
    rig.send("click", PointStamped(point=Point(x=5.0, y=5.0)), "First corner")
    rig.logged("No second click")
    rig.send("click", PointStamped(point=Point(x=90.0, y=90.0)), "First corner")
    assert not rig.show(view())


def test_a_best_effort_operator_is_heard(ros):
    rig = Rig(ros).connect()
    operator = ros.publisher(RegionOfInterest, f"{NODE}/init_roi", best_effort=True)
    roi = RegionOfInterest(x_offset=100, y_offset=80, width=40, height=48)
    assert rig.show_until(view(), lambda found: found or operator.publish(roi))


def test_no_target_takes_the_place_of_a_lost_or_dropped_primary(rig):
    rig.mark("first", FIRST)
    rig.mark("second", SECOND)
    primary = rig.listen(Detection2D, "target")
    rig.show_until(view(first=False), lambda found: [*found] == ["second"])
    assert "first is lost" in rig.status("targets", lambda s, _: s.level == s.WARN)[0].message
    rig.show_until(view(), lambda found: "first" in found)
    rig.send("drop", String(data="first"), "Dropped")
    rig.show(view())
    rig.set(primary_id="second")
    rig.show(view())
    rig.ros.wait(lambda: primary and primary[-1].header == header(rig.stamp))
    assert [each.id for each in primary] == ["first"] * (len(primary) - 1) + ["second"]


def test_the_follower_goes_on_after_a_correction_and_stops_for_another_object(ros):
    ros.start("follower_node", image_width=320, max_age=0, timeout=5)
    ros.wait(lambda: "Disabled until" in ros.output, FIRST_START)
    rig = Rig(ros)
    commands = ros.listen(Twist, "cmd_vel")
    replaced = ros.listen(String, f"{NODE}/target_replaced")
    rig.connect().mark("a", FIRST)
    ros.wait(lambda: ros.node.count_subscribers(f"{ros.namespace}/{NODE}/target_replaced") == 2)
    assert ros.call(SetBool, "follower/enable", SetBool.Request(data=True)).success
    rig.show_until(view(), lambda _: commands and commands[-1].angular.z > 0.1)
    rig.mark("a", FIRST.grown(1.1))
    rig.show(view())
    ros.pause(0.2)
    assert not replaced and commands[-1].angular.z > 0.1
    rig.mark("a", SECOND)
    rig.show_until(view(), lambda _: "replaced by" in ros.output)
    ros.wait(lambda: replaced and commands[-1] == Twist())
    assert replaced == [String(data="a")] and min(each.angular.z for each in commands) == 0


def test_a_target_that_stays_lost_is_forgotten(rig):
    rig.set(forget_after=1)
    rig.mark("gone", FIRST)
    for _ in range(35):
        rig.show(np.zeros_like(view()))
    assert "'gone'" in rig.logged("forget_after")
    assert not any(rig.show(view()) for _ in range(10))
