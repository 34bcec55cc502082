"""`boost-tracker label`: a tracker drafts, and a person corrects."""

import os
import sys
import threading
import time
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from typing import Any

from boost_tracker.cli import inputs
from boost_tracker.cli.console import INTERRUPTED, deferred_stop, progress, warn
from boost_tracker.cli.labelling.drafts import Drafts
from boost_tracker.cli.labelling.film import Film
from boost_tracker.cli.labelling.server import LabelServer
from boost_tracker.cli.outputs import check_outputs, holds_checked_labels
from boost_tracker.geometry import Box
from boost_tracker.sources.base import Shot, Source
from boost_tracker.sources.label_files import LABEL_COLUMNS, read_labels
from boost_tracker.sources.labels import Label, Labels
from boost_tracker.targets.targets import DEFAULT_ID

SAVE_SECONDS = 5.0
"""How often drafts are saved. A person's edit is saved before the page shows it."""


def run(arguments: Namespace) -> int:
    check_outputs(arguments, "out")
    contender = inputs.contender(arguments.tracker, inputs.parameters(arguments))
    source, earlier = inputs.one_source(arguments), _earlier_work(arguments)
    if arguments.draft_only and not (arguments.roi or earlier):
        raise ValueError("--draft-only needs --roi")
    id = arguments.id or (earlier and earlier.id) or DEFAULT_ID

    with closing(Film()) as film, deferred_stop() as stop, ExitStack() as stack:
        reader = _Reader(source, earlier, film)
        while film.length <= arguments.start and not stop.is_set():
            if not reader.read_next():
                raise ValueError(
                    f"--start {arguments.start} is past the last of {source.count} frames"
                )
        drafts = Drafts(film, contender, arguments.out, id, dict(earlier.rows) if earlier else {})
        start = film.length - 1
        if earlier:
            print(f"Resuming {arguments.out}.")
        if arguments.roi and not stop.is_set():
            if start in drafts.rows and drafts.rows[start].checked:
                _check_same_recording(arguments, drafts.rows, start, source.count)
                print(f"Frame {start} is already checked, so --roi is not used.")
            else:
                drafts.correct(start, arguments.roi)
        stack.callback(drafts.save)
        if not arguments.draft_only:
            stack.enter_context(_page(arguments, drafts, reader, stop))
        bar = stack.enter_context(progress(source.count, "frame", disable=not arguments.draft_only))
        saved = 0.0
        while not stop.is_set():
            read, drafted = reader.read_next(), drafts.draft_next()
            bar.update(drafted)
            idle = not (read or drafted)
            if idle and arguments.draft_only:
                break
            if idle or time.monotonic() > saved + SAVE_SECONDS:
                drafts.save()
                saved = time.monotonic()
            # Even a zero sleep lets the page's threads take the lock.
            time.sleep(0.05 * idle)
    warn(source.warnings.values())
    checked = sum(bool(label.checked) for label in drafts.rows.values())
    print(f"{arguments.out} has {len(drafts.rows)} labels, {checked} of them checked.")
    return INTERRUPTED if arguments.draft_only and stop.is_set() else 0


def _earlier_work(arguments: Namespace) -> Labels | None:
    if not arguments.out.exists() or not arguments.out.stat().st_size:
        return None
    if not holds_checked_labels(arguments.out):
        raise ValueError(
            f"--out {arguments.out} exists and was not written by `label`; choose another name"
        )
    labels = read_labels(arguments.out)
    if added := [name for name in labels.columns if name and name not in LABEL_COLUMNS]:
        raise ValueError(
            f"saving {arguments.out} would lose its column {added[0]!r}; resume a copy without it"
        )
    if arguments.id not in (None, labels.id):
        raise ValueError(f"{arguments.out} labels {labels.id!r}; use one file for each target")
    return labels


def _check_same_recording(
    arguments: Namespace, rows: dict[int, Label], start: int, frames: int
) -> None:
    """A video's stamps do not identify it, but another box and another length give it away."""
    box = rows[start].box
    if not (box and box.overlap(Box(*arguments.roi)) > 0.5) and abs(max(rows) + 1 - frames) > 1:
        raise ValueError(
            f"{arguments.out} seems to label another recording: frame {start} has another box. "
            "Choose another --out, or leave out --roi to resume it"
        )


class _Reader:
    """Fills the film, and refuses a source that earlier labels were not made for."""

    def __init__(self, source: Source, earlier: Labels | None, film: Film) -> None:
        self.source, self._earlier, self._film = source, earlier, film
        self._shots: Iterator[Shot] = iter(source)
        self.done = False
        if earlier:
            earlier.check_fit(source)

    def read_next(self) -> bool:
        for shot in islice(self._shots, 1):
            if self._earlier:
                self._earlier.at(shot, self.source)
            self._film.add(shot)
            return True
        self.done = True
        return False


@contextmanager
def _page(
    arguments: Namespace, drafts: Drafts, reader: _Reader, stop: threading.Event
) -> Iterator[None]:
    def view(index: int) -> dict[str, Any]:
        return drafts.view(index, max(reader.source.count, drafts.film.length)) | {
            "source": str(arguments.source),
            "file": str(arguments.out),
            "id": drafts.id,
            "reading": not reader.done,
        }

    with LabelServer(arguments.port, drafts, view, stop.set) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = server.url + f"#{arguments.start}" * bool(arguments.start)
        print(f"Correct the labels at {url}\nPress Finish there, or Ctrl-C here.", flush=True)
        if not arguments.no_browser:
            threading.Thread(target=_open_window, args=(url,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _open_window(url: str) -> None:
    """Without a desktop, `webbrowser` would start a text browser in this terminal."""
    if any(name in os.environ for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")) or (
        sys.platform != "linux"
    ):
        webbrowser.open(url)
