"""The arguments of `boost-tracker tune`."""

import argparse
from pathlib import Path

from boost_tracker.cli.arguments.common import (
    add_scoring,
    add_tracking,
    within,
)

SUMMARY = "search a tracker's options, and write a parameter file for the node"


def add_arguments(command: argparse.ArgumentParser) -> None:
    add_scoring(command)
    add_tracking(command)
    add = command.add_argument
    add("--out", type=Path, metavar="YAML", required=True, help="the parameter file to write")
    add(
        "--budget",
        type=within(float, 1, 1e7),
        default=300.0,
        metavar="SECONDS",
        help="time for this run; the same command again goes on from there (default: 300)",
    )
    add("--trials", type=within(int, 1), metavar="N", help="stop sooner, after N more trials")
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
