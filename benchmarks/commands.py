"""`boost-tracker` as a process, beside a bare loop that only decodes and tracks.

Each figure is the wall time or the peak memory of a whole process, start-up included.
"""

import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from recordings import encode_video, encoded, write_bag, write_images, write_packets, write_ros1_bag

from benchmarks import clips
from benchmarks.clips import Pixels
from benchmarks.timing import Tables, figure

KINDS = "mcap", "sqlite3", "ros1", "h264 bag", "video", "images"
SHORT, LONG = 100, 1000
"""Frames. The long raw bags take 0.9 GB of the temporary folder, one at a time."""
TRIALS = 4
COMMAND = "-m", "boost_tracker"

BARE = """
import pathlib, sys
import cv2
from boost_tracker import create_tracker

cv2.setNumThreads(1)

def frames(path):
    if path.suffix == ".mp4":
        video = cv2.VideoCapture(str(path))
        while video.grab():
            yield video.retrieve()[1]
    elif path.name == "h264":
        import av
        from av.video.reformatter import VideoReformatter
        from rosbags.highlevel import AnyReader
        codec, converter = av.CodecContext.create("h264", "r"), VideoReformatter()
        with AnyReader([path]) as reader:
            for link, _, data in reader.messages():
                for frame in codec.decode(av.Packet(reader.deserialize(data, link.msgtype).data)):
                    yield converter.reformat(frame, format="bgr24").to_ndarray()
    elif path.suffix == ".bag" or (path / "metadata.yaml").exists():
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


def sources(arguments: Namespace) -> Tables:
    clip, rows = clips.clip(clips.VGA), []
    roi = ",".join(map(str, clip.box))
    for kind in KINDS:
        for count in SHORT, LONG:
            with tempfile.TemporaryDirectory() as folder:
                source = _record(kind, Path(folder), clips.looped(clip.frames, count))
                bare = _measure("-c", BARE, source, arguments.tracker, roi)
                line = "track", source, "--tracker", arguments.tracker, "--roi", roi
                rows.append([kind, count, *_beside(_measure(*COMMAND, *line), bare)])
    yield (
        f"`track` with {arguments.tracker} at 640×480",
        ["source", "frames", "s", "bare loop, s", "ratio", "peak MB", "bare loop, MB"],
        rows,
    )


def commands(arguments: Namespace) -> Tables:
    clip = clips.clip(clips.VGA)
    roi = ",".join(map(str, clip.box))
    rows = [["--help", *_beside(_measure(*COMMAND, "--help"), _measure("-c", "pass"))]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = _record("video", folder, clips.looped(clip.frames, LONG))
        bare = _measure("-c", BARE, source, arguments.tracker, roi)
        marked, labels = ("--roi", roi), ("--labels", folder / "track.csv", "--with-drafts")
        lines = {
            "track --csv": (folder / "track.csv", *marked),
            "track --bag": (folder / "bag", *marked),
            "track --video": (folder / "track.mp4", *marked),
            "label --draft-only": ("--out", folder / "labels.csv", *marked),
            "evaluate": labels,
            "evaluate --report": (folder / "report.html", *labels),
            f"tune --trials {TRIALS}": ("--out", folder / "tuned.yaml", *labels),
        }
        for words, more in lines.items():
            command, *flags = words.split()
            line = command, source, "--tracker", arguments.tracker, *flags, *more
            rows.append([words, *_beside(_measure(*COMMAND, *line), bare)])
    yield (
        f"Each command with {arguments.tracker} on a 640×480 video of {LONG} frames",
        ["command", "s", "floor, s", "ratio", "peak MB", "floor, MB"],
        [[f"`{words}`", *cells] for words, *cells in rows],
    )


def _record(kind: str, folder: Path, frames: Iterable[Pixels]) -> Path:
    if kind == "video":
        path = encode_video(folder / "clip.mp4", list(frames))
    elif kind == "h264 bag":
        packets = ((bytes(packet), packet.pts) for packet in encoded(list(frames)))
        path = write_packets(folder / "h264", packets, storage="MCAP")
    elif kind == "images":
        path = write_images(folder / kind, frames, "{:07}.jpg")
    elif kind == "ros1":
        path = write_ros1_bag(folder / "clip.bag", frames)
    else:
        path = write_bag(folder / kind, frames, kind.upper())
    # Writing it out would otherwise take a core from the run that is timed.
    os.sync()
    return path


def _beside(ours: tuple[float, float], floor: tuple[float, float]) -> list[str]:
    return [*map(figure, (ours[0], floor[0], ours[0] / floor[0], ours[1], floor[1]))]


def _measure(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of one Python process, without its workers' memory."""
    command, peak = [sys.executable, *map(str, arguments)], 0
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process:
            # The kernel's own count of a child's peak starts from this process's size.
            while process.poll() is None:
                lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak = next((int(line.split()[1]) for line in lines if "VmHWM" in line), peak)
                time.sleep(0.004)
        seconds = time.perf_counter() - started
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
    return seconds, peak * 1024 / 1e6
