"""The `simulated_camera` executable: an RGB-D camera on a base that obeys `cmd_vel`."""

from dataclasses import dataclass
from typing import Any

import cv2
from cv_bridge import CvBridge
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from boost_tracker.options import Options, option
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.ros.tracker.outputs import RosTypes
from boost_tracker.sources.simulation import RATE, Pose2, Scene, View
from boost_tracker.targets.messages import Messages, Position

DROPOUT_SECONDS = 1.0


@dataclass(frozen=True)
class SimulationOptions(Options):
    """The simulated camera's parameters. All are read at start only."""

    width: int = option(640, "Pixels across; the image is 4:3.", 32, 3840)
    seed: int = option(0, "Chooses the clutter.", 0, 2**31 - 1)
    stamped: bool = option(False, "Take TwistStamped on cmd_vel, not Twist.")
    wait_for_command: bool = option(True, "The target stands still until the first cmd_vel.")
    dropout_at: float = option(0.0, "When the camera fails for a second. 0: never.", 0, 3600)


class SimulatedCamera(Node):
    """Each frame advances the story and the base by one period, so a slow machine slows both.

    The base has no watchdog: it keeps the last command, so a missing stop shows.
    """

    def __init__(self) -> None:
        super().__init__("simulated_camera")
        settings = Parameters(self, {"": SimulationOptions})
        settings.warn_of_unknown()
        options: SimulationOptions = settings[""]
        self._options, self._playing = options, not options.wait_for_command
        self._scene = Scene(options.width, options.width * 3 // 4, options.seed)
        self._pose, self._twist, self._seconds = Pose2(), Twist(), 0.0
        self._bridge, self._messages = CvBridge(), Messages(RosTypes())
        self._image = publisher(self, Image, "image", 5)
        self._depth = publisher(self, Image, "depth", 5)
        self._info = publisher(self, CameraInfo, "camera_info")
        self._truth = publisher(self, Detection2DArray, "~/truth", 10 * RATE)
        kind = TwistStamped if options.stamped else Twist
        self.create_subscription(kind, "cmd_vel", self._on_command, 1)
        steady_timer(self, 1 / RATE, self._step)

    def _on_command(self, message: Any) -> None:
        self._twist, self._playing = getattr(message, "twist", message), True

    def _step(self) -> None:
        self._seconds += self._playing / RATE
        self._pose = self._pose.driven(self._twist.linear.x, self._twist.angular.z, 1 / RATE)
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id="camera_optical")
        view = self._scene.view(self._seconds, self._pose)
        dropout = self._options.dropout_at
        if not 0 < dropout <= self._seconds < dropout + DROPOUT_SECONDS:
            self._info.publish(self._camera_info(header))
            for topic, pixels, encoding in (
                (self._depth, view.depth, "passthrough"),
                (self._image, view.pixels, "bgr8"),
            ):
                image = self._bridge.cv2_to_imgmsg(pixels, encoding)
                image.header = header
                topic.publish(image)
            self._truth.publish(self._true_detections(header, view))

    def _camera_info(self, header: Header) -> CameraInfo:
        camera = self._scene.camera
        rows = (camera.fx, 0.0, camera.cx), (0.0, camera.fy, camera.cy), (0.0, 0.0, 1.0)
        return CameraInfo(
            header=header,
            width=camera.width,
            height=camera.height,
            distortion_model="plumb_bob",
            d=[0.0] * 5,
            k=[value for row in rows for value in row],
            r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
            p=[value for row in rows for value in (*row, 0.0)],
        )

    def _true_detections(self, header: Header, view: View) -> Detection2DArray:
        """The target, if in view. The score is its visible share, the pose's z its distance."""
        truth = Detection2DArray(header=header)
        if view.box is not None:
            position = Position((0.0, 0.0, view.distance), [0.0] * 36)
            truth.detections.append(
                self._messages.detection(header, "truth", view.box, view.visible, "", position)
            )
        return truth


def main() -> None:
    cv2.setNumThreads(1)  # its workers would spin on the cores that the tracker needs
    run(SimulatedCamera)
