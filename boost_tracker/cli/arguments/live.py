"""The arguments of `boost-tracker live`."""

import argparse

from boost_tracker.cli.arguments.common import add_tracking
from boost_tracker.cli.arguments.label import add_serving

SUMMARY = "mark and follow targets in a browser, on a webcam, a stream or a file"


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "source",
        metavar="SOURCE",
        help="a webcam, as in 0 or /dev/video0; a URL, as in rtsp://camera/stream; "
        "or a recording, which is played in real time and repeated",
    )
    add_tracking(command)
    add_serving(command)
