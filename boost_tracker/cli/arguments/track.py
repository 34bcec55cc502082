"""The arguments of `boost-tracker track`."""

import argparse
from pathlib import Path

from boost_tracker.cli.arguments.common import (
    SOURCE_HELP,
    add_tracking,
    parse_box,
    within,
)

SUMMARY = "follow one box through a recording"


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("source", type=Path, metavar="SOURCE", help=SOURCE_HELP)
    add, target = command.add_argument, command.add_mutually_exclusive_group(required=True)
    box = "the target's box in pixels, from the top left"
    target.add_argument("--roi", type=parse_box, metavar="X,Y,W,H", help=box)
    target.add_argument("--recall", type=Path, metavar="FILE", help="search for a saved target")
    add("--start", type=within(int, 0), default=0, metavar="N", help="the first frame, from 0")
    add_tracking(command)
    add(
        "--camera-info", metavar="T", help="the calibration's topic, or none (default: the image's)"
    )
    add("--depth", metavar="T", help="the aligned depth topic, or none (default: the image's)")
    add("--candidates", metavar="T", help="a detector's Detection2DArray topic, to help tracking")
    add("--id", help="the target's name in the results (default: 0)")
    add("--csv", type=Path, metavar="FILE", help="a row for each frame (default: standard output)")
    add("--video", type=Path, metavar="FILE", help="an annotated .mp4, .webm, .mkv, .mov or .avi")
    add("--bag", type=Path, metavar="DIR", help="a new bag of the node's results")
    add("--save", type=Path, metavar="FILE", help="the target as learned, for --recall or the node")
