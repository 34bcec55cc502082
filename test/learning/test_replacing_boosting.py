"""Avidan's ensemble replaces learners, and never alters the ones that it keeps."""

import numpy as np
import pytest
from batches import batch, direct_solve, error_on, flipped, teach

from boost_tracker.learning.replacing_boosting import ReplacingBoosting


def ensemble(replaced, keep_first=False):
    return ReplacingBoosting(4, 4, replaced=replaced, keep_first=keep_first, graded=False)


def test_the_first_batch_is_plain_adaboost():
    booster = ensemble(1)
    samples, labels, weights = batch(0)
    teach(booster, (samples, labels, weights))
    for beta, say in zip(booster.betas, booster.says, strict=True):
        data = samples, labels, weights
        assert beta == pytest.approx(direct_solve([data], booster.ridge), abs=1e-4)
        missed, total = error_on(data, beta)
        assert say == pytest.approx(max(0.5 * np.log(total / missed - 1), 0), abs=1e-4)
        weights = weights * np.exp(-say * labels * np.sign(beta @ samples))
        weights *= total / weights.sum()


@pytest.mark.parametrize(("replaced", "changed"), [(0, 0), (1, 1), (3, 3), (9, 4)])
def test_each_batch_replaces_the_given_number(replaced, changed):
    booster = ensemble(replaced)
    teach(booster, batch(0))
    before = booster.betas.copy()
    teach(booster, batch(1))
    assert (booster.betas != before).any(axis=1).sum() == changed


@pytest.mark.parametrize("keep_first", [False, True])
def test_the_worst_learner_goes_unless_it_is_the_first_and_kept(keep_first):
    booster = ensemble(1, keep_first)
    teach(booster, batch(0))
    first = booster.betas[0].copy()
    teach(booster, flipped(batch(1)))
    assert np.array_equal(booster.betas[0], first) == keep_first
