"""Writing outputs atomically: each is whole and on the disk, or the old one stays."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

_PREFIX, _SUFFIX = ".boost_tracker-", ".part"


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Where to write a file or a folder, which becomes `path` if the block ends without an error.

    The staged path has the same name, in a hidden folder beside `path`, and does not exist yet.
    A link is followed, and a device or a pipe is written directly. A folder that holds anything is
    never replaced. An OSError names `path`.

        with staged(Path("cart.npz")) as file:
            numpy.savez(file, views=views)
    """
    target = Path(os.path.realpath(path))
    if path.exists() and not (target.is_file() or target.is_dir()):
        with naming_errors(path):
            yield path
        return
    with naming_errors(path), _staging_folder(target.parent) as folder:
        new = folder / path.name
        yield new
        for part in (*new.rglob("*"), new) if new.is_dir() else (new,):
            _sync(part)
        with suppress(OSError):  # There may be no old one, and FAT has no modes.
            shutil.copymode(target, new)
        new.replace(target)
        with suppress(OSError):  # Some network file systems cannot sync a folder.
            _sync(target.parent)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A `staged` UTF-8 text file, open for writing, whose line endings are kept as written."""
    with staged(path) as new, new.open("w", encoding="utf-8", errors="replace", newline="") as file:
        yield file


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Put `path` in an OSError that names no file, as on a full disk, or only a staged one."""
    try:
        yield
    except OSError as error:
        if error.filename and _PREFIX not in str(error.filename):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


@contextmanager
def _staging_folder(parent: Path) -> Iterator[Path]:
    """A new hidden folder, locked while in use. Those that killed processes left are deleted."""
    for other in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError), _opened(other) as descriptor:
            # An empty one may be so new that its maker has not locked it yet.
            if any(other.iterdir()):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(other)
    with (
        tempfile.TemporaryDirectory(_SUFFIX, _PREFIX, parent, ignore_cleanup_errors=True) as folder,
        _opened(Path(folder)) as descriptor,
    ):
        with suppress(OSError):  # Where folders cannot be locked, none is deleted either.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield Path(folder)


def _sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
