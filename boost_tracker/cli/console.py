"""What commands tell the terminal. Results go to standard output, the rest to standard error."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

INTERRUPTED = 130
"""The exit status that shells use after Ctrl-C."""


def complain(message: str) -> None:
    print(f"boost-tracker: error: {message}", file=sys.stderr)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"boost-tracker: warning: {message}", file=sys.stderr)


def progress(total: float, unit: str, **settings: Any) -> Any:
    """A tqdm bar, which in a log file moves only every ten seconds."""
    from tqdm import tqdm

    seconds = 0.2 if sys.stderr.isatty() else 10.0
    return tqdm(total=total or None, unit=unit, mininterval=seconds, leave=False, **settings)


@contextmanager
def deferred_stop() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that neither lands in the middle of a write."""
    stop = threading.Event()
    signals = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(number, lambda *_: stop.set()) for number in signals]
    try:
        yield stop
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
