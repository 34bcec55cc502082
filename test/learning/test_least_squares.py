"""Each kernel of the weak learner against plain NumPy."""

import numpy as np
import pytest
from batches import batch, direct_solve

from boost_tracker.learning import least_squares as ls


def sums_of(samples, labels, weights):
    sums = np.empty(ls.sums_length(len(samples)))
    ls.weighted_sums(samples, labels, weights, sums)
    return sums


@pytest.mark.parametrize(("features", "count"), [(2, 1), (4, 2), (15, 461), (58, 100)])
def test_sums_and_their_solution_are_weighted_least_squares(features, count):
    samples, labels, weights = data = batch(0, features, count)
    sums, ridge, beta = sums_of(*data), np.linspace(2, 0, features), np.empty(features, np.float32)
    gram = (samples * weights) @ samples.T
    packed = [*gram[np.tril_indices(features)], *(samples * weights) @ labels]
    assert sums == pytest.approx(packed, abs=1e-3)
    ls.solve(sums, ridge, beta)
    assert beta == pytest.approx(direct_solve([data], ridge), abs=1e-4)


def test_repeated_and_empty_features_with_no_ridge_still_fit():
    samples, labels, weights = data = batch(0, 3, 200)
    padded = np.vstack([samples[:1], 0 * samples[:1], samples])
    beta = np.empty(5, np.float32)
    ls.solve(sums_of(padded, labels, weights), np.zeros(5), beta)
    assert beta @ padded == pytest.approx(direct_solve([data], np.zeros(3)) @ samples, abs=1e-3)


@pytest.mark.parametrize("graded", [False, True])
def test_responses_errors_weights_and_votes_follow_their_equations(graded):
    samples, labels, weights = batch(1, 5, 203)
    betas = np.random.default_rng(2).normal(size=(3, 5)).astype(np.float32)
    expected = (betas @ samples).clip(-1, 1) if graded else np.sign(betas @ samples)

    responses = np.empty_like(labels)
    ls.respond(betas[0], samples, graded, responses)
    assert responses == pytest.approx(expected[0], abs=1e-5)

    missed = weights[np.sign(expected[0]) != labels].sum()
    assert ls.missed_weight(responses, labels, weights) == pytest.approx(missed, rel=1e-5)

    updated = np.minimum(weights * np.exp(-0.7 * labels * expected[0]), 2.5)
    assert ls.reweight(responses, labels, 0.7, 2.5, weights) == pytest.approx(updated.sum(), 1e-5)
    assert weights == pytest.approx(updated, rel=1e-5)

    says = np.array([1.5, 0, 0.5])
    assert ls.vote(betas, says, samples, graded) == pytest.approx(says @ expected / 2, abs=1e-5)
    assert not ls.vote(betas, 0 * says, samples, graded).any()


def test_a_say_is_finite_and_never_negative():
    assert ls.say_of(0.1) == pytest.approx(np.log(3))
    assert 4 < ls.say_of(0) < 5
    assert ls.say_of(0.5) == ls.say_of(1) == 0
