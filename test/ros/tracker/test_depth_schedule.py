"""Which frames wait for depth."""

import random

import pytest

from boost_tracker.ros.tracker.depth_schedule import DepthSchedule


def waiting(rate, every, lag, until=120, jitter=0.0):
    """The frames from 30 on that wait, when each `every`th gets depth `lag` seconds after it."""
    noise = random.Random(0)
    stamps = [n / rate + noise.uniform(-jitter, jitter) for n in range(120)]
    arrivals = [(stamp, "frame", n) for n, stamp in enumerate(stamps)]
    arrivals += [(stamps[n] + lag, "depth", n) for n in range(0, until, every)]
    schedule, waited = DepthSchedule(), []
    for arrival, kind, n in sorted(arrivals):
        getattr(schedule, f"add_{kind}")(stamps[n], arrival)
        if kind == "frame" and n >= 30 and schedule.due:
            waited.append(n)
    return waited


@pytest.mark.parametrize(("rate", "every"), [(30, 1), (30, 2), (90, 3), (60, 4)])
@pytest.mark.parametrize("lag", [0.002, 0.015])
def test_only_a_frame_whose_depth_is_on_its_way_waits(rate, every, lag):
    assert waiting(rate, every, lag) == [n for n in range(30, 120) if n % every == 0]


def test_uneven_stamps_do_not_matter():
    assert waiting(30, 1, 0.005, jitter=0.003) == list(range(30, 120))


@pytest.mark.parametrize("lag", [-0.002, 0.03, 0.2, 0.5])
def test_no_frame_waits_for_depth_that_is_there_already_or_always_late(lag):
    assert not waiting(30, 1, lag)


def test_when_depth_stops_one_frame_waits_in_vain():
    assert waiting(30, 1, 0.005, until=32) == [30, 31, 32]
