"""A best-effort camera and the tracker in network namespaces; prints the share of frames tracked.

    unshare --map-root-user --net python two_hosts.py apart|together

With `apart`, the camera gets a namespace and a /dev/shm of its own, behind a virtual cable.
"""

import os
import subprocess
import sys

from harness import Client, Process, image
from sensor_msgs.msg import Image, RegionOfInterest
from vision_msgs.msg import Detection2D

from boost_tracker.sources.simulation import RATE, footage

FRAMES = 30


def ip(*commands):
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)


def connect(device, address):
    ip("link set lo up", f"addr add {address}/24 dev {device}", f"link set {device} up")
    ip(f"route add default dev {device}")


def camera():
    first, *views = footage(FRAMES + 1, 640, 480)
    with Client() as ros:
        frames = ros.publisher(Image, "/image", best_effort=True)
        roi = ros.publisher(RegionOfInterest, "/boost_tracker/init_roi")
        found = ros.listen(Detection2D, "/boost_tracker/target")
        ros.matched(frames, roi)
        x, y, w, h = map(round, first.box)
        roi.publish(RegionOfInterest(x_offset=x, y_offset=y, width=w, height=h))
        for _ in range(100):
            frames.publish(image(first.pixels, 1))
            if ros.until(lambda: found, 0.1):
                break
        tracked = 0
        for index, view in enumerate(views):
            message = image(view.pixels, 2 + index / RATE)
            frames.publish(message)
            answer = ros.until(lambda m=message: found and found[-1].header == m.header, 0.5)
            tracked += bool(answer)
        print(tracked / FRAMES)


def main(role):
    if role == "camera":
        subprocess.run(["mount", "-t", "tmpfs", "shm", "/dev/shm"], check=True)
        ip(f"link add name near type veth peer name far netns {os.getppid()}")
        connect("near", "192.0.2.2")
        os.write(int(sys.argv[2]), b"!")
        return camera()
    devices = subprocess.check_output(["ip", "-brief", "link"], text=True).splitlines()
    assert not any(" UP " in line for line in devices), "run this in a new network namespace"
    ip("link set lo up")
    if role == "apart":
        ready, tell = os.pipe()
        command = ["unshare", "--net", "--mount", sys.executable, __file__, "camera", str(tell)]
        far_side = subprocess.Popen(command, pass_fds=[tell])
        os.close(tell)
        os.read(ready, 1)
        connect("far", "192.0.2.1")
    tracker = Process(["tracker_node", "--ros-args", "-p", "tracker:=mean_shift"])
    try:
        return far_side.wait() if role == "apart" else camera()
    finally:
        print(tracker.close(), file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
