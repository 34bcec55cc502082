"""No tracker gets worse on a few short public sequences."""

import pytest

from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import accuracy, mean
from boost_tracker.evaluation.running import run_sequence
from boost_tracker.sources.sequences import find_sequences
from boost_tracker.trackers.registry import TRACKERS

SEQUENCES = (
    "BoBoT-A",
    "BoBoT-C",
    "Crossing",
    "Dancer2",
    "David",
    "Jumping",
    "Lemming",
    "VOT_ball1",
)
FRAMES = 200
LEAST_AUC = {
    "fusion": 0.78,
    "fusion_net": 0.78,
    "adaptive_linear": 0.71,
    "cascade": 0.76,
    "haar_boosting": 0.69,
    "ensemble": 0.71,
    "mean_shift": 0.66,
}
"""About 0.03 under what each scores, which leaves room for other versions of the libraries."""


@pytest.fixture(scope="module")
def auc(data, weights):
    configs = [TrackerConfig.parse(name) for name in TRACKERS]
    sequences = find_sequences([data / "sequences" / name for name in SEQUENCES])
    outcomes = [run_sequence(configs, sequence, FRAMES) for sequence in sequences]
    return {
        name: mean(accuracy(each.runs[name].boxes, each.truth)["auc"] for each in outcomes)
        for name in TRACKERS
    }


@pytest.mark.parametrize("name", TRACKERS)
def test_accuracy_holds(auc, name):
    assert auc[name] > LEAST_AUC[name]


@pytest.mark.parametrize("name", ["fusion", "fusion_net"])
def test_real_absences_get_few_boxes(data, name):
    sequences = find_sequences([data / "sequences" / n for n in ("TLD_car", "TLD_pedestrian2")])
    outcomes = [run_sequence([TrackerConfig.parse(name)], sequence) for sequence in sequences]
    figures = [accuracy(each.runs[name].boxes, each.truth) for each in outcomes]
    assert mean(each["phantom"] for each in figures) < 0.2
    assert min(each["auc"] for each in figures) > 0.6  # Both return, and must be found again.


@pytest.mark.parametrize("name", ["fusion", "fusion_net"])
def test_a_target_that_vanishes_is_given_up_and_then_found_elsewhere(data, name):
    names = "BoBoT-A", "BoBoT-C", "Jumping", "Lemming"
    for sequence in find_sequences([data / "sequences" / each for each in names]):
        outcome = run_sequence([TrackerConfig.parse(name)], sequence, 180, "vanish")
        boxes, truth = outcome.runs[name].boxes, outcome.truth
        assert accuracy(boxes, truth)["phantom"] < 0.1
        assert accuracy(boxes[165:], truth[165:])["auc"] > 0.5
