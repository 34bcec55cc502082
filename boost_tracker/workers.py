"""Sharing a frame's jobs among threads, when that is faster."""

import os
import statistics
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from boost_tracker.limits import MAX_TARGETS

T = TypeVar("T")

CORES = min(os.cpu_count() or 1, 4)
TRIALS = 3
"""Timings kept of each way. Their median ignores one frame that was interrupted."""
RETRY_EVERY = 30
"""Runs after which the slower way is timed again: the jobs and the machine's load change."""


class Workers:
    """Kernels release the GIL, but handing it over costs more than a short kernel saves.

    So unless told how many threads to use, this times one thread against all, and takes the faster.
    """

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(MAX_TARGETS, "targets")
        self._costs: dict[int, deque[float]] = {n: deque(maxlen=TRIALS) for n in (1, CORES)}
        self._runs = 0

    def run(self, job: Callable[[T], None], items: Sequence[T], threads: int = 0) -> None:
        """Call `job` on each item, in any order. `threads` 0 chooses by measuring."""
        if threads or len(items) < 2:
            self._share(job, items, threads or 1)
            return
        threads, started = self._choice(), time.perf_counter()
        self._share(job, items, threads)
        self._costs[threads].append((time.perf_counter() - started) / len(items))

    def _choice(self) -> int:
        for threads, costs in self._costs.items():
            if len(costs) < TRIALS:
                return threads
        self._runs += 1
        ranked = sorted(self._costs, key=lambda threads: statistics.median(self._costs[threads]))
        return ranked[0] if self._runs % RETRY_EVERY else ranked[-1]

    def _share(self, job: Callable[[T], None], items: Sequence[T], threads: int) -> None:
        queue = iter(items)

        def work() -> None:
            for item in queue:
                job(item)

        helpers = [self._pool.submit(work) for _ in range(min(threads, len(items)) - 1)]
        work()
        for helper in helpers:
            helper.result()
