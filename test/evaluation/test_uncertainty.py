import numpy as np
import pytest

from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.comparison import compare
from boost_tracker.evaluation.scoring import Score
from boost_tracker.evaluation.uncertainty import estimate


def tally(values):
    return np.column_stack([values, np.ones(len(values))])


def test_over_ten_sequences_it_is_students_interval():
    found = estimate([tally([value] * 7) for value in range(10)])
    assert found == pytest.approx((4.5, 2.262 * np.std(range(10), ddof=1) / 10**0.5), rel=1e-3)


def test_failures_that_come_in_runs_are_not_taken_for_a_difference():
    random = np.random.default_rng(0)

    def runs(rate):
        return [tally(np.repeat(random.random(40) < rate, 15))]

    alike, apart = (
        np.mean([estimate(runs(0.5), runs(rate)).beyond_noise for _ in range(300)])
        for rate in (0.5, 0.05)
    )
    assert alike < 0.08
    assert apart > 0.9


def test_two_labels_prove_nothing():
    assert not estimate([tally([1, 1])], [tally([0, 0])]).beyond_noise


def test_a_lead_on_boxes_drawn_where_the_other_failed_is_not_believed():
    truth, exact = np.tile([0.0, 0, 10, 10], (40, 1)), np.arange(40) % 4 == 0

    def score(misses):
        boxes = truth + 50 * misses[:, None] * (1, 1, 0, 0)
        tallies = {key: [each] for key, each in metrics.tallies(boxes, truth, exact).items()}
        return Score(metrics.accuracy(boxes, truth, exact), {}, np.zeros(0), tallies)

    (doubted,) = compare({"drafter": score(exact), "worse": score(~exact)}, confirmed=True)
    assert "too close to tell" in str(doubted)
    (clear,) = compare({"drafter": score(exact), "better": score(exact & False)}, confirmed=True)
    assert str(clear).startswith("better is ahead of drafter")
