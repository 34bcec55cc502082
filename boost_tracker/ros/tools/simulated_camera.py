"""The `simulated_camera` executable: an RGB-D camera on a base that obeys `cmd_vel`."""

import time
from dataclasses import dataclass
from typing import Any

import cv2
from cv_bridge import CvBridge
from geometry_msgs.msg import Quaternion, TransformStamped, Twist, TwistStamped, Vector3
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, TimeReference
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

from boost_tracker.control.pose import Matrix, Pose2
from boost_tracker.options import Options, option
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.ros.tracker.outputs import RosTypes
from boost_tracker.sources.simulation import RATE, Mount, Scene, View
from boost_tracker.sources.simulation.story import TOUR, TOY
from boost_tracker.targets.messages import Messages
from boost_tracker.world.location import Position
from boost_tracker.world.rigid import Transform

DROPOUT_SECONDS = 1.0
_MAX_STEP = 0.2
"""Seconds that one frame may advance the world, however long the machine stalled."""
_EPOCH = 1000.0
"""Seconds on /clock at the start. Zero would mean that there is no time."""


@dataclass(frozen=True)
class SimulationOptions(Options):
    """The simulated camera's parameters. All are read at start only."""

    story: str = option("toy", "What happens. The tour repeats.", choices=("toy", "tour"))
    width: int = option(640, "Pixels across; the image is 4:3.", 32, 3840)
    focal: float = option(0.8, "The focal length, in image widths.", 0.2, 5)
    x: float = option(0.0, "Metres from the base to the camera, ahead.", -2, 2)
    y: float = option(0.0, "To the left.", -2, 2)
    z: float = option(0.55, "Up.", 0.05, 5)
    roll: float = option(0.0, "Radians, as in a URDF.", -7, 7)
    pitch: float = option(0.0, "Positive looks down.", -7, 7)
    yaw: float = option(0.0, "Positive looks left.", -7, 7)
    depth_noise: float = option(0.0, "Metres at 1 m. It grows with the range squared.", 0, 0.1)
    seed: int = option(0, "Chooses the clutter.", 0, 2**31 - 1)
    stamped: bool = option(False, "Take TwistStamped on cmd_vel, not Twist.")
    wait_for_command: bool = option(True, "The target stands still until the first cmd_vel.")
    dropout_at: float = option(0.0, "When the camera fails for a second. 0: never.", 0, 3600)


class SimulatedCamera(Node):
    """With `use_sim_time` it is the source of /clock, which a slow machine then slows.

    The base has no watchdog: it keeps the last command, so a missing stop shows.
    """

    def __init__(self) -> None:
        super().__init__("simulated_camera")
        settings = Parameters(self, {"": SimulationOptions})
        settings.warn_of_unknown()
        options: SimulationOptions = settings[""]
        self._options, self._playing = options, not options.wait_for_command
        story = TOUR if options.story == "tour" else TOY
        mount = Mount(*(getattr(options, name) for name in Mount._fields))
        size = options.width, options.width * 3 // 4
        self._scene = Scene(*size, options.seed, story, mount, options.depth_noise, options.focal)
        self._pose, self._twist, self._seconds = Pose2(), Twist(), 0.0
        self._frames, self._stepped_at = 0, time.monotonic()
        self._bridge, self._messages = CvBridge(), Messages(RosTypes())
        self._image = publisher(self, Image, "image", 5)
        self._depth = publisher(self, Image, "depth", 5)
        self._info = publisher(self, CameraInfo, "camera_info")
        self._truth = publisher(self, Detection2DArray, "~/truth", 10 * RATE)
        self._story_time = publisher(self, TimeReference, "~/story_time", 10 * RATE)
        self._tf = publisher(self, TFMessage, "/tf", 10 * RATE)
        self._tf_static = publisher(self, TFMessage, "/tf_static", 1, latched=True)
        mounted = _transform(Header(frame_id="base_link"), "camera_optical", self._scene.optical)
        self._tf_static.publish(mounted)
        simulated = self.get_parameter("use_sim_time").value
        self._ticks = publisher(self, Clock, "/clock") if simulated else None
        kind = TwistStamped if options.stamped else Twist
        self.create_subscription(kind, "cmd_vel", self._on_command, 1)
        steady_timer(self, 1 / RATE, self._step)

    def _on_command(self, message: Any) -> None:
        self._twist, self._playing = getattr(message, "twist", message), True

    def _step(self) -> None:
        stamp, step = self._tick()
        self._seconds += self._playing * step
        if self._scene.story is TOUR:
            self._seconds %= TOUR.target.route[-1][0]
        self._pose = self._pose.driven(self._twist.linear.x, self._twist.angular.z, step)
        odometry = Header(stamp=stamp, frame_id="odom")
        self._tf.publish(_transform(odometry, "base_link", self._pose.matrix))
        header = Header(stamp=stamp, frame_id="camera_optical")
        story_time = Time(seconds=self._seconds).to_msg()
        self._story_time.publish(TimeReference(header=header, time_ref=story_time))
        dropout = self._options.dropout_at
        if not 0 < dropout <= self._seconds < dropout + DROPOUT_SECONDS:
            view = self._scene.view(self._seconds, self._pose)
            self._info.publish(self._camera_info(header))
            for topic, pixels, encoding in (
                (self._depth, view.depth, "passthrough"),
                (self._image, view.pixels, "bgr8"),
            ):
                image = self._bridge.cv2_to_imgmsg(pixels, encoding)
                image.header = header
                topic.publish(image)
            self._truth.publish(self._true_detections(header, view))

    def _tick(self) -> tuple[Any, float]:
        """The next frame's stamp, and the seconds since the last."""
        if self._ticks is None:
            last, self._stepped_at = self._stepped_at, time.monotonic()
            return self.get_clock().now().to_msg(), min(self._stepped_at - last, _MAX_STEP)
        self._frames += 1
        stamp = Time(seconds=_EPOCH + self._frames / RATE).to_msg()
        self._ticks.publish(Clock(clock=stamp))
        return stamp, 1 / RATE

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


def _transform(header: Header, child: str, matrix: Matrix) -> TFMessage:
    message = TransformStamped(header=header, child_frame_id=child)
    x, y, z, w = map(float, Transform(matrix[:3, :3], matrix[:3, 3]).quaternion)
    message.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
    x, y, z = matrix[:3, 3].tolist()
    message.transform.translation = Vector3(x=x, y=y, z=z)
    return TFMessage(transforms=[message])


def main() -> None:
    cv2.setNumThreads(1)  # its workers would spin on the cores that the tracker needs
    run(SimulatedCamera)
