"""Which of a detector's boxes becomes the target."""

import math

import pytest
from rig import detection

from boost_tracker.geometry import Box
from boost_tracker.ros.tracker.candidates import choose_candidate
from boost_tracker.ros.tracker.options import NodeOptions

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
    ],
)
def test_the_choice_follows_the_options(options, chosen):
    found = choose_candidate(OFFERS, NodeOptions(**options), (320, 240))
    assert (found and found.id) == chosen
