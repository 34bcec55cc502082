"""Time `boost-tracker` on each kind of source, beside a bare loop that only decodes and tracks.

Each figure is the wall time or the peak memory of a whole process, start-up included, in
the faster of two runs.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
from rosbags import rosbag2

from boost_tracker.sources.bags.definitions import IMAGE_TYPES, ros2_types
from boost_tracker.sources.simulation import footage

KINDS = ("mcap", "sqlite3", "video", "images")
PERIOD = 10**9 // 30

BARE = """
import pathlib, sys
import cv2
from boost_tracker import create_tracker

def frames(path):
    if path.is_file():
        video = cv2.VideoCapture(str(path))
        while video.grab():
            yield video.retrieve()[1]
    elif (path / "metadata.yaml").exists():
        from rosbags.highlevel import AnyReader
        with AnyReader([path]) as reader:
            for link, _, data in reader.messages():
                image = reader.deserialize(data, link.msgtype)
                yield image.data.reshape(image.height, image.width, 3)
    else:
        yield from (cv2.imread(str(file)) for file in sorted(path.iterdir()))

stream, tracker = frames(pathlib.Path(sys.argv[1])), create_tracker(sys.argv[2])
tracker.init(next(stream), map(float, sys.argv[3].split(",")))
for frame in stream:
    tracker.update(frame)
"""


def record(kind, folder, frames, size):
    """Write the frames as this kind of source, and return its path."""
    path = folder / {"video": "clip.mp4"}.get(kind, kind)
    if kind == "video":
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, size)
        for frame in frames:
            video.write(frame)
        video.release()
    elif kind == "images":
        path.mkdir()
        for number, frame in enumerate(frames):
            cv2.imwrite(str(path / f"{number:07}.jpg"), frame)
    else:
        store, plugin = ros2_types(), rosbag2.StoragePlugin[kind.upper()]
        with rosbag2.Writer(path, version=8, storage_plugin=plugin) as writer:
            link = writer.add_connection("/image", IMAGE_TYPES[0], typestore=store)
            for number, frame in enumerate(frames):
                stamp = store.types["builtin_interfaces/msg/Time"](*divmod(number * PERIOD, 10**9))
                header = store.types["std_msgs/msg/Header"](stamp, "camera")
                layout = size[1], size[0], "bgr8", 0, 3 * size[0]
                image = store.types[IMAGE_TYPES[0]](header, *layout, frame.ravel())
                writer.write(link, number * PERIOD, store.serialize_cdr(image, IMAGE_TYPES[0]))
    return path


def measure(*arguments, fresh=None):
    """Seconds and peak megabytes of one Python process, started without the file `fresh`."""
    if fresh:
        fresh.unlink(missing_ok=True)
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        peak = 0
        # The kernel's own count of a child's peak starts from this process's size.
        while process.poll() is None:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = next((int(line.split()[1]) for line in lines if "VmHWM" in line), peak)
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"failed: python {' '.join(map(str, arguments))}")
    return time.perf_counter() - start, peak / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracker", default="fusion")
    parser.add_argument("--sources", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--frames", nargs="+", type=int, default=[300, 3000])
    parser.add_argument("--size", nargs=2, type=int, default=[640, 480], metavar=("W", "H"))
    parser.add_argument("--all", action="store_true", help="also time label and evaluate")
    arguments = parser.parse_args()
    views = list(footage(40, *arguments.size))
    loop = [view.pixels for view in views + views[::-1]]
    roi, command = ",".join(map(str, views[0].box)), ("-m", "boost_tracker")
    print(f"--help: {measure(*command, '--help')[0]:.2f} s\n")
    print("| source | frames | command | s | MB | bare s | ratio |\n" + "|---" * 7 + "|")
    for kind, count in itertools.product(arguments.sources, arguments.frames):
        with tempfile.TemporaryDirectory() as name:
            folder, frames = Path(name), itertools.islice(itertools.cycle(loop), count)
            source = record(kind, folder, frames, tuple(arguments.size))
            os.sync()
            runs = {"track": ("--roi", roi, "--csv", folder / "result.csv")}
            if arguments.all:
                runs["label"] = "--roi", roi, "--draft-only", "--out", folder / "labels.csv"
                runs["evaluate"] = "--labels", folder / "result.csv"
            bare = min(measure("-c", BARE, source, arguments.tracker, roi)[0] for _ in range(2))
            for run, more in runs.items():
                line = *command, run, source, "--tracker", arguments.tracker, *more
                seconds, peak = min(measure(*line, fresh=folder / "labels.csv") for _ in range(2))
                cells = kind, count, run, f"{seconds:.2f}", f"{peak:.0f}", f"{bare:.2f}"
                print(f"| {' | '.join(map(str, cells))} | {seconds / bare:.2f} |", flush=True)


if __name__ == "__main__":
    main()
