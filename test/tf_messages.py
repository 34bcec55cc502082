"""tf messages, built and serialized by rosbags."""

import math

from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
STILL = (0.0, 0.0, 0.0, 1.0)


def yaw(angle):
    return 0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2)


def tf_message(*transforms):
    """Transforms are (parent, child, seconds, xyz, xyzw)."""

    def make(name, *fields):
        return STORE.types[name.replace("/", "/msg/")](*fields)

    def stamped(parent, child, seconds, xyz, xyzw):
        time = make("builtin_interfaces/Time", *divmod(round(seconds * 1e9), 10**9))
        parts = make("geometry_msgs/Vector3", *xyz), make("geometry_msgs/Quaternion", *xyzw)
        header, pose = (
            make("std_msgs/Header", time, parent),
            make("geometry_msgs/Transform", *parts),
        )
        return make("geometry_msgs/TransformStamped", header, child, pose)

    return make("tf2_msgs/TFMessage", [stamped(*each) for each in transforms])


def serialized(*transforms, little_endian=True):
    message = tf_message(*transforms)
    return bytes(STORE.serialize_cdr(message, message.__msgtype__, little_endian=little_endian))
