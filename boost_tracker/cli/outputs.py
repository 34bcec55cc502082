"""Refuses outputs that would overwrite an input, or labels and parameters that a person made."""

import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from boost_tracker.parameter_files import read_sections
from boost_tracker.sources.label_files import RESULT_COLUMNS, read_labels

TUNED_TITLE = "boost_tracker tuned parameters"

_OUR_OPENINGS = (
    *(f"{','.join(RESULT_COLUMNS)}{more}".encode() for more in ("\r\n", ",state,")),
    f"# {TUNED_TITLE}".encode(),
)
_INPUT_ARGUMENTS = ("source", "sources", "holdout", "labels", "config", "tracker")
_RESULT_SUFFIXES = (".csv", ".json", ".html", ".yaml", ".yml")


def check_outputs(arguments: Namespace, *names: str) -> None:
    """Raise ValueError, before any work, unless these arguments' paths are safe to write."""
    inputs = [Path(path) for name in _INPUT_ARGUMENTS for path in _listed(arguments, name)]
    outputs: dict[Path, str] = {}
    for name in names:
        if (path := getattr(arguments, name)) is None:
            continue
        about = f"--{name} {path}"
        if (other := outputs.setdefault(path.resolve(), name)) != name:
            raise ValueError(f"{about} is also given as --{other}")
        resumed = arguments.command == "label"
        # A recalled target may be saved again in its place, with what has been learned since.
        read = inputs if name == "save" else [*inputs, *map(Path, _listed(arguments, "recall"))]
        if path.name == "metadata.yaml" or any(_is_part(path, each, resumed) for each in read):
            raise ValueError(f"{about} would overwrite an input; choose another name")
        if path.is_dir() or (name == "bag" and path.exists()):
            raise ValueError(f"{about} already exists{' as a folder' * path.is_dir()}")
        if not resumed and (work := _persons_work(path)):
            raise ValueError(f"{about} would overwrite {work}; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        # A file is replaced by renaming, which needs the right to write in its folder.
        needed = [path] * path.exists() + [path.resolve().parent] * (
            path.is_file() or not path.exists()
        )
        if not all(os.access(place, os.W_OK) for place in needed):
            raise ValueError(f"{about} cannot be written: permission denied")


def holds_checked_labels(path: Path) -> bool:
    """Whether this is a file that `label` wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(200).lower()
    return b"frame" in header and b"checked" in header


def _persons_work(path: Path) -> str:
    """What this file holds, if it is labels or parameters that no command can make again."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        if file.readline(200).startswith(_OUR_OPENINGS):
            return ""
    if holds_checked_labels(path):
        return "checked labels"
    for work, read in ("labels", read_labels), ("a parameter file", read_sections):
        with suppress(ValueError):
            read(path)
            return work
    return ""


def _listed(arguments: Namespace, name: str) -> list[str | Path]:
    value = getattr(arguments, name, None) or []
    return value if isinstance(value, list) else [value]


def _is_part(path: Path, whole: Path, resumed: bool) -> bool:
    """Whether `path` is the input `whole`, or footage or labels inside that folder."""
    if not path.exists():
        return False
    whole = whole.parent if whole.name == "metadata.yaml" else whole
    if not whole.is_dir():
        return whole.exists() and path.samefile(whole)
    read = ("metadata.yaml",) if resumed else ("metadata.yaml", "labels.csv")
    return any(
        file.name in read or file.suffix.lower() not in _RESULT_SUFFIXES
        for file in whole.rglob("*")
        if file.exists() and file.samefile(path)
    )
