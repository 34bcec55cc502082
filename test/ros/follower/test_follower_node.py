import math
import signal
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point, PointStamped, TransformStamped, Twist, TwistStamped
from harness import header, image
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from boost_tracker.control.following import STOP_REPEATS


class Rig:
    """The follower, fed as the tracker would feed it. The long timeout suits a busy machine."""

    def __init__(self, ros, base=Twist, **parameters):
        self.ros = ros
        self.process = ros.start(
            "follower_node", **{"timeout": 5, "max_age": 10, "resume_score": 0} | parameters
        )
        self.commands = ros.listen(base, "cmd_vel") if base else []
        self.target = ros.publisher(Detection2D, "boost_tracker/target")
        self.all = ros.publisher(Detection2DArray, "boost_tracker/detections")
        self.bearing = ros.publisher(PointStamped, "boost_tracker/target_bearing")
        self.info = ros.publisher(CameraInfo, "camera_info")
        ros.matched(self.target, self.all, self.bearing, self.info)

    def enable(self):
        response = self.ros.call(SetBool, "follower/enable", SetBool.Request(data=True))
        assert response.success
        return response.message

    def show(self, id="a", x=100.0, side=50.0, z=4.0, age=0.0, ray=None):
        target = Detection2D(header=header(time.time() - age), id=id)
        target.bbox.center.position.x, target.bbox.size_x, target.bbox.size_y = x, side, side
        target.results.append(result := ObjectHypothesisWithPose())
        result.pose.pose.position = Point(x=-0.2 * z, z=z)
        result.pose.covariance[0] = 0.01 if z else -1
        self.target.publish(target)
        if ray:
            self.bearing.publish(PointStamped(header=target.header, point=ray))
        self.ros.pause(0.03)

    def speeds(self):
        twists = [getattr(command, "twist", command) for command in self.commands]
        return [(twist.linear.x, twist.angular.z) for twist in twists]

    def drive(self, done=lambda forward, turn: forward > 0.05 and turn > 0, **target):
        self.commands.clear()
        self.ros.wait(lambda: self.show(**target) or (self.commands and done(*self.speeds()[-1])))

    def assert_stops_and_goes_silent(self, meanwhile=lambda: None):
        self.ros.wait(lambda: self.speeds()[-STOP_REPEATS:] == [(0, 0)] * STOP_REPEATS, 4)
        self.commands.clear()
        assert not self.ros.until(lambda: meanwhile() or self.commands, 0.2)


def test_it_moves_only_when_enabled_and_stops_for_every_cause(ros):
    rig = Rig(ros)
    assert not ros.until(lambda: rig.show() or rig.commands, 0.3)
    rig.enable()
    rig.drive()

    ros.pause(0.2)
    rig.all.publish(Detection2DArray(header=header(time.time())))
    rig.assert_stops_and_goes_silent()
    rig.drive()

    rig.show(age=60)
    rig.assert_stops_and_goes_silent()
    assert "stale" in rig.process.output
    rig.drive()

    rig.show(id="b")
    rig.assert_stops_and_goes_silent(lambda: rig.show(id="b"))
    assert "replaced by 'b'" in rig.process.output
    rig.enable()
    rig.drive(id="b")

    ros.node.destroy_publisher(rig.target)
    rig.target = ros.publisher(Detection2D, "boost_tracker/target")
    ros.wait(lambda: rig.show(id="b") or "restarted" in rig.process.output)
    rig.assert_stops_and_goes_silent(lambda: rig.show(id="b"))
    rig.enable()
    rig.drive(id="b")

    assert not ros.set_parameters("follower", {"max_speed": -1.0}).successful
    assert ros.set_parameters("follower", {"timeout": 0.2}).successful
    rig.assert_stops_and_goes_silent()
    assert ros.set_parameters("follower", {"give_up_after": 0.2}).successful
    ros.wait(lambda: "longer than give_up_after" in rig.process.output)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_its_last_word_is_a_stop(ros, how):
    rig = Rig(ros, TwistStamped, stamped=True)
    rig.enable()
    rig.drive()
    assert rig.process.stop(how) == 0
    rig.assert_stops_and_goes_silent()


def test_without_depth_it_steers_by_the_box_or_the_bearing(ros):
    rig = Rig(ros)
    rig.enable()
    ros.wait(lambda: rig.show(z=0.0) or "width is unknown" in rig.process.output)
    assert not rig.commands
    rig.info.publish(CameraInfo(width=640, height=480))
    rig.drive(lambda forward, turn: forward == 0 and turn < -0.2, z=0.0, x=500.0)
    rig.drive(z=0.0, x=200.0, side=30.0)
    rig.drive(lambda forward, turn: forward == 0 and turn > 0.2, z=0.0, x=15.0, side=30.0)
    rig.drive(lambda _, turn: turn < -0.2, z=0.0, x=200.0, ray=Point(x=0.6, z=0.8))
    ros.wait(lambda: rig.show(z=0.0) or "No depth or scan" in rig.process.output)
    ros.until(lambda: rig.show(z=0.0), 1.1)
    assert rig.process.output.count("No tf") == rig.process.output.count("No depth or scan") == 1


def test_it_publishes_the_type_that_the_base_takes_and_says_when_there_is_no_base(ros):
    rig = Rig(ros, base=None)
    assert "nobody subscribes" in rig.enable()
    ros.wait(lambda: "Enabled, but nobody subscribes to" in rig.process.output)
    for kind in (TwistStamped, Twist):
        base = ros.node.create_subscription(kind, "cmd_vel", rig.commands.append, 10)
        rig.drive()
        assert isinstance(rig.commands[-1], kind) and rig.enable() == "enabled"
        ros.node.destroy_subscription(base)


def test_the_warning_of_early_stamps_names_the_cure(ros):
    rig = Rig(ros, max_age=0.5)
    rig.enable()
    ros.wait(lambda: rig.show(age=0.9) or "stale" in rig.process.output)
    assert "stamp_on_arrival" in rig.process.output and not rig.commands


def test_enabled_with_no_target_in_sight_it_gives_up_and_ignores_what_comes_later(ros):
    rig = Rig(ros, give_up_after=0.3)
    rig.enable()
    ros.pause(0.6)
    assert not ros.until(lambda: rig.show() or rig.commands, 0.5)


def test_a_drop_or_a_reset_disables_it_even_while_the_target_is_hidden(ros):
    rig = Rig(ros)
    events = ros.publisher(DiagnosticStatus, "boost_tracker/events")
    state = ros.publisher(String, "boost_tracker/state")
    ros.matched(events, state)
    state.publish(String(data="lost"))
    rig.enable()
    state.publish(String(data="none"))
    ros.wait(lambda: "the target was dropped" in rig.process.output)
    assert not ros.until(lambda: rig.show() or rig.commands, 0.2)
    rig.enable()
    rig.drive()
    events.publish(DiagnosticStatus(name="other", message="dropped"))
    rig.drive()
    events.publish(DiagnosticStatus(name="a", message="dropped"))
    rig.assert_stops_and_goes_silent(rig.show)


def test_it_steers_by_the_mount_and_stops_for_what_its_sensors_show(ros):
    base, latched = f"{ros.namespace[1:]}/base", DurabilityPolicy.TRANSIENT_LOCAL
    rig, states = Rig(ros, base_frame=base, sensor_timeout=5), [String()]
    ros.node.create_subscription(
        String, "follower/state", states.append, QoSProfile(depth=10, durability=latched)
    )
    camera = TransformStamped(header=header(0, base), child_frame_id="camera_optical")
    upside_down = camera.transform.rotation
    upside_down.x = upside_down.y = upside_down.z = upside_down.w = 0.5
    camera.transform.translation.z = 0.5
    tf = ros.publisher(TFMessage, "/tf_static", durability=latched)
    tf.publish(TFMessage(transforms=[camera]))
    depths, scans = ros.publisher(Image, "depth"), ros.publisher(LaserScan, "scan")
    ros.matched(depths, scans)
    rig.info.publish(
        CameraInfo(width=64, height=48, k=np.array([50, 0, 31.5, 0, 50, 23.5, 0, 0, 1]))
    )

    def reaches(state, wall=9.0, echo=math.inf):
        def show():
            depths.publish(image(np.full((48, 64), wall, np.float32), time.time(), "32FC1"))
            fan = {"angle_min": -0.5, "angle_increment": 0.1, "range_max": 9.0}
            scans.publish(LaserScan(header=header(time.time(), base), ranges=[echo] * 11, **fan))
            rig.show()

        ros.wait(lambda: show() or states[-1].data == state)

    reaches("disabled")
    rig.enable()
    rig.drive(lambda forward, turn: forward > 0 and turn < -0.2)
    for obstacle in ({"wall": 0.5}, {"echo": 0.5}):
        reaches("blocked", **obstacle)
        assert ros.call(Trigger, "follower/clear_obstacles").success
        reaches("following")
    scans.publish(LaserScan(header=header(time.time(), base)))
    assert ros.set_parameters("follower", {"sensor_timeout": 0.1}).successful
    rig.assert_stops_and_goes_silent(rig.show)
    ros.wait(lambda: "scan is stale: it has no beams" in rig.process.output)
    assert states[-1].data == "blocked"
