"""Time every feature beside a baseline or a floor, and print Markdown tables."""

import argparse
import os
import platform
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS
from experiments.markdown import table

PARTS = {
    "sizes": ("trackers", "each tracker on frames from 320x240 to 4K"),
    "enlarged": ("trackers", "one tracker at 4K over 640 wide, on --footage"),
    "boxes": ("trackers", "each tracker with boxes from 8 pixels to the whole frame"),
    "targets": ("targets", "1 to 20 targets, against their trackers alone"),
    "encodings": ("images", "decoding each ROS encoding"),
    "outputs": ("images", "the debug images and the range from depth"),
    "sources": ("commands", "`track` on each kind of recording, short and long"),
    "commands": ("commands", "each command"),
    "sensors": ("world", "the node's CPU and delay with depth, tf and a detector"),
    "placing": ("world", "the node's errors of position and velocity, in simulated scenes"),
    "follower": ("follower", "the follower's work for a depth image and for a command"),
    "playback": ("label_page", "the labelling page's frame rate, in Chromium"),
    "live": ("live_page", "the live page's delay over the node's, in Chromium"),
    "start": ("node", "the node's first and later starts"),
    "loads": ("node", "the node's CPU, memory and delay under each load"),
    "rates": ("node", "the share of frames answered, with colour faster than depth"),
    "crowds": ("node", "the same for 5 to 20 targets"),
    "cameras": ("node", "the same for each frame size and kind of encoding"),
    "methods": ("node", "the same for each tracker"),
}
LONG_PARTS = {
    "memory": ("memory", "1,000 inits and 100,000 updates of one tracker"),
    "soak": ("soak", "the node under abuse for --minutes"),
}
"""By name: the module that has a function of that name, and what it measures.

The function takes the arguments, yields a title, a header and rows for each table, and exits with a
message if something that must hold does not.
"""
NEED_ROS = ("live_page", "node", "soak", "world")


def main(argv: list[str] | None = None) -> None:
    known = PARTS | LONG_PARTS
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:11}{what}" for name, (_, what) in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"default: all but {' and '.join(LONG_PARTS)}")
    add("--tracker", choices=TRACKERS, default=DEFAULT_TRACKER, help="where a part runs only one")
    add("--footage", type=Path, nargs="+", metavar="SEQUENCE", help="labelled, for `enlarged`")
    add("--minutes", type=float, default=20, help="of the soak (default: 20)")
    arguments = parser.parse_args(argv)
    if unknown := [part for part in arguments.parts if part not in known]:
        parser.error(f"unknown part {unknown[0]!r}; choose from {', '.join(known)}")
    # As in the node, where its threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    print(_machine(), end="\n\n", flush=True)
    for part in arguments.parts or PARTS:
        module, started = known[part][0], time.monotonic()
        if module in NEED_ROS and find_spec("rclpy") is None:
            print(f"Skipped `{part}`: it needs ROS 2, so run it under scripts/env.\n")
            continue
        for title, header, rows in getattr(import_module(f"benchmarks.{module}"), part)(arguments):
            print(table(f"### {title}", header, rows), flush=True)
        print(f"{part} took {time.monotonic() - started:.0f} s", file=sys.stderr)


def _machine() -> str:
    versions = {"NumPy": "numpy", "OpenCV": "cv2", "Numba": "numba"}
    return ", ".join(
        [f"{os.cpu_count()} cores of {platform.machine()}", f"Python {platform.python_version()}"]
        + [f"{name} {import_module(module).__version__}" for name, module in versions.items()]
    )


if __name__ == "__main__":
    main()
