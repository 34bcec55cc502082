import time
from pathlib import Path

import yaml
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from harness import header
from nav_msgs.msg import Odometry
from std_msgs.msg import String
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2D, ObjectHypothesisWithPose

CONFIG = Path(__file__).parents[3] / "config"


def test_a_replaced_target_or_a_restarted_tracker_ends_the_goal(ros):
    relay, cancelled = ros.start("nav2_relay", action="navigate_to_pose", resume_score=0), []
    ros.node.create_service(
        CancelGoal,
        "navigate_to_pose/_action/cancel_goal",
        lambda request, response: cancelled.append(request) or response,
    )
    poses = ros.listen(PoseStamped, "goal_update")
    targets = [ros.publisher(Detection2D, "boost_tracker/target")]
    odometry = ros.publisher(Odometry, "boost_tracker/target_odometry")
    replaced = ros.publisher(String, "boost_tracker/target_replaced")
    ros.matched(targets[0], odometry, replaced)

    def show(id, z=2.0):
        now, result = time.time(), ObjectHypothesisWithPose()
        result.pose.pose.position.z = z
        place = Odometry(header=header(now, "odom"))
        place.pose.pose.position.x, place.pose.pose.position.z = 3.0, 0.9
        odometry.publish(place)
        targets[0].publish(Detection2D(header=header(now), id=id, results=[result]))
        ros.pause(0.03)

    def follow(id):
        request = SetBool.Request(data=True)
        ros.wait(lambda: ros.call(SetBool, "nav2_relay/enable", request).message == "enabled")
        poses.clear()
        ros.wait(lambda: show(id) or poses)
        cancelled.clear()

    def assert_ended(id):
        ros.wait(lambda: show(id) or cancelled)
        ros.pause(0.1)
        poses.clear()
        assert cancelled == [CancelGoal.Request()]
        assert not ros.until(lambda: show(id) or poses, 0.2)

    follow("a")
    place = poses[0].pose.position
    assert (poses[0].header.frame_id, place.x, place.z) == ("odom", 3.0, 0.0)
    assert_ended("b")
    follow("b")
    replaced.publish(String(data="b"))
    assert_ended("b")
    follow("b")
    ros.node.destroy_publisher(targets.pop())
    targets.append(ros.publisher(Detection2D, "boost_tracker/target"))
    assert_ended("b")
    follow("b")
    assert relay.stop() == 0 and ros.wait(lambda: cancelled)


def test_the_collision_monitor_defines_what_it_lists():
    text = (CONFIG / "collision_monitor.yaml").read_text()
    parameters = yaml.safe_load(text)["collision_monitor"]["ros__parameters"]
    for name in parameters["polygons"] + parameters["observation_sources"]:
        assert parameters[name]["type"] in ("circle", "scan")
