"""The presence filter, with a model of one cue that is its own log likelihood ratio."""

import math

import pytest

from boost_tracker import Box
from boost_tracker.trackers.common.presence import Presence, PresenceModel
from boost_tracker.trackers.common.presence_options import PresenceOptions

MODEL = PresenceModel({"cue": [0, 1, 1, 1]}, [0, 0])
HERE, THERE = Box(0, 0, 10, 10), Box(100, 0, 10, 10)


def step(presence, *candidates, seconds=1 / 30):
    presence.advance(seconds)
    last = presence.target.box if presence.target else HERE
    weighed = [presence.weigh(box, [cue], nearby=box == last) for box, cue in candidates]
    presence.settle(weighed, PresenceOptions())
    return presence.result(PresenceOptions())


@pytest.fixture
def presence():
    return Presence(MODEL, ["cue"], [], HERE, [3.0])


def test_a_cue_that_says_nothing_keeps_a_target_but_finds_none(presence):
    assert step(presence, (HERE, 0)).box == HERE
    assert step(presence, (HERE, -5)).state == "occluded"
    assert step(presence, (HERE, -5)).box is None
    assert not any(step(presence, (HERE, 0)).box for _ in range(100))


def test_two_alike_share_the_probability(presence):
    presence.lose()
    assert not any(step(presence, (HERE, 4), (THERE, 4)).box for _ in range(30))
    assert [each.probability for each in presence.hypotheses] == pytest.approx([0.5] * 2, abs=0.02)


def test_a_frame_with_no_box_comes_before_a_jump(presence):
    boxes = [step(presence, (HERE, 0.5), (THERE, 4)).box for _ in range(8)]
    assert boxes[0] == HERE and boxes[-1] == THERE
    assert boxes[boxes.index(THERE) - 1] is None


def test_a_fast_camera_gathers_evidence_no_faster_in_seconds():
    times = []
    for rate in 30, 120:
        presence, frames = Presence(MODEL, ["cue"], [], HERE, [3.0]), 1
        while step(presence, (HERE, -0.4), seconds=1 / rate).box:
            frames += 1
        times.append(frames / rate)
    assert math.isclose(*times, abs_tol=1 / 30)
