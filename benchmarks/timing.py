"""What the parts share: the trackers that can run, a stopwatch, and the form of their results."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from boost_tracker.trackers.registry import TRACKERS, options_class

T = TypeVar("T")

Tables = Iterator[tuple[str, Sequence[str], Sequence[Sequence[object]]]]
"""A title, a header and rows for each table."""


def installed() -> Iterator[str]:
    """The trackers' names. One that lacks its weights is left out, with the reason."""
    for name in TRACKERS:
        try:
            options_class(name)().check_installed()
        except ValueError as error:
            print(f"Left out {name}: {error}", file=sys.stderr)
        else:
            yield name


def timed(call: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """What a call returns, and its milliseconds."""
    started = time.perf_counter()
    return call(*arguments), 1e3 * (time.perf_counter() - started)


def median_ms(call: Callable[..., object], *arguments: Any, repeats: int = 9) -> float:
    return statistics.median(timed(call, *arguments)[1] for _ in range(repeats))


def figure(value: float) -> str:
    """With the digits that a timing can bear."""
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"
