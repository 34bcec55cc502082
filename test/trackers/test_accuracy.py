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
    "adaptive_linear": 0.71,
    "cascade": 0.76,
    "haar_boosting": 0.69,
    "ensemble": 0.71,
    "mean_shift": 0.66,
}
"""About 0.03 under what each scores, which leaves room for other versions of the libraries."""


@pytest.fixture(scope="module")
def auc(data):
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
