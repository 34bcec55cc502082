"""Many jobs at once, on this machine or a Dask cluster. One that fails loses no other."""

import inspect
import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar

from boost_tracker.extras import require

T = TypeVar("T")

CONNECT_SECONDS = 10


class Failure(NamedTuple):
    """Why a job gave no result."""

    cause: str


class Workers(AbstractContextManager["Workers"]):
    """`count` processes (by default one for each core), or the cluster at `scheduler`."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        require("scoring", "joblib")
        import joblib

        self.count: int = count or joblib.cpu_count(only_physical_cores=True)
        self._client: Any = None
        if scheduler:
            require("--scheduler", "distributed")
            from distributed import Client

            try:
                self._client = Client(scheduler, timeout=CONNECT_SECONDS)
                self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            except Exception as error:  # An address can be wrong in many ways.
                self.__exit__()
                raise ValueError(f"no Dask workers at {scheduler}: {error}") from None
            self.count = sum(self._client.nthreads().values())

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.close()

    def run(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T | Failure]]:
        """Each job's place in `jobs` and its result, while later ones still run."""
        if self._client:
            yield from self._on_cluster(jobs)
        elif min(self.count, len(jobs)) == 1:
            yield from (_guarded(*numbered) for numbered in enumerate(jobs))
        else:
            yield from self._in_processes(dict(enumerate(jobs)))

    def _in_processes(self, jobs: dict[int, Callable[[], T]]) -> Iterator[tuple[int, T | Failure]]:
        import joblib

        if "return_as" not in inspect.signature(joblib.Parallel).parameters:  # Ubuntu 22.04's.
            raise ValueError('this joblib is too old: pip install "joblib>=1.3", or use --jobs 1')
        left = dict(jobs)
        pool = joblib.Parallel(self.count, return_as="generator", batch_size=1)
        try:
            for number, result in pool(joblib.delayed(_in_worker)(*job) for job in jobs.items()):
                del left[number]
                yield number, result
        except BrokenExecutor:
            # A crash takes the pool with it; running the rest one by one finds the cause.
            for number, job in left.items():
                if len(jobs) == 1:
                    yield number, Failure("its process crashed, or ran out of memory")
                else:
                    yield from self._in_processes({number: job})

    def _on_cluster(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T | Failure]]:
        from distributed import as_completed

        futures = [self._client.submit(_guarded, *job, pure=False) for job in enumerate(jobs)]
        numbers = {future: number for number, future in enumerate(futures)}
        for future in as_completed(futures, loop=self._client.loop):
            try:
                yield future.result()
            except Exception as error:  # Its workers died, or could not load the job.
                yield numbers[future], Failure(f"the cluster could not run it: {error!r}")


def _in_worker(number: int, job: Callable[[], T]) -> tuple[int, T | Failure]:
    # Ctrl-C reaches the whole process group; the parent alone answers it.
    if multiprocessing.parent_process() and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return _guarded(number, job)


def _guarded(number: int, job: Callable[[], T]) -> tuple[int, T | Failure]:
    try:
        return number, job()
    except (OSError, ValueError) as error:
        return number, Failure(str(error))
    except Exception as error:
        return number, Failure(repr(error))
