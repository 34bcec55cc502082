import signal
import time

import pytest
from geometry_msgs.msg import Point, PointStamped, Twist, TwistStamped
from harness import header
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from boost_tracker.control.following import STOP_REPEATS


class Rig:
    """The follower, fed as the tracker would feed it. The long timeout suits a busy machine."""

    def __init__(self, ros, **parameters):
        self.ros = ros
        self.process = ros.start("follower_node", **{"timeout": 5, "max_age": 10} | parameters)
        self.commands = ros.listen(TwistStamped if parameters.get("stamped") else Twist, "cmd_vel")
        self.target = ros.publisher(Detection2D, "boost_tracker/target")
        self.all = ros.publisher(Detection2DArray, "boost_tracker/detections")
        self.bearing = ros.publisher(PointStamped, "boost_tracker/target_bearing")
        self.info = ros.publisher(CameraInfo, "camera_info")
        ros.matched(self.target, self.all, self.bearing, self.info)

    def enable(self):
        assert self.ros.call(SetBool, "follower/enable", SetBool.Request(data=True)).success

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
    rig = Rig(ros, stamped=True)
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
