"""Arguments and value types that several commands share."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS

SOURCE_HELP = "a bag, an MCAP file, a video, a folder of images or a labelled sequence"
_TRACKER_HELP = (
    f"one of {', '.join(TRACKERS)} (default: that of --config, or {DEFAULT_TRACKER}), "
    "with options as in cascade,use_oss=false"
)


def add_marking(command: argparse.ArgumentParser, purpose: str) -> None:
    add = command.add_argument
    add("--roi", type=parse_box, metavar="X,Y,W,H", help=purpose)
    add("--start", type=within(int, 0), default=0, metavar="N", help="the frame of --roi, from 0")


def add_tracking(command: argparse.ArgumentParser, several: bool = False) -> None:
    add = command.add_argument
    more = "; or a parameter file; or a baseline such as opencv:csrt. Repeat it to compare"
    add(
        "--tracker",
        action="append" if several else "store",
        metavar="NAME",
        help=_TRACKER_HELP + (more if several else ""),
    )
    add("--config", type=Path, metavar="YAML", help="a parameter file of the node")
    add("--topic", metavar="T", help="the image topic, in a bag that has several")
    add(
        "--rate",
        type=within(float, 0.001, 10_000),
        default=30.0,
        metavar="HZ",
        help="frames a second of a folder of images (default: 30)",
    )


def add_scoring(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "sources",
        type=Path,
        nargs="+",
        metavar="SOURCE",
        help=f"{SOURCE_HELP}, or a folder of them",
    )
    add(
        "--labels",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a label file or a bag of detections; give it once for each source, in their order",
    )
    add("--labels-topic", metavar="T", help="take labels from this Detection2D(Array) topic")
    add("--id", help="the target, among labels of several")
    add(
        "--origin",
        type=int,
        choices=(0, 1),
        default=0,
        help="the first pixel's number in label files: 1 for OTB's own (default: 0)",
    )
    drafts = command.add_mutually_exclusive_group().add_argument
    drafts("--with-drafts", action="store_true", help="also score boxes that no person has checked")
    drafts("--checked-only", action="store_true", help="leave those out (the default)")
    add("--jobs", type=within(int, 1, 1024), metavar="N", help="processes (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as in tcp://host:8786")


def parse_box(text: str) -> tuple[float, ...]:
    """Four numbers, with or without brackets and spaces."""
    try:
        x, y, w, h = map(float, re.split(r"\s*,\s*|\s+", text.strip("()[] ")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not four numbers X,Y,W,H") from None
    return x, y, w, h


def within(kind: type, low: float, high: float = math.inf) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return value

    return number
