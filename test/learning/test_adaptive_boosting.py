"""The learner of Parag et al. against direct solves and the steps of its Table 1."""

import numpy as np
import pytest
from batches import batch, direct_solve, error_on, flipped, teach

from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting

BATCHES = [batch(seed) for seed in range(7)]


def say(missed, seen):
    return 0.5 * np.log((seen - missed + 1) / (missed + 1))


@pytest.mark.parametrize("sigma", [None, 3.0])
@pytest.mark.parametrize(
    ("settings", "remembered"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 6]),
        ({"memory": 1}, [6]),
        ({"memory": 3}, [4, 5, 6]),
        ({"memory": 3, "keep_first": True}, [0, 5, 6]),
    ],
)
def test_a_learner_is_the_direct_solve_of_what_it_remembers(settings, remembered, sigma):
    booster, errors = AdaptiveBoosting(1, 4, sigma=sigma, **settings), []
    for data in BATCHES:
        teach(booster, data)
        errors.append(error_on(data, booster.betas[0]))
    rhos = [np.exp(-place / (sigma or np.inf)) for place in range(len(remembered))]
    expected = direct_solve([BATCHES[i] for i in remembered], booster.ridge, rhos)
    assert booster.betas[0] == pytest.approx(expected, abs=1e-5)
    assert booster.says[0] == pytest.approx(say(*np.sum(errors, 0, where=mask(remembered))), 1e-4)


def mask(rows):
    return np.isin(np.arange(len(BATCHES)), rows)[:, None]


def table_1(batches, learners, ridge, sigma):
    """Table 1 the long way: keep every example, and solve for every candidate in every round."""
    seen, lambdas = [[] for _ in range(learners)], np.zeros((learners, 2))
    betas, says = np.zeros((learners, len(ridge))), np.zeros(learners)
    for samples, labels, weights in batches:
        enough, used = 0.6 * weights.sum(), set()
        while len(used) < learners and weights.sum() > enough:
            data, trials = (samples, labels, weights), []
            for j in set(range(min(sum(map(bool, seen)) + 1, learners))) - used:
                rhos = [np.exp(-tau / sigma) for tau in range(len(seen[j]) + 1)]
                beta = direct_solve([*seen[j], data], ridge, rhos)
                trials.append((say(*lambdas[j] + error_on(data, beta)), j, beta))
            c, j, beta = max(trials, key=lambda trial: trial[0])
            assert c > 0, "these batches are meant to be learnable"
            betas[j], says[j] = beta, c
            lambdas[j] += error_on(data, beta)
            seen[j].append(data)
            used.add(j)
            weights = weights * np.exp(-c * labels * np.sign(beta @ samples))
    return betas, says, [len(each) for each in seen]


def test_the_ensemble_is_that_of_table_1_done_the_long_way():
    batches = [batch(seed, features=9, count=40) for seed in range(8)]
    booster = AdaptiveBoosting(5, 9, sigma=3.0, weight_threshold=0.6)
    assert all(teach(booster, *batches))
    betas, says, ages = table_1(batches, 5, booster.ridge, 3.0)
    assert len(set(ages)) > 1, "each learner is meant to have its own τ"
    assert booster.ages.tolist() == ages
    assert booster.betas == pytest.approx(betas, abs=1e-4)
    assert booster.says == pytest.approx(says, abs=1e-4)


def separable(seed):
    samples, labels, weights = batch(seed, count=2000, noise=0)
    samples[0] += 3 * labels
    return samples, labels, weights


def test_learners_stay_dormant_until_they_are_needed():
    booster = AdaptiveBoosting(8, 4)
    teach(booster, separable(0))
    assert booster.ages.tolist() == [1, 0, 0, 0, 0, 0, 0, 0]
    teach(booster, BATCHES[0])
    assert np.count_nonzero(booster.ages) > 1


def test_a_learner_that_is_already_perfect_gains_say_and_does_not_change():
    booster = AdaptiveBoosting(8, 4)
    teach(booster, separable(0))
    betas, says = booster.betas.copy(), booster.says.copy()
    teach(booster, separable(1))
    assert np.array_equal(booster.betas, betas)
    assert booster.ages.sum() == 1
    assert booster.says[0] > says[0]


def test_a_batch_that_no_learner_can_follow_is_dropped_whole():
    booster, spared = AdaptiveBoosting(1, 4, sigma=0.3), AdaptiveBoosting(1, 4, sigma=0.3)
    contrary = flipped(batch(9, count=600))
    assert teach(booster, BATCHES[0], contrary, BATCHES[1]) == [True, False, True]
    teach(spared, *BATCHES[:2])
    assert np.array_equal(booster.betas, spared.betas)
    assert np.array_equal(booster.says, spared.says)


def test_a_drop_in_a_late_round_undoes_the_earlier_rounds():
    booster, drops = AdaptiveBoosting(8, 4, sigma=1.0), 0
    for seed in range(60):
        before = booster.betas.copy(), booster.says.copy(), booster.ages.copy()
        if teach(booster, batch(seed, count=30)) == [False]:
            drops += 1
            assert all(map(np.array_equal, before, (booster.betas, booster.says, booster.ages)))
    assert drops
    assert booster.says.max() > 0.5, "the first round was never the one to fail"


@pytest.mark.parametrize("sigma", [None, 1.0])
def test_with_a_memory_a_lasting_change_is_not_dropped_for_ever(sigma):
    booster = AdaptiveBoosting(3, 4, memory=5, sigma=sigma)
    teach(booster, *BATCHES, *[flipped(batch(seed)) for seed in range(30)])
    samples, labels, _ = flipped(batch(99, noise=0))
    assert np.mean(np.sign(booster.margins(samples)) == labels) > 0.9
