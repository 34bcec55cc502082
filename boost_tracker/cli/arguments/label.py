"""The arguments of `boost-tracker label`."""

import argparse
from pathlib import Path

from boost_tracker.cli.arguments.common import (
    SOURCE_HELP,
    add_marking,
    add_tracking,
    within,
)

SUMMARY = "draft labels from one box, and correct them in a browser"


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("source", type=Path, metavar="SOURCE", help=SOURCE_HELP)
    add_marking(command, "the target's box in pixels (default: draw it on the page)")
    add_tracking(command)
    add = command.add_argument
    add("--out", type=Path, metavar="FILE", required=True, help="the label file to start or resume")
    add("--id", help="the target's name in the labels (default: 0)")
    add("--draft-only", action="store_true", help="write the drafts and exit, with no page")
    add_serving(command)


def add_serving(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--port", type=within(int, 0, 65535), default=0, help="on 127.0.0.1 (default: a free one)")
    add("--no-browser", action="store_true", help="only print the page's address")
