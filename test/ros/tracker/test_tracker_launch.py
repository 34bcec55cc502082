"""The launch file, under launch_testing. Skipped where ROS 2's launch packages are missing."""

import unittest
from pathlib import Path

import pytest

launch_testing = pytest.importorskip("launch_testing")

from harness import Client  # noqa: E402
from launch.actions import IncludeLaunchDescription  # noqa: E402
from launch_testing.actions import ReadyToTest  # noqa: E402
from launch_testing.asserts import assertExitCodes  # noqa: E402
from rig import FIRST, Rig, assert_on, first_at, view  # noqa: E402

from launch import LaunchDescription  # noqa: E402

LAUNCH_FILE = Path(__file__).resolve().parents[3] / "launch/tracker.launch.py"
ARGUMENTS = {
    "namespace": "/launched",
    "image": "front/image_raw",
    "tracker": "adaptive_linear",
    "use_sim_time": "true",
    "page": "true",
}


@pytest.mark.launch_test
def generate_test_description():
    tracker = IncludeLaunchDescription(str(LAUNCH_FILE), launch_arguments=ARGUMENTS.items())
    return LaunchDescription([tracker, ReadyToTest()])


class TestLaunchedNode(unittest.TestCase):
    def test_it_follows_a_target_with_the_given_arguments(self, proc_output):
        with Client(ARGUMENTS["namespace"]) as ros:
            rig = Rig(ros, start=False).connect(topic=ARGUMENTS["image"])
            rig.roi(FIRST, expect=None)
            rig.show_until(view(), bool)
            for step in range(15):
                (found,) = rig.show(view(step)).values()
            assert_on(found, first_at(14))
            assert rig.status("targets")[1]["tracker"] == ARGUMENTS["tracker"]
            assert ros.get_parameters("boost_tracker", "use_sim_time") == [True]
            assert ros.node.count_subscribers("/launched/front/camera_info") == 1

    def test_it_serves_the_page(self, proc_output):
        proc_output.assertWaitFor("http://127.0.0.1:", timeout=60, stream="stdout")


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_it_exits_cleanly(self, proc_info):
        assertExitCodes(proc_info)
