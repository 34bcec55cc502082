from pathlib import Path

import pytest
from geometry_msgs.msg import TwistStamped
from harness import Process
from sensor_msgs.msg import RegionOfInterest
from std_srvs.srv import SetBool

from boost_tracker.sources.simulation import Scene

pytest.importorskip("launch_ros", reason="needs launch, which only an installed ROS 2 has")
LAUNCH_FILE = Path(__file__).parents[3] / "launch/follow.launch.py"


def test_one_launch_file_joins_a_camera_to_a_base(ros):
    arguments = ["image:=rgb/image", "tracker:=mean_shift", "cmd_vel:=base", "stamped:=true"]
    person = LAUNCH_FILE.parents[1] / "config/person.yaml"
    arguments += [f"params_file:={person}", f"follower_params_file:={person}", "page:=true"]
    arguments += ["depth:=rgb/depth"]
    command = ["ros2", "launch", LAUNCH_FILE, f"namespace:={ros.namespace}", *arguments]
    ros.processes.append(launch := Process(command))
    remaps = ["-r", "image:=rgb/image", "-r", "camera_info:=rgb/camera_info"]
    ros.start("simulated_camera", *remaps, "-r", "depth:=rgb/depth", width=320)
    commands = ros.listen(TwistStamped, "base")
    roi = ros.publisher(RegionOfInterest, "boost_tracker/init_roi")
    ros.matched(roi)
    x, y, w, h = map(round, Scene(320, 240).view(0).box)
    roi.publish(RegionOfInterest(x_offset=x, y_offset=y, width=w, height=h))
    ros.call(SetBool, "follower/enable", SetBool.Request(data=True))
    ros.wait(lambda: commands and commands[-1].twist.linear.x > 0.3)
    for topic in ("camera_info", "depth"):
        assert ros.node.count_subscribers(f"{ros.namespace}/rgb/{topic}") == 2
    assert ros.get_parameters("follower", "max_speed") == [1.8]
    assert ros.get_parameters("boost_tracker", "candidate_classes") == ["person,0"]
    ros.wait(lambda: "http://127.0.0.1:" in launch.output)
    assert "Unknown parameters" not in launch.output
    assert launch.stop() == 0 and launch.output.count("finished cleanly") == 3
    ros.wait(lambda: commands[-1].twist.linear.x == 0)
