"""A bag as a robot records it: colour, slower compressed depth, calibration, and tf that lags."""

import struct
from dataclasses import replace

import cv2
import numpy as np
from recordings import camera_info, image_message, packet_message, write_messages
from tf_messages import tf_message, yaw

from boost_tracker.sources.bags.definitions import ros2_types
from boost_tracker.sources.simulation import Mount, Pose2, Scene
from boost_tracker.sources.simulation.story import Story, Thing, walk
from boost_tracker.world.transforms import Transform

START, PERIOD = 1000 * 10**9, 40_000_000


def write_robot_bag(path, count=40, tf_lag=0.03, storage="MCAP"):
    """Returns the first box as text, and the walker's true position in odom for each frame."""
    story = Story(Thing("person", 1.7, walk([(3.5, -0.3), (9, 3)], speed=1.0, start=0)), 10)
    scene, store = Scene(320, 240, 1, story, Mount(0.2, 0, 0.8, 0, 0.05, 0)), ros2_types()
    mount = Transform(scene.optical[:3, :3], scene.optical[:3, 3])
    fixed = tf_message(("base", "optical", 0, mount.translation, mount.quaternion))
    messages, views = [("/tf_static", START - PERIOD, fixed)], []
    for i in range(count):
        seconds, stamp = i * PERIOD / 1e9, START + i * PERIOD
        robot = Pose2(0.6 * seconds, 0.0, 0.15 * seconds)
        views.append(view := scene.view(seconds, robot))
        image = image_message(store, view.pixels, stamp)
        c = scene.camera
        k = np.array([[c.fx, 0, c.cx], [0, c.fy, c.cy], [0, 0, 1]])
        info = replace(camera_info(store, image.header), height=240, width=320, k=k.ravel())
        info.p = np.c_[k, np.zeros(3)].ravel()
        moved = tf_message(("odom", "base", stamp / 1e9, (*robot[:2], 0), yaw(robot[2])))
        messages += [
            ("/camera/color/image_raw", stamp + 5_000_000, image),
            ("/camera/color/camera_info", stamp + 6_000_000, info),
            ("/tf", stamp + round(tf_lag * 1e9), moved),
        ]
        if i % 2 == 0:
            data = struct.pack("<iff", 0, 0, 0) + cv2.imencode(".png", view.depth)[1].tobytes()
            depth = packet_message(data, "16UC1; compressedDepth png", stamp)
            messages.append(("/camera/aligned_depth/image/compressedDepth", stamp + 9**8, depth))
    write_messages(path, sorted(messages, key=lambda message: message[1]), storage)
    return ",".join(map(str, views[0].box)), np.array([view.position for view in views])
