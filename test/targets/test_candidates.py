"""Which of a detector's boxes becomes the target."""

import math

import pytest
from rig import detection

from boost_tracker.geometry import Box
from boost_tracker.node_options import NodeOptions
from boost_tracker.targets.candidates import DetectionQueue, choose_candidate, qualified

OFFERS = [
    detection(Box(math.nan, 0, 300, 300), "broken", class_id="person"),
    detection(Box(900, 0, 300, 300), "outside", class_id="person"),
    detection(Box(0, 0, 100, 100), "large", class_id="person", score=0.6),
    detection(Box(150, 110, 20, 20), "middle", class_id="Traffic Cone", score=0.7),
    detection(Box(250, 0, 30, 30), "sure", class_id="person", score=0.9),
]


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ({}, "large"),
        ({"candidate_choice": "central"}, "middle"),
        ({"candidate_choice": "score"}, "sure"),
        ({"candidate_min_score": 0.65}, "sure"),
        ({"candidate_classes": "dog, traffic cone"}, "middle"),
        ({"candidate_classes": "dog"}, None),
        ({"candidate_choice": "none"}, None),
    ],
)
def test_the_choice_follows_the_options(options, chosen):
    settings, size = NodeOptions(**options), (320, 240)
    found = choose_candidate(qualified(OFFERS, settings, size), settings, size)
    assert (found and found.id) == chosen


def test_boxes_come_once_with_the_first_frame_that_is_not_older_than_they_are():
    queue, (late, early, ancient) = DetectionQueue(), ([Box(x, 0, 9, 9)] for x in range(3))
    for boxes, stamp in (late, 9.75), (early, 10.25), (ancient, 3.0), (ancient, 1.7e9):
        queue.add(boxes, stamp)
    taken = [queue.take(now) for now in (10.0, 10.125, 10.25, 10.5)]
    assert taken == [(tuple(late), 0.25), ((), 0), (tuple(early), 0), ((), 0)]
