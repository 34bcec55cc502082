"""Online boosting over selectors, against a plain statement of both variants."""

import numpy as np
import pytest

from boost_tracker.learning.selectors import Selectors

IMPORTANCE = np.array([3, 1, 1, 1] + [-1] * 12, np.float32)
LABELS = np.sign(IMPORTANCE)
BOTH = pytest.mark.parametrize("gentle", [True, False])


def batches(count, separations, seed=0):
    noise = np.random.default_rng(seed).normal(0, 10, (count, len(separations), len(LABELS)))
    return (noise + np.outer(separations, LABELS > 0)).astype(np.float32)


def weak_output(x, moments, gentle):
    (mean, square), (other, other_square) = moments
    if not gentle:
        return np.where(abs(x - mean) < abs(x - other), 1.0, -1.0)
    other_variance = other_square - other**2 + 4
    variance = square - mean**2 + 4 + 0.1 * other_variance
    p = np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(variance)
    q = np.exp(-((x - other) ** 2) / (2 * other_variance)) / np.sqrt(other_variance)
    return (p - q) / (p + q)


def reference(data, count, pool, gentle, rate, shrinkage):
    """The chosen features, and the margins of the last batch."""
    moments, errors = np.zeros((count * pool, 2, 2)), np.zeros(count * pool)
    for age, values in enumerate(data.astype(float), 1):
        weights, chosen, votes, outputs = abs(IMPORTANCE).astype(float), [], [], []
        for own in np.arange(count * pool).reshape(count, pool):
            sides = [weights * side / weights[side].sum() for side in (LABELS > 0, LABELS < 0)]
            for f in own:
                seen = [[side @ values[f], side @ values[f] ** 2] for side in sides]
                moments[f] += max(rate, 1 / age) * (seen - moments[f])
                error = sum(sides) @ (LABELS - weak_output(values[f], moments[f], gentle)) ** 2 / 8
                errors[f] += max(rate, 1 / age) * (error - errors[f])
            chosen.append(best := own[errors[own].argmin()])
            error = np.clip(errors[best], 0.01, 0.5)
            votes.append(1 if gentle else np.log((1 - error) / error) / 2)
            outputs.append(weak_output(values[best], moments[best], gentle))
            weights *= np.exp(-shrinkage * votes[-1] * LABELS * outputs[-1])
    return chosen, np.average(outputs, axis=0, weights=votes)


@BOTH
def test_learning_matches_the_reference(gentle):
    data = batches(12, [0, 15, -8, -20, 5, 0, 3, 0, 12])
    selectors = Selectors(3, 3, gentle, rate=0.2, shrinkage=0.7)
    for values in data:
        selectors.learn(values, IMPORTANCE)
    chosen, margins = reference(data, 3, 3, gentle, 0.2, 0.7)
    assert selectors.chosen.tolist() == chosen == [1, 3, 8]
    # The kernel's tanh is a rational one.
    tolerance = 0.03 if gentle else 1e-4
    assert selectors.margins(data[-1][chosen]) == pytest.approx(margins, abs=tolerance)


@BOTH
def test_a_selector_moves_to_a_feature_that_has_become_better(gentle):
    selectors = Selectors(1, 2, gentle, rate=0.1, shrinkage=1)
    for best, separations in enumerate([(40, 0), (0, 40)]):
        for values in batches(30, separations):
            selectors.learn(values, IMPORTANCE)
        assert selectors.chosen.tolist() == [best]


def test_the_worst_idle_feature_of_each_selector_is_retired_in_turn():
    selectors = Selectors(2, 3, True, rate=0.1, shrinkage=0)
    for values in batches(30, [40, 0, 20, 20, 40, 0]):
        selectors.learn(values, IMPORTANCE)
    assert {selectors.retire(), selectors.retire()} == {1, 5}


@BOTH
@pytest.mark.parametrize("separation", [0, 1000])
def test_constant_features_leave_a_long_chain_finite(gentle, separation):
    selectors = Selectors(160, 2, gentle, rate=0.1, shrinkage=1)
    values = np.tile(separation * LABELS, (320, 1))
    for _ in range(3):
        selectors.learn(values, IMPORTANCE)
    assert selectors.margins(values[:160]) == pytest.approx(LABELS * (separation > 0), abs=0.03)
