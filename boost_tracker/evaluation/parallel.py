"""Many jobs at once, on this machine or a Dask cluster. One that fails loses no other."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar

from boost_tracker.extras import require

T = TypeVar("T")

CONNECT_SECONDS = 10
WATCH_SECONDS = 0.25
"""How often a worker looks whether its parent is still there."""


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
        self._pool: Any = None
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
        self._end_pool()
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
        from joblib.externals.loky import ProcessPoolExecutor

        self._pool = self._pool or ProcessPoolExecutor(
            self.count, initializer=_serve, initargs=(os.getpid(),)
        )
        left = dict(jobs)
        try:
            for future in as_completed([self._pool.submit(_guarded, *job) for job in jobs.items()]):
                number, result = future.result()
                del left[number]
                yield number, result
        except KeyboardInterrupt:
            self._end_pool()
            raise
        except BrokenExecutor:
            self._end_pool()
            # A crash takes the pool with it; running the rest one by one finds the cause.
            for number, job in left.items():
                if len(jobs) == 1:
                    yield number, Failure("its process crashed, or ran out of memory")
                else:
                    yield from self._in_processes({number: job})

    def _end_pool(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None

    def _on_cluster(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T | Failure]]:
        import distributed

        futures = [self._client.submit(_guarded, *job, pure=False) for job in enumerate(jobs)]
        numbers = {future: number for number, future in enumerate(futures)}
        for future in distributed.as_completed(futures, loop=self._client.loop):
            try:
                yield future.result()
            except Exception as error:  # Its workers died, or could not load the job.
                yield numbers[future], Failure(f"the cluster could not run it: {error!r}")


def _serve(parent: int) -> None:
    """Set up a worker process to end with its parent, even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    # Ctrl-C reaches the whole process group; the parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _guarded(number: int, job: Callable[[], T]) -> tuple[int, T | Failure]:
    try:
        return number, job()
    except (OSError, ValueError) as error:
        return number, Failure(str(error))
    except Exception as error:
        return number, Failure(repr(error))
