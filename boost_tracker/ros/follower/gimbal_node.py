"""The `gimbal_node` executable: `target_angles` in, ros2_control's velocity commands out."""

from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from boost_tracker.control.gimbal import Gimbal, GimbalOptions
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.ros.follower.clock import MotionClock


class GimbalNode(Node):
    """The controller holds its last command, so the end of the angles must be sent as a stop."""

    def __init__(self) -> None:
        super().__init__("gimbal")
        self._settings = Parameters(self, {"": GimbalOptions})
        self._settings.warn_of_unknown()
        self._gimbal, self._time = Gimbal(), MotionClock(self)
        self._commands = publisher(self, Float64MultiArray, "gimbal_controller/commands")
        self.create_subscription(JointState, "boost_tracker/target_angles", self._on_angles, 1)
        self._watchdog = steady_timer(self, self._settings[""].timeout, self._stop)
        self._watchdog.cancel()

    def destroy_node(self) -> None:
        self._stop()
        self._commands.wait_for_all_acked(Duration(seconds=0.5))
        super().destroy_node()

    def _on_angles(self, angles: JointState) -> None:
        if len(angles.position) == len(angles.velocity) == 2:
            options, now = self._settings[""], self._time.now()
            speeds = self._gimbal.command(angles.position, angles.velocity, now, options)
            self._commands.publish(Float64MultiArray(data=speeds))
            self._watchdog.reset()

    def _stop(self) -> None:
        self._commands.publish(Float64MultiArray(data=[0.0, 0.0]))
        self._gimbal = Gimbal()
        self._watchdog.cancel()


def main() -> None:
    run(GimbalNode)
