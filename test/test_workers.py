"""Threads are used when they pay. The clock is made up, so the machine's speed does not matter."""

import threading
from types import SimpleNamespace

import pytest

from boost_tracker import workers
from boost_tracker.workers import Workers


def test_jobs_run_at_the_same_time():
    both = threading.Barrier(2, timeout=30)
    done = []
    Workers().run(lambda item: done.append((item, both.wait())), "ab", threads=2)
    assert sorted(item for item, _ in done) == ["a", "b"]


def test_a_failure_in_any_thread_is_raised():
    with pytest.raises(ZeroDivisionError):
        Workers().run(lambda item: 1 / item, [1, 1, 0, 1], threads=4)


def test_the_faster_way_is_taken_and_taken_back_when_the_costs_change(monkeypatch):
    clock, chosen, costs = [0.0], [], {}

    def share(self, job, items, threads):
        chosen.append(threads)
        clock[0] += costs[threads]

    monkeypatch.setattr(workers, "CORES", 2)
    monkeypatch.setattr(workers, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    monkeypatch.setattr(Workers, "_share", share)
    pool = Workers()
    for costs[1], costs[2], faster in (2, 3, 1), (2, 1, 2), (2, 5, 1):
        for _ in range(150):
            pool.run(print, "ab")
        assert chosen[-60:].count(faster) == 58
