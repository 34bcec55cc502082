"""The commands' arguments. Nothing heavy is imported, so that --help is instant.

A command is two modules of one name. The one here has `SUMMARY` and `add_arguments(command)`;
the one in `cli` has `run(arguments)`.
"""

import argparse
import re
from importlib import import_module
from typing import Any, NoReturn

from boost_tracker import __version__

COMMANDS = (
    "live",
    "track",
    "label",
    "evaluate",
    "tune",
    "download",
    "compile",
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
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        summary = module.SUMMARY
        description = f"{summary[0].upper()}{summary[1:]}."
        module.add_arguments(commands.add_parser(name, help=summary, description=description))
    return top
