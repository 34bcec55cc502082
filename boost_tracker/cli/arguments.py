"""The commands and their arguments. Nothing heavy is imported, so that --help is instant."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from boost_tracker import __version__
from boost_tracker.trackers.registry import DEFAULT_TRACKER, TRACKERS

GATED_FIGURES = ("auc", "sr50", "precision", "f", "recovered")

_SOURCE = "a bag, an MCAP file, a video, a folder of images or a labelled sequence"
_TRACKER = (
    f"one of {', '.join(TRACKERS)} (default: that of --config, or {DEFAULT_TRACKER}), "
    "with options as in cascade,use_oss=false"
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # A box may start left of the frame: "-5,10,40,40" is a value, not a flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="boost-tracker",
        description="Track, label, score and tune on recordings, with the node's code and no ROS.",
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, add, summary in (
        ("track", _track, "follow one box through a recording"),
        ("label", _label, "draft labels from one box, and correct them in a browser"),
        ("evaluate", _evaluate, "compare trackers and settings"),
        ("tune", _tune, "search a tracker's options, and write a parameter file for the node"),
    ):
        add(commands.add_parser(name, help=summary, description=f"{summary.capitalize()}."))
    return top


def _track(command: argparse.ArgumentParser) -> None:
    command.add_argument("source", type=Path, metavar="SOURCE", help=_SOURCE)
    _marking(command, "the target's box in pixels, from the top left", required=True)
    _common(command)
    add = command.add_argument
    add("--id", help="the target's name in the results (default: 0)")
    add("--csv", type=Path, metavar="FILE", help="a row for each frame (default: standard output)")
    add("--video", type=Path, metavar="FILE", help="an annotated .mp4, .avi, .mkv or .mov")
    add("--bag", type=Path, metavar="DIR", help="a new bag of Detection2DArray messages")


def _label(command: argparse.ArgumentParser) -> None:
    command.add_argument("source", type=Path, metavar="SOURCE", help=_SOURCE)
    _marking(command, "the target's box in pixels (default: draw it on the page)")
    _common(command)
    add = command.add_argument
    add("--out", type=Path, metavar="FILE", required=True, help="the label file to start or resume")
    add("--id", help="the target's name in the labels (default: 0)")
    add("--port", type=_within(int, 0, 65535), default=0, help="on 127.0.0.1 (default: a free one)")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--draft-only", action="store_true", help="write the drafts and exit, with no page")


def _evaluate(command: argparse.ArgumentParser) -> None:
    _scoring(command)
    _marking(command, "the box to start from, for footage without labels")
    _common(command, several=True)
    add = command.add_argument
    add("--json", type=Path, metavar="FILE", help="every figure and curve")
    add("--report", type=Path, metavar="FILE", help="one HTML page with plots and pictures")
    add("--realtime", action="store_true", help="drop the frames that a live node would miss")
    add(
        "--fail-under",
        type=_floor,
        action="append",
        default=[],
        metavar="[FIGURE=]VALUE",
        help=f"exit 1 if one of our trackers scores less; FIGURE is one of "
        f"{', '.join(GATED_FIGURES)} (default: auc)",
    )


def _tune(command: argparse.ArgumentParser) -> None:
    _scoring(command)
    _common(command)
    add = command.add_argument
    add("--out", type=Path, metavar="YAML", required=True, help="the parameter file to write")
    add(
        "--budget",
        type=_within(float, 1, 1e7),
        default=300.0,
        metavar="SECONDS",
        help="time for this run; the same command again goes on from there (default: 300)",
    )
    add("--trials", type=_within(int, 1), metavar="N", help="stop sooner, after N more trials")
    add(
        "--metric",
        choices=("f", "auc"),
        default="f",
        help="what to raise (default: f, which unlike auc counts a wrong box as worse than none)",
    )
    add(
        "--holdout",
        type=Path,
        action="append",
        default=[],
        metavar="SOURCE",
        help="labelled footage for the final score (default: a third of the sources)",
    )


def _marking(command: argparse.ArgumentParser, purpose: str, required: bool = False) -> None:
    add = command.add_argument
    add("--roi", type=parse_box, metavar="X,Y,W,H", required=required, help=purpose)
    add("--start", type=_within(int, 0), default=0, metavar="N", help="the frame of --roi, from 0")


def _common(command: argparse.ArgumentParser, several: bool = False) -> None:
    add = command.add_argument
    more = "; or a parameter file; or a peer such as opencv:csrt. Repeat it to compare"
    add(
        "--tracker",
        action="append" if several else "store",
        metavar="NAME",
        help=_TRACKER + (more if several else ""),
    )
    add("--config", type=Path, metavar="YAML", help="a parameter file of the node")
    add("--topic", metavar="T", help="the image topic, in a bag that has several")
    add(
        "--rate",
        type=_within(float, 0.001, 10_000),
        default=30.0,
        metavar="HZ",
        help="frames a second of a folder of images (default: 30)",
    )


def _scoring(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("sources", type=Path, nargs="+", metavar="SOURCE", help=f"{_SOURCE}, or a folder of them")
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
    add("--checked-only", action="store_true", help="score no label that is only a draft")
    add("--jobs", type=_within(int, 1, 1024), metavar="N", help="processes (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as in tcp://host:8786")


def parse_box(text: str) -> tuple[float, ...]:
    """Four numbers, with or without brackets and spaces."""
    try:
        x, y, w, h = map(float, re.split(r"\s*,\s*|\s+", text.strip("()[] ")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not four numbers X,Y,W,H") from None
    return x, y, w, h


def _within(kind: type, low: float, high: float = math.inf) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return value

    return number


def _floor(text: str) -> tuple[str, float]:
    figure, _, value = text.rpartition("=")
    if figure not in ("", *GATED_FIGURES) or not re.fullmatch(r"0?\.[0-9]+|[01](\.0*)?", value):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a share from 0 to 1, or FIGURE=share for {', '.join(GATED_FIGURES)}"
        )
    return figure or "auc", float(value)
