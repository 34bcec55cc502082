import os
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from recordings import footage

from boost_tracker.evaluation import running
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.evaluation.round_trips import RoundTrips
from boost_tracker.geometry import Box
from boost_tracker.sources.base import RecordedFrame
from boost_tracker.sources.labels import Label

MEAN_SHIFT = TrackerConfig.parse("mean_shift")


def shots(count):
    frames, boxes = footage(count)
    return [(RecordedFrame(i, 0, i * 40, frames[i]), Label(Box(*boxes[i]))) for i in range(count)]


@pytest.mark.parametrize(
    ("cost", "tracked"), [(30, [1, 2, 3, 4, 5, 6, 7, 8]), (90, [1, 3, 5, 7, 8])]
)
def test_in_real_time_a_slow_tracker_takes_the_newest_frame(monkeypatch, cost, tracked):
    clock = SimpleNamespace(perf_counter_ns=partial(next, iter(range(0, 10**6, cost))))
    monkeypatch.setattr(running, "time", clock)
    result = running.run([MEAN_SHIFT], shots(9), realtime=True).runs["mean_shift"]
    assert np.flatnonzero(~np.isnan(result.milliseconds)).tolist() == tracked
    for row in set(range(1, 9)) - set(tracked):
        assert np.array_equal(result.boxes[row], result.boxes[row - 1])


def test_trackers_are_given_the_frames_stamps():
    slow = [(replace(f, stamp=2**60 + f.index * 10**8), label) for f, label in shots(3)]
    runner = running.Runner(MEAN_SHIFT, slow[0][0], slow[0][1].box)
    runner.step(slow[2][0])
    assert runner.tracker._clock.interval == 0.2


def test_a_round_trip_exposes_a_box_that_did_not_move_with_the_picture():
    honest, stuck = RoundTrips([MEAN_SHIFT]), RoundTrips([MEAN_SHIFT])
    for frame, label in (footage := shots(16)):
        honest.add(frame, {"mean_shift": label.box})
        stuck.add(frame, {"mean_shift": footage[-1][1].box})
    assert honest.figures("mean_shift")["forward_backward_px"] < 4
    assert honest.figures("mean_shift")["returned"] == 1
    assert stuck.figures("mean_shift")["forward_backward_px"] > 25
    assert stuck.figures("mean_shift")["returned"] == 0


def test_options_in_the_name_win_over_the_parameter_file():
    given = {"tracker": "cascade", "cascade.seed": 1, "cascade.use_oss": False}
    assert TrackerConfig.parse("cascade,seed=2", given).options == {"seed": 2, "use_oss": False}
    assert TrackerConfig.parse(None, given).tracker == "cascade"


def test_a_job_that_kills_its_process_loses_no_other():
    jobs = [partial(abs, -1), partial(os._exit, 1), partial(int, "x"), partial(abs, -2)]
    results = dict(Workers(2).run(jobs))
    assert (results[0], results[3]) == (1, 2)
    assert "crashed" in results[1].cause
    assert isinstance(results[2], Failure)
