"""The live page of `page_node`, in a real browser, against the real tracker and follower."""

import re
import signal
import threading
import time

import pytest
from browser import TABLET
from geometry_msgs.msg import Twist
from harness import FIRST_START, Client, image
from recordings import HOSTILE
from rig import FIRST, SECOND, compressed, first_at, view
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D

from boost_tracker.geometry import Box


class Robot:
    """The three nodes, and a camera whose first target walks a pixel a frame toward `goal`."""

    def __init__(self, ros, folder):
        self.ros, self.step, self.goal, self.visible, self.filming = ros, 0, 0, True, True
        self.tracker = ros.start("tracker_node", target_folder=folder)
        self.follower = ros.start("follower_node", image_width=320, max_age=0.0, timeout=2.0)
        self.page = ros.start("page_node")
        self.camera = ros.publisher(Image, "image")
        self.jpegs = ros.publisher(CompressedImage, "image/compressed")
        self.url = ros.wait(lambda: re.search(r"http://\S+", self.page.output), FIRST_START)[0]
        ros.matched(self.camera)
        self.done = threading.Event()
        self.thread = threading.Thread(target=self._film, daemon=True)
        self.thread.start()

    def _film(self):
        while not self.done.wait(0.05):
            if self.filming:
                self.step += (self.goal > self.step) - (self.goal < self.step)
                pixels, now = view(self.step, self.visible), time.time()
                self.camera.publish(image(pixels, now))
                self.jpegs.publish(compressed(pixels, now))

    def read_by_page(self, topic):
        readers = self.ros.node.get_subscriptions_info_by_topic(f"{self.ros.namespace}/{topic}")
        return any(each.node_name == "page" for each in readers)


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    with Client() as ros:
        robot = Robot(ros, tmp_path_factory.mktemp("targets"))
        yield robot
        robot.done.set()
        robot.thread.join()


@pytest.fixture
def tab(robot, open_tab):
    robot.step = robot.goal = 0
    robot.visible = robot.filming = True
    robot.ros.call(Trigger, "boost_tracker/reset")
    tab = open_tab(robot.url, **TABLET)
    tab.shows("#hint", "Drag a box")
    return tab


def corners(box):
    return box[:2], (box.x + box.w, box.y + box.h)


def boxes(tab):
    shown = tab.page.evaluate("async () => (await import('./live.js')).current().boxes")
    return {each["id"]: Box(*each["box"]) for each in shown}


def test_nothing_is_received_until_somebody_looks(robot, open_tab):
    topics = "image", "boost_tracker/detections", "boost_tracker/debug/confidence"
    robot.ros.wait(lambda: robot.read_by_page("boost_tracker/events"))
    assert not any(map(robot.read_by_page, topics))
    tab = open_tab(robot.url)
    tab.shows("#freshness", "Live")
    assert not robot.read_by_page(topics[2])

    def brightness():
        return sum(
            tab.picture("[...picture.canvas.getContext('2d').getImageData(400, 500, 1, 1).data]")
        )

    plain = brightness()
    tab.page.click("#confidence")
    robot.ros.wait(lambda: brightness() < plain - 50)
    tab.page.close()
    robot.ros.wait(lambda: not any(map(robot.read_by_page, topics)))


def test_a_drag_marks_on_the_frame_that_was_shown(robot, tab):
    marks = robot.ros.listen(Detection2D, "boost_tracker/init_detection")
    tab.drag(*corners(FIRST), release=False)
    held = tab.page.evaluate("async () => (await import('./live.js')).current().stamp")
    robot.goal = 30
    robot.ros.wait(lambda: robot.step == 30)
    tab.page.mouse.up()
    tab.shows("#targets", re.compile(r"tracking · [01]\.\d\d"))
    stamp = robot.ros.wait(lambda: marks)[0].header.stamp
    assert stamp.sec * 10**9 + stamp.nanosec == int(held)
    assert robot.ros.wait(lambda: boxes(tab))["0"].overlap(first_at(30)) > 0.6


def test_targets_are_marked_saved_lost_dropped_and_recalled(robot, tab, open_tab):
    tab.page.fill("#name", HOSTILE)
    tab.swipe(corners(FIRST))
    tab.shows("#targets", HOSTILE)
    tab.page.tap("#another")
    tab.swipe(corners(SECOND))
    robot.ros.wait(lambda: boxes(tab).keys() == {HOSTILE, "1"})
    assert tab.page.locator("img").count() == 0
    tab.page.tap(".primary .save")
    tab.shows("#events", f"“{HOSTILE}” saved")
    robot.visible = False
    tab.shows("#targets .primary", re.compile("lost|occluded"))
    latecomer = open_tab(robot.url)
    latecomer.shows("#targets .primary", re.compile("lost|occluded"))
    latecomer.page.close()
    tab.page.tap(".primary .drop")
    tab.shows("#events", f"“{HOSTILE}” dropped: on request")
    tab.page.fill("#name", "never saved")
    tab.page.tap("#recall")
    tab.shows("#message", re.compile("“never saved” refused: .*never"))
    robot.visible = True
    tab.page.fill("#name", HOSTILE)
    tab.page.tap("#recall")
    assert robot.ros.wait(lambda: boxes(tab).get(HOSTILE)).overlap(FIRST) > 0.5


def test_a_stale_picture_says_so_and_the_page_reads_the_trackers_transport(robot, tab):
    robot.filming = False
    tab.shows("#freshness", "Stale")
    tab.shows("#alarm", "This picture is")
    robot.ros.set_parameters("boost_tracker", {"image_transport": "compressed"})
    robot.ros.wait(lambda: robot.read_by_page("image/compressed"))
    robot.ros.wait(lambda: not robot.read_by_page("image"))
    robot.filming = True
    tab.shows("#freshness", "Live")
    tab.shows("#alarm", "")


def test_frames_that_are_stamped_anew_are_marked_and_shown_with_boxes(robot, tab):
    robot.ros.set_parameters("boost_tracker", {"stamp_on_arrival": True})
    robot.ros.pause(0.7)
    tab.swipe(corners(FIRST))
    assert robot.ros.wait(lambda: boxes(tab))["0"].overlap(FIRST) > 0.6
    robot.ros.set_parameters("boost_tracker", {"stamp_on_arrival": False})


def test_the_follower_is_enabled_and_stopped(robot, tab):
    commands = robot.ros.listen(Twist, "cmd_vel")
    tab.shows("#follower-state", "disabled")
    tab.swipe(corners(SECOND))
    for stop in lambda: tab.page.tap("#stop"), lambda: tab.press(" "):
        commands.clear()
        tab.page.tap("#enable")
        tab.shows("#follower-state", "following")
        robot.ros.wait(lambda: commands and commands[-1].angular.z)
        stop()
        tab.shows("#follower-state", "disabled")
        robot.ros.wait(lambda: commands[-1] == Twist())
    assert robot.follower.stop() == 0
    tab.shows("#follower-state", "gone")
    tab.page.tap("#stop")
    tab.shows("#message", re.compile("MAY NOT HAVE STOPPED: .*did not answer"))


def test_without_a_tracker_the_camera_is_shown_and_a_mark_is_refused(robot, tab):
    assert robot.tracker.stop() == 0
    tab.shows("#alarm", "Nothing publishes")
    tab.shows("#freshness", "Live")
    tab.swipe(corners(FIRST))
    tab.shows("#message", "no tracker listens on")
    assert robot.page.stop(signal.SIGTERM) == 0
    tab.shows("#freshness", "No connection")
