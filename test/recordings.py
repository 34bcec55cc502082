"""Small made-up recordings in every container, and the command line that reads them."""

import csv
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from boost_tracker.cli.main import main
from boost_tracker.sources.bags.definitions import (
    FFMPEG_PACKET,
    FOXGLOVE_VIDEO,
    header_of,
    ros2_types,
)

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


def encoded(frames, codec="libx264", b_frames=0, times=None, stream=None):
    """Packets of one frame each, with a key frame every 10. `times` count periods."""
    encoder = stream or av.CodecContext.create(codec, "w")
    context = stream.codec_context if stream else encoder
    context.height, context.width = frames[0].shape[:2]
    context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    context.time_base, context.framerate = Fraction(1, 25), 25
    settings = f"keyint=10:min-keyint=10:scenecut=0:bframes={b_frames}:b-adapt=0"
    context.thread_count, context.options = (
        1,
        {
            "libx264": {"preset": "veryfast", "x264-params": settings},
            "libx265": {"x265-params": f"{settings}:open-gop=0:log-level=none:pools=none"},
            "mpeg4": {"bf": str(b_frames), "g": "10", "qmax": "3"},
        }.get(codec, {}),
    )
    for i, pixels in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(pixels, format="bgr24")
        frame.pts, frame.time_base = times[i] if times else i, Fraction(1, 25)
        yield from encoder.encode(frame)
    yield from encoder.encode(None)


def encode_video(
    path, frames, codec="libx264", form=None, piped=False, damaged=None, audio=0, **settings
):
    """A video by PyAV. `damaged` is a frame whose bytes are zeroed; `audio` is in seconds."""
    with path.open("wb") as file:
        target = SimpleNamespace(write=file.write, name=path.name) if piped else file
        with av.open(target, "w", form) as video:
            stream = video.add_stream(codec, 25)
            sound = video.add_stream("pcm_s16le", 8000, layout="mono") if audio else None
            spoiled = b""
            for packet in encoded(frames, codec, stream=stream, **settings):
                if round(packet.pts * packet.time_base * 25) == damaged:
                    spoiled = bytes(packet)[4:]
                video.mux(packet)
            if sound:
                samples = np.zeros((1, 8000 * audio), np.int16)
                silence = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
                silence.sample_rate, silence.pts = 8000, 0
                video.mux(sound.encode(silence))
    if spoiled:
        data = path.read_bytes()
        assert data.count(spoiled) == 1
        path.write_bytes(data.replace(spoiled, bytes(len(spoiled))))
    return path


def write_messages(path, messages, storage="SQLITE3"):
    """A ROS 2 bag of (topic, time of recording, rosbags message)."""
    store, links = ros2_types(), {}
    with rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage]) as writer:
        for topic, time, message in messages:
            kind = message.__msgtype__
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(links[topic], time, store.serialize_cdr(message, kind))
    return path


def packet_message(data, name, stamp, kind="CompressedImage"):
    types, header, data = (
        ros2_types().types,
        header_of(stamp, "optical"),
        np.frombuffer(data, np.uint8),
    )
    if kind == "FFMPEGPacket":
        return types[FFMPEG_PACKET](header, 160, 120, name, 0, 0, False, data)
    if kind == "CompressedVideo":
        return types[FOXGLOVE_VIDEO](header.stamp, header.frame_id, data, name)
    return types["sensor_msgs/msg/CompressedImage"](header, name, data)


def write_packets(path, packets, name="h264", kind="CompressedImage", storage="SQLITE3"):
    """A bag of (bytes, frame number)."""
    messages = (
        (
            "/cam",
            FIRST_RECORDED + i * PERIOD,
            packet_message(data, name, FIRST_STAMP + n * PERIOD, kind),
        )
        for i, (data, n) in enumerate(packets)
    )
    return write_messages(path, messages, storage)


def numbered(count):
    """Frames that survive any codec with their number, which `number_on` reads."""
    frames = footage(count)[0]
    for number, frame in enumerate(frames):
        frame[96:] = np.repeat([255 * (number >> bit & 1) for bit in range(10)], 16)[:, None]
    return frames


def number_on(pixels):
    return sum(int(pixels[108, 8 + 16 * bit, 1] > 127) << bit for bit in range(10))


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


def read_detections(bag, topic="detections"):
    """The time and the message of each on a result topic, by rosbags' own strict reader."""
    with rosbag2.Reader(bag) as reader:
        return [
            (time, ros2_types().deserialize_cdr(data, link.msgtype))
            for link, time, data in reader.messages()
            if link.topic == f"/boost_tracker/{topic}"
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
