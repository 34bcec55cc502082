"""The tracker node in front of a simulated scene, with calibration, depth and tf."""

import numpy as np
from geometry_msgs.msg import PoseStamped, TransformStamped
from harness import header, image
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy
from rig import NODE, Rig
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from boost_tracker.world.location import Estimate
from boost_tracker.world.transforms import stamp_of


def stamped(parent, child, seconds, xyz=(0, 0, 0), xyzw=(0, 0, 0, 1)):
    message = TransformStamped(header=header(seconds, parent), child_frame_id=child)
    t, q = message.transform.translation, message.transform.rotation
    t.x, t.y, t.z, q.x, q.y, q.z, q.w = map(float, (*xyz, *xyzw))
    return message


def xyz_of(vector):
    return np.array([vector.x, vector.y, vector.z])


def estimate_of(odometry):
    covariance = np.zeros((6, 6))
    covariance[:3, :3] = np.reshape(odometry.pose.covariance, (6, 6))[:3, :3]
    covariance[3:, 3:] = np.reshape(odometry.twist.covariance, (6, 6))[:3, :3]
    position, velocity = odometry.pose.pose.position, odometry.twist.twist.linear
    return Estimate(xyz_of(position), xyz_of(velocity), covariance, False)


class WorldRig(Rig):
    """Its fixed frame is the namespace's name, since /tf is shared with every other node."""

    def __init__(self, ros, info, **parameters):
        self.fixed, self.optical = ros.namespace[1:], "camera_optical"
        super().__init__(ros, fixed_frame=self.fixed, **parameters)
        latched = ros.publisher(
            CameraInfo, "camera_info", durability=DurabilityPolicy.TRANSIENT_LOCAL
        )
        latched.publish(CameraInfo(width=info.width, height=info.height, k=info.k))
        self.depth, self.tf = ros.publisher(Image, "depth"), ros.publisher(TFMessage, "/tf")
        self.odometry = ros.listen(Odometry, f"{NODE}/target_odometry", 1000)
        self.poses = ros.listen(PoseStamped, f"{NODE}/target_pose", 1000)
        self.connect()
        ros.matched(self.depth, self.tf, latched)
        # The node's first subscription matches too, but only a durable one gets what was latched.
        ros.wait(
            lambda: any(
                each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
                for each in ros.node.get_subscriptions_info_by_topic(latched.topic_name)
            )
        )
        ros.pause(0.3)
        self.shift = 0.0

    def begin(self, take):
        """Mark the person, in a scene that starts well after the last one."""
        self.shift = self.tick(2.0) - stamp_of(take.header)
        self.send_tf(take)
        self.film(take)
        self.mark("the one", take.view.box)

    def send_tf(self, take):
        pose, seconds = take.pose, stamp_of(take.header) + self.shift
        transform = stamped(self.fixed, self.optical, seconds, pose.translation, pose.quaternion)
        self.tf.publish(TFMessage(transforms=[transform]))

    def film(self, take):
        """Send the depth, if the take has any, and the frame. Returns the detections."""
        self.stamp = round(stamp_of(take.header) + self.shift, 6)
        if take.depth is not None:
            self.depth.publish(image(take.view.depth, self.stamp, "16UC1", self.optical))
        return self.show(image(take.view.pixels, self.stamp, frame_id=self.optical))

    def of(self, take, messages):
        """The message with this take's stamp, or None."""
        wanted = stamp_of(take.header) + self.shift
        return next((m for m in messages if abs(stamp_of(m.header) - wanted) < 1e-3), None)
