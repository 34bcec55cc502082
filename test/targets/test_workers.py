"""Targets on several cores give the results of one, whatever happens to the helpers."""

import itertools
import os
import signal
import time

import numpy as np
import pytest
from scenes import Scene

from boost_tracker.imaging.frame import Frame
from boost_tracker.targets import helper, workers
from boost_tracker.targets.targets import Targets
from boost_tracker.trackers.registry import TRACKERS

pytestmark = pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="helpers need Linux")

SCENE = Scene()
WALK = SCENE.walk(20)
THERE_AND_BACK = [pixels for pixels, _ in WALK + WALK[::-1]]


@pytest.fixture(autouse=True)
def _four_cores(monkeypatch):
    monkeypatch.setattr(workers, "CORES", 4)


class Pair:
    """The same targets on one core and on several."""

    def __init__(self, tracker="mean_shift", cores=2):
        self.warnings, self.frames = [], itertools.cycle(THERE_AND_BACK)
        self.one = Targets(tracker, cores=1)
        self.many = Targets(tracker, cores=cores, on_drop=self.warnings.append)
        for targets, size in itertools.product((self.one, self.many), (0.9, 1, 1.1, 1.2)):
            targets.mark(str(size), Frame(WALK[0][0]), WALK[0][1].grown(size))

    def step(self, pixels=None):
        pixels = next(self.frames) if pixels is None else pixels
        assert self.many.update(Frame(pixels)) == self.one.update(Frame(pixels))

    def until(self, cores):
        """Step until so many are in use, and return the helpers' processes."""
        deadline = time.monotonic() + 120
        while self.many.cores_in_use != cores:
            assert time.monotonic() < deadline and not self.warnings, self.warnings
            self.step()
            time.sleep(0.02)
        trackers = [target.tracker for target in self.many.all.values()]
        return [each.helper.process for each in trackers if isinstance(each, workers.Away)]


@pytest.mark.parametrize("tracker", TRACKERS)
def test_a_tracker_goes_on_unchanged_after_moving_there_and_back(tracker):
    pair = Pair(tracker)
    process = pair.until(2)[0]
    for pixels in THERE_AND_BACK[:10] + [SCENE.background] * 8 + [WALK[0][0][::2, ::2, 1]]:
        pair.step(pixels)
    for id, target in pair.one.all.items():
        there = pair.many.all[id].tracker.confidence_map()
        np.testing.assert_array_equal(there, target.tracker.confidence_map())
    pair.many.cores = 1
    for pixels in [SCENE.background] * 4 + THERE_AND_BACK:
        pair.step(pixels)
    assert pair.many.cores_in_use == 1 and process.poll() is not None and not pair.warnings


def test_cores_are_taken_and_given_up_with_the_work(monkeypatch):
    pair = Pair(cores=0)
    monkeypatch.setattr(workers, "WORTH_A_CORE", 1e-9)
    monkeypatch.setattr(workers, "COPY_RATE", 1e18)
    processes = pair.until(4)
    monkeypatch.setattr(workers, "WORTH_A_CORE", 1e9)
    pair.until(1)
    assert all(process.poll() is not None for process in processes)


def test_the_last_target_comes_home():
    pair = Pair()
    process = pair.until(2)[0]
    for targets, id in itertools.product((pair.one, pair.many), ("0.9", "1", "1.1")):
        del targets.all[id]
    pair.step()
    assert pair.many.cores_in_use == 1 and process.poll() is not None


@pytest.mark.parametrize("end", [lambda t: t.use("ensemble", {}), lambda t: t.all.clear()])
def test_no_helper_outlives_its_trackers(end):
    pair = Pair()
    process = pair.until(2)[0]
    end(pair.many)
    assert pair.many.update(Frame(next(pair.frames))).keys() == pair.many.all.keys()
    assert process.poll() is not None and not pair.warnings


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_the_targets_of_a_failed_helper_are_followed_on(fault, monkeypatch):
    pair = Pair()
    process = pair.until(2)[0]
    monkeypatch.setattr(helper, "PATIENCE", 0.1)
    process.send_signal(fault)
    for pixels in itertools.islice(pair.frames, 5):
        results, expected = (targets.update(Frame(pixels)) for targets in (pair.many, pair.one))
        assert all(results[id].box.overlap(result.box) > 0.6 for id, result in expected.items())
    assert len(pair.warnings) == 1 and "helper" in pair.warnings[0]
    assert pair.many.cores_in_use == 1 and process.poll() is not None
