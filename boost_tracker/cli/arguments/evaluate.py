"""The arguments of `boost-tracker evaluate`."""

import argparse
import re
from pathlib import Path

from boost_tracker.cli.arguments.common import (
    add_marking,
    add_scoring,
    add_tracking,
)

SUMMARY = "compare trackers and settings"
GATED_FIGURES = ("auc", "sr50", "precision", "f", "recovered")
PROTOCOLS = (
    *("plain", "steady", "vanish", "roll", "zoom", "night", "pan"),
    *("cover", "cross", "blackout"),
)
"""Those of evaluation/protocols.py, which is too heavy to import for --help."""


def add_arguments(command: argparse.ArgumentParser) -> None:
    add_scoring(command)
    add_marking(command, "the box to start from, for footage without labels")
    add_tracking(command, several=True)
    add = command.add_argument
    add(
        "--protocol",
        choices=PROTOCOLS,
        default="plain",
        help="a hard event to stage on the footage (default: plain, which is none)",
    )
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


def _floor(text: str) -> tuple[str, float]:
    figure, _, value = text.rpartition("=")
    if figure not in ("", *GATED_FIGURES) or not re.fullmatch(r"0?\.[0-9]+|[01](\.0*)?", value):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a share from 0 to 1, or FIGURE=share for {', '.join(GATED_FIGURES)}"
        )
    return figure or "auc", float(value)
