"""The file in which `tune` keeps its trials: an Optuna journal that outlives a crash."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage

from boost_tracker.files import naming_errors

_OPENING = b'{"op_code"'


@contextmanager
def open_journal(path: Path) -> Iterator[JournalStorage]:
    """The journal, made if it is missing, and this process's alone while the block runs."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with naming_errors(path), path.open("a+b") as file:
        try:
            # The kernel frees this lock when its holder dies; Optuna's own would stay behind.
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"another `tune` is using {path}; choose another --out") from None
        try:
            _repair(file)
            journal = JournalStorage(JournalFileBackend(str(path), _HeldLock()))  # type: ignore[arg-type]
        except (ValueError, LookupError, TypeError, AssertionError):
            raise ValueError(f"{path} is not a tuning study; move it away") from None
        yield journal


class _HeldLock:
    """Stands in for Optuna's lock, since the whole file is locked already."""

    def acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


def _repair(file: BinaryIO) -> None:
    """Drop the records that a crash or a full disk cut short. Each line is one record."""
    file.seek(0)
    lines = file.readlines()
    # After a power cut, a file's last blocks may read as zeros.
    if lines and not _OPENING.startswith(lines[0][: len(_OPENING)].rstrip(b"\0")):
        raise ValueError("not a journal")
    whole = [_is_whole(line) for line in lines]
    if not all(whole):
        first = whole.index(False)
        file.truncate(sum(map(len, lines[:first])))
        file.writelines(
            line for line, good in zip(lines[first:], whole[first:], strict=True) if good
        )
        file.flush()
        os.fsync(file.fileno())


def _is_whole(line: bytes) -> bool:
    try:
        return line.endswith(b"\n") and "op_code" in json.loads(line)
    except (ValueError, TypeError):
        return False
