"""Small made-up recordings in every container, and the command line that reads them."""

import csv
from dataclasses import replace

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from boost_tracker.cli.main import main
from boost_tracker.sources.bags.definitions import ros2_types

ROI = "20,30,32,32"
FIRST_STAMP = 1_700_000_000_123_456_789
FIRST_RECORDED = 1_800_000_000 * 10**9
PERIOD = 40_000_000
HOSTILE = """=1+1 <img src=x onerror="document.title='run'">, 'é' $\\x$"""


def footage(count=20, hidden=(), seed=0):
    """Frames of a red, textured square that swings over green noise, and its boxes."""
    random = np.random.default_rng(seed)
    ground = cv2.resize(random.integers(0, (90, 200, 60), (15, 20, 3), np.uint8), (160, 120))
    square = cv2.resize(random.integers((0, 0, 120), 256, (6, 6, 3), np.uint8), (32, 32))
    frames, boxes = [], []
    for i in range(count):
        x, y, frame = 20 + 2 * abs((i + 40) % 80 - 40), 30, ground.copy()
        if i not in hidden:
            frame[y : y + 32, x : x + 32] = square
        frames.append(frame)
        boxes.append(None if i in hidden else (x, y, 32, 32))
    return frames, boxes


def write_images(folder, frames, pattern="img{}.png"):
    folder.mkdir(parents=True)
    for number, frame in enumerate(frames, 1):
        cv2.imwrite(str(folder / pattern.format(number)), frame)
    return folder


def write_sequence(folder, count=20, hidden=(), seed=0):
    frames, boxes = footage(count, hidden, seed)
    write_images(folder / "img", frames)
    lines = (",".join(map(str, box or ["NaN"] * 4)) for box in boxes)
    (folder / "groundtruth_rect.txt").write_text("\n".join(lines) + "\n")
    return folder


def write_video(path, frames, codec="MJPG"):
    size = frames[0].shape[1::-1]
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, size)
    for frame in frames:
        video.write(frame)
    video.release()
    return path


def image_message(store, frame, stamp, compressed=False, **header):
    time = store.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    header = store.types["std_msgs/msg/Header"](stamp=time, frame_id="optical", **header)
    if compressed:
        data = cv2.imencode(".png", frame)[1].ravel()
        return store.types["sensor_msgs/msg/CompressedImage"](header, "png", data)
    height, width = frame.shape[:2]
    image = store.types["sensor_msgs/msg/Image"]
    return image(header, height, width, "bgr8", 0, 3 * width, frame.ravel())


def camera_info(store, header):
    k = np.array([[200.0, 0, 80], [0, 200, 60], [0, 0, 1]])
    matrices = np.zeros(5), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
    whole = store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    info = store.types["sensor_msgs/msg/CameraInfo"]
    return info(header, 120, 160, "plumb_bob", *matrices, 0, 0, whole)


def write_bag(
    path, frames, storage="SQLITE3", zstd=None, topics=("/cam",), stamps=None, compressed=False
):
    """A ROS 2 bag. A frame given as bytes is stored as it is."""
    store = ros2_types()
    kind = f"sensor_msgs/msg/{'Compressed' * compressed}Image"
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    if zstd:
        writer.set_compression(rosbag2.CompressionMode[zstd], rosbag2.CompressionFormat.ZSTD)
    with writer:
        links = [writer.add_connection(topic, kind, typestore=store) for topic in topics]
        for i, frame in enumerate(frames):
            stamp = stamps[i] if stamps else FIRST_STAMP + i * PERIOD
            if not isinstance(frame, bytes):
                frame = store.serialize_cdr(image_message(store, frame, stamp, compressed), kind)
            for link in links:
                writer.write(link, FIRST_RECORDED + i * PERIOD, frame)
    return path


def write_ros1_bag(path, frames, compression=None, depths=()):
    """With `depths`, in millimetres, it also has /depth and /info."""
    store, writer, links = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path), {}
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        for i, frame in enumerate(frames):
            image, messages = image_message(store, frame, FIRST_STAMP + i * PERIOD, seq=i), {}
            if depths:
                messages["/info"] = camera_info(store, image.header)
                data = depths[i].view(np.uint8).ravel()
                messages["/depth"] = replace(image, encoding="16UC1", step=320, data=data)
            for topic, message in (messages | {"/cam": image}).items():
                kind = message.__msgtype__
                if topic not in links:
                    links[topic] = writer.add_connection(topic, kind, typestore=store)
                data = store.serialize_ros1(message, kind)
                writer.write(links[topic], FIRST_RECORDED + i * PERIOD, data)
    return path


def read_detections(bag):
    """The time and the Detection2DArray of each message, by rosbags' own strict reader."""
    with rosbag2.Reader(bag) as reader:
        return [
            (time, ros2_types().deserialize_cdr(data, link.msgtype))
            for link, time, data in reader.messages()
        ]


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def box_in(row):
    return tuple(float(row[key]) for key in "xywh") if row["x"] else None


def cli(*arguments):
    """The exit status of `boost-tracker`, run in this process."""
    try:
        return main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code
