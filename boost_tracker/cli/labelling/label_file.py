"""The file that `label` works on: one command at a time, resumed, and saved whole."""

import fcntl
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from boost_tracker.cli.labelling.drafts import Drafts
from boost_tracker.cli.outputs import holds_checked_labels
from boost_tracker.files import replacing
from boost_tracker.sources.label_files import LABEL_COLUMNS, read_labels, write_labels
from boost_tracker.sources.labels import Labels


@contextmanager
def claimed(path: Path) -> Iterator[Callable[[str], None]]:
    """Keep other `label` commands off this file; ValueError if one has it.

    Yields a function that takes the page's address, for their message. The lock is the kernel's, so
    it ends with the process.
    """
    if path.exists() and not path.is_file():  # A pipe or a device holds no work.
        yield lambda url: None
        return
    target = path.resolve()
    lock_path = target.with_name(f".{target.name}.lock")
    while True:
        # The address holds the page's secret, so only its owner may read it.
        with os.fdopen(os.open(lock_path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", 0) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                holder = lock.read().decode()
                raise ValueError(f"another `label` command is working on {path}{holder}") from None
            if not os.fstat(lock.fileno()).st_nlink:
                continue  # Its holder deleted it between our opening and our locking.
            lock.truncate()

            def note(text: str) -> None:
                with suppress(OSError):  # On a full disk the lock holds without it.
                    lock.write(text.encode())

            note(f" (process {os.getpid()})")
            try:
                yield lambda url: note(f"; its page is at {url}")
            finally:
                with suppress(OSError):
                    lock_path.unlink()
            return


def earlier_work(path: Path, id: str | None) -> Labels | None:
    """The labels to resume, if any. ValueError if saving them again would lose something."""
    if not path.exists() or not path.stat().st_size:
        return None
    if not holds_checked_labels(path):
        raise ValueError(f"--out {path} exists and was not written by `label`; choose another name")
    labels = read_labels(path, allow_empty=True)
    if added := [name for name in labels.columns if name and name not in LABEL_COLUMNS]:
        raise ValueError(
            f"saving {path} would lose its column {added[0]!r}; resume a copy without it"
        )
    if labels.rows and id not in (None, labels.id):
        raise ValueError(f"{path} labels {labels.id!r}; use one file for each target")
    return labels


class LabelFile:
    """Saves drafts, and knows what is not on the disk. Any thread may save.

    Attributes:
        failure: Why the last save failed; empty if it did not.
        unsaved: The frames that a person has edited since the last save.
    """

    def __init__(self, path: Path, id: str, drafts: Drafts) -> None:
        self.path, self.id, self._drafts = path, id, drafts
        self.failure = ""
        self.unsaved: frozenset[int] = frozenset()
        self._saved = drafts.revision
        self._lock = threading.RLock()

    def save(self) -> None:
        """Raises OSError, and then the file is as it was."""
        with self._lock:
            with self._drafts.lock:
                if (revision := self._drafts.revision) == self._saved:
                    return
                rows = dict(self._drafts.rows)
            with replacing(self.path) as file:
                write_labels(file, self.id, rows)
            self._saved, self.failure, self.unsaved = revision, "", frozenset()

    def try_to_save(self, *edited: int) -> None:
        """As `save`, but a failure is only noted: the work stays in memory for the next try."""
        with self._lock:
            try:
                self.save()
            except OSError as error:
                self.failure = f"{self.path}: {error.strerror}"
                self.unsaved |= set(edited)
