"""Which frames are the first camera's, when several share a topic."""

import pytest

from boost_tracker.ros.tracker.senders import Sender, Senders


def camera(name, *, frame_id="cam", rate=30.0, start=0.0, end=6.0, count=1, size=640, lose=()):
    """(time, name, frame) of each frame. `count` is its first frame's number, or None."""
    times = [(n, start + n / rate) for n in range(round((end - start) * rate)) if n not in lose]
    return [(t, name, Sender(frame_id, size, count and count + n, t, t)) for n, t in times]


def accepted(*cameras, publishers=2):
    senders, frames = Senders(), sorted(each for frames in cameras for each in frames)
    return [(t, name) for t, name, frame in frames if senders.accepts(frame, lambda: publishers)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"frame_id": "other", "start": 0.01}),
        ({}, {"start": 0.01}),  # the same frame_id, and the same count
        ({}, {"start": 1.01}),
        ({}, {"start": 1.01, "count": 5000}),
        ({}, {"start": 1.01, "count": 36}),
        ({}, {"start": 0.51, "rate": 47}),  # its count overtakes the first's
        ({"lose": (40, 41, 90)}, {"start": 1.01}),
        ({"rate": 0.3, "end": 30}, {"start": 4.01, "end": 30}),
        ({"count": None}, {"count": None, "start": 0.01, "frame_id": "other"}),
        ({"count": None}, {"count": None, "start": 0.01, "size": 320}),
    ],
)
def test_every_frame_of_the_first_camera_is_taken_and_none_of_the_second(first, second):
    ours = camera("first", **first)
    assert accepted(ours, camera("second", **second)) == [(t, name) for t, name, _ in ours]


def test_the_second_takes_over_when_the_first_has_gone_silent():
    frames = accepted(camera("first", end=1), camera("second", frame_id="other", start=0.51))
    assert 2.9 < min(t for t, name in frames if name == "second") < 3.1 and frames[-1][0] > 5.9


@pytest.mark.parametrize("count", [1, None])
def test_a_camera_that_restarts_or_changes_size_loses_no_frame(count):
    before = camera("before", end=1, count=count)
    after = camera("after", start=1.1, count=count, size=320)
    assert len(accepted(before, after, publishers=1)) == len(before) + len(after)
