"""Judging a score against its own history."""

import pytest

from boost_tracker.trackers.common.loss import LossJudge


def verdicts(judge, scores):
    return [judge.judge(score) for score in scores]


@pytest.mark.parametrize("usual", [0.05, 1, 40])
def test_it_takes_more_to_be_found_than_to_stay_visible(usual):
    scores = [usual * share for share in (0.5, 0.3, 0.5, 0.7, 0.5)]
    judge = LossJudge(0.4, 0.6, 0.8, usual=usual)
    assert verdicts(judge, scores) == [True, False, False, True, True]


def test_a_long_loss_or_doubt_does_not_lower_the_standard():
    judge = LossJudge(0.4, 0.6, 0.8, usual=1.0)
    assert all(verdicts(judge, [0.7] * 500))
    assert not judge.sure
    assert not any(verdicts(judge, [0.3] * 500))
    assert judge.usual == 1


def test_a_slow_change_becomes_the_usual():
    judge = LossJudge(0.4, 0.6, 0.5, usual=1.0)
    assert all(verdicts(judge, [0.99**frame for frame in range(200)]))
    assert judge.sure


def test_a_threshold_of_zero_never_reports_loss():
    assert all(verdicts(LossJudge(0, 0.6, usual=1.0), [0, -5, 0]))
