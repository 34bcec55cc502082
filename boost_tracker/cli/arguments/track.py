"""The arguments of `boost-tracker track`."""

import argparse
from pathlib import Path

from boost_tracker.cli.arguments.common import (
    SOURCE_HELP,
    add_marking,
    add_tracking,
)

SUMMARY = "follow one box through a recording"


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("source", type=Path, metavar="SOURCE", help=SOURCE_HELP)
    add_marking(command, "the target's box in pixels, from the top left", required=True)
    add_tracking(command)
    add = command.add_argument
    add("--id", help="the target's name in the results (default: 0)")
    add("--csv", type=Path, metavar="FILE", help="a row for each frame (default: standard output)")
    add("--video", type=Path, metavar="FILE", help="an annotated .mp4, .avi, .mkv or .mov")
    add("--bag", type=Path, metavar="DIR", help="a new bag of Detection2DArray messages")
