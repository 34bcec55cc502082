"""The standard message definitions, so that a bag needs none of its own."""

from functools import cache
from types import SimpleNamespace
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from boost_tracker.sources.bags.storage import Record, payload

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
FOXGLOVE_VIDEO = "foxglove_msgs/msg/CompressedVideo"
CAMERA_TYPES = (*IMAGE_TYPES, FFMPEG_PACKET, FOXGLOVE_VIDEO)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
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
_VIDEO_MSGS = {
    FFMPEG_PACKET: (
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\n"
        "uint8 flags\nbool is_bigendian\nuint8[] data"
    ),
    FOXGLOVE_VIDEO: (
        "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
    ),
}
_TF_MSGS = {TRANSFORMS: "geometry_msgs/TransformStamped[] transforms"}


@cache
def ros2_types() -> Typestore:
    vision = {f"vision_msgs/msg/{name}": text for name, text in _VISION_MSGS.items()}
    return _typestore(Stores.ROS2_HUMBLE, vision | _VIDEO_MSGS)


@cache
def _ros1_types() -> Typestore:
    return _typestore(Stores.ROS1_NOETIC, _VIDEO_MSGS | _TF_MSGS)


def _typestore(distribution: Stores, more: dict[str, str]) -> Typestore:
    store = get_typestore(distribution)
    for name, text in more.items():
        store.register(get_types_from_msg(text, name))
    return store


def deserialized(record: Record) -> Any:
    """The message in a record; ValueError if it does not fit its type."""
    topic = record.topic
    if topic.encoding not in ("cdr", "ros1"):
        raise ValueError(f"{topic.name} is encoded as {topic.encoding!r}, not as a ROS message")
    try:
        message: Any = (
            _from_ros1(record)
            if topic.encoding == "ros1"
            else ros2_types().deserialize_cdr(payload(record), topic.type)
        )
    except Exception as error:  # Short data surfaces as struct, index and assertion errors.
        cause = str(error) or type(error).__name__
        raise ValueError(f"not a valid {topic.type} message ({cause})") from None
    if topic.type == FOXGLOVE_VIDEO:
        message.header = SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
    return message


def _from_ros1(record: Record) -> Any:
    store = _ros1_types()
    definition = store.get_msgdef(record.topic.type)
    # Bytes after the last field are allowed: RealSense's SDK adds a field to Image.
    message, end = definition.deserialize_ros1(record.data, 0, definition.cls, store)
    if end > len(record.data):
        raise ValueError("it ends early")
    # ROS 1 spells the fields of CameraInfo in capitals.
    for name in "DKRP" if record.topic.type == CAMERA_INFO else "":
        setattr(message, name.lower(), getattr(message, name))
    return message


def as_cdr(record: Record) -> bytes:
    """The message as ROS 2 sends it; ValueError if it cannot be converted."""
    if record.topic.encoding == "cdr":
        return payload(record)
    return bytes(ros2_types().serialize_cdr(deserialized(record), record.topic.type))


def header_of(stamp: int, frame_id: str) -> Any:
    """A Header with this stamp in nanoseconds."""
    types = ros2_types().types
    time = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    return types["std_msgs/msg/Header"](time, frame_id)


def stamp_of(message: Any) -> int:
    """A message's header stamp in nanoseconds."""
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)
