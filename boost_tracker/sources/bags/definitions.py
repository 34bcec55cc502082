"""The standard message definitions, so that a bag needs none of its own."""

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from boost_tracker.sources.bags.storage import Record, payload

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
DETECTION = "vision_msgs/msg/Detection2D"
DETECTIONS = "vision_msgs/msg/Detection2DArray"

# vision_msgs 4, as on Humble and later.
_VISION_MSGS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": (
        "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose"
    ),
    "Detection2D": (
        "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id"
    ),
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}


@cache
def ros2_types() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, text in _VISION_MSGS.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return store


@cache
def _ros1_types() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)


def deserialized(record: Record) -> Any:
    """The message in a record; ValueError if it does not fit its type."""
    topic = record.topic
    if topic.encoding not in ("cdr", "ros1"):
        raise ValueError(f"{topic.name} is encoded as {topic.encoding!r}, not as a ROS message")
    try:
        if topic.encoding == "ros1":
            return _ros1_types().deserialize_ros1(record.data, topic.type)
        return ros2_types().deserialize_cdr(payload(record), topic.type)
    except Exception as error:  # Short data surfaces as struct, index and assertion errors.
        cause = str(error) or type(error).__name__
        raise ValueError(f"not a valid {topic.type} message ({cause})") from None


def as_cdr(record: Record) -> bytes:
    """The message as ROS 2 sends it; ValueError if it does not fit its type."""
    message = deserialized(record)
    if record.topic.encoding == "cdr":
        return payload(record)
    # ROS 1 spells the fields of CameraInfo in capitals.
    for name in "DKRP" if hasattr(message, "K") else "":
        setattr(message, name.lower(), getattr(message, name))
    return bytes(ros2_types().serialize_cdr(message, record.topic.type))


def stamp_of(message: Any) -> int:
    """A message's header stamp in nanoseconds."""
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)
