"""The weak learner of Parag et al. and of Avidan: a weighted least-squares regressor.

A batch is `samples` of shape (features, examples), whose last feature is all ones, with `labels`
of ±1 and `weights`. A learner's `sums` hold the lower triangle of P = XᵀWX, row by row, and
then s = XᵀWy.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads

Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]

SAMPLES, ROW, NUMBERS = reads(types.float32, 2), reads(types.float32, 1), reads(types.float64, 1)

MIN_ERROR = 1e-4
"""A perfect learner's say would be infinite."""
MAX_WEIGHT = 1e6
"""A ceiling on an example's weight that does no more than keep the sums finite."""


def sums_length(features: int) -> int:
    return features * (features + 3) // 2


@kernel(types.void(SAMPLES, ROW, ROW, types.float64[::1]))
def weighted_sums(samples: Singles, labels: Singles, weights: Singles, sums: Doubles) -> None:
    """Fill `sums` with a batch's P and s."""
    features, count = samples.shape
    weighted = np.empty(count, np.float32)
    entry = 0
    for row in range(features + 1):
        values = samples[row] if row < features else labels
        for i in range(count):
            weighted[i] = weights[i] * values[i]
        for column in range(min(row + 1, features)):
            total = np.float32(0)
            for i in range(count):
                total += weighted[i] * samples[column, i]
            sums[entry] = total
            entry += 1


@kernel(types.void(types.float64[::1], NUMBERS, types.float32[::1]))
def solve(sums: Doubles, ridge: Doubles, beta: Singles) -> None:
    """Set β = (P + diag(ridge))⁻¹s (Equation 2) by Cholesky's method, which overwrites `sums`."""
    features = len(beta)
    # Factoring s as one more row does the forward substitution. Unsigned indices vectorise.
    here = np.uint64(0)
    for row in range(features + 1):
        above = np.uint64(0)
        for column in range(min(row + 1, features)):
            at = np.uint64(column)
            value = entry = sums[here + at]
            for k in range(at):
                value -= sums[here + k] * sums[above + k]
            if column < row:
                sums[here + at] = value * sums[above + at]
            else:
                # Sums of single precision are good to a millionth; a smaller pivot is noise.
                pivot = max(value + ridge[row], 1e-6 * entry, 1e-60)
                sums[here + at] = 1 / math.sqrt(pivot)
            above += at + np.uint64(1)
        here += np.uint64(row + 1)
    solved = len(sums) - features
    for row in range(features - 1, -1, -1):
        start = row * (row + 1) // 2
        value = sums[solved + row] * sums[start + row]
        beta[row] = value
        for k in range(row):
            sums[solved + k] -= value * sums[start + k]


@kernel(types.void(ROW, SAMPLES, types.boolean, types.float32[::1]))
def respond(beta: Singles, samples: Singles, graded: bool, out: Singles) -> None:
    """Fill `out` with f(x): the sign of xᵀβ (Equation 3) or, if graded, xᵀβ clipped to ±1."""
    one = np.float32(1)
    for i in range(len(out)):
        out[i] = 0
    for feature in range(len(beta)):
        factor = beta[feature]
        for i in range(len(out)):
            out[i] += factor * samples[feature, i]
    for i in range(len(out)):
        out[i] = min(max(out[i], -one), one) if graded else (one if out[i] > 0 else -one)


@kernel(types.float64(ROW, ROW, ROW))
def missed_weight(responses: Singles, labels: Singles, weights: Singles) -> float:
    """The summed weight of the examples that a learner gets wrong."""
    total = np.float32(0)
    for i in range(len(labels)):
        total += weights[i] * np.float32((responses[i] > 0) != (labels[i] > 0))
    return float(total)


def say_of(error: float) -> float:
    """c = ½ ln((1 − err) / err), a learner's share of the vote; none if no better than chance."""
    error = min(max(error, MIN_ERROR), 0.5)
    return 0.5 * math.log((1 - error) / error)


@kernel(types.float64(ROW, ROW, types.float32, types.float32, types.float32[::1]))
def reweight(
    responses: Singles, labels: Singles, say: float, ceiling: float, weights: Singles
) -> float:
    """Multiply each weight by exp(−c·y·f(x)), up to a ceiling, and return their sum.

    They are not normalised, so the sum tells how much of the batch is left to learn (§4).
    """
    total = 0.0
    for i in range(len(weights)):
        weights[i] = min(weights[i] * math.exp(-say * labels[i] * responses[i]), ceiling)
        total += weights[i]
    return total


@kernel(types.float32[::1](SAMPLES, NUMBERS, SAMPLES, types.boolean))
def vote(betas: Singles, says: Doubles, samples: Singles, graded: bool) -> Singles:
    """Σ c·f(x) / Σ c for each example (Equation 1), from −1 to 1; 0 if no learner has a say."""
    margins = np.zeros(samples.shape[1], np.float32)
    responses = np.empty(samples.shape[1], np.float32)
    total = 0.0
    for say in says:
        total += say
    for learner in range(len(says)):
        if says[learner] > 0:
            respond(betas[learner], samples, graded, responses)
            share = np.float32(says[learner] / total)
            for i in range(len(margins)):
                margins[i] += share * responses[i]
    return margins


class LinearEnsemble(ABC):
    """A strong classifier: weak learners and their says. Subclasses differ in how they learn.

    Attributes:
        betas: Each learner's coefficients, of shape (learners, features).
        says: Each learner's c; 0 for one that is not in use.
        ridge: What is added to the diagonal of P, for each feature.
    """

    def __init__(self, learners: int, features: int, graded: bool) -> None:
        self.betas = np.zeros((learners, features), np.float32)
        self.says = np.zeros(learners)
        self.ridge = np.append(np.ones(features - 1), 0.0)
        self.graded = graded

    def margins(self, samples: Singles) -> Singles:
        """The vote on each example, from −1 to 1."""
        return vote(self.betas, self.says, samples, self.graded)

    @abstractmethod
    def learn(self, samples: Singles, labels: Singles, weights: Singles) -> bool:
        """Take in one batch, whose `weights` are near 1 and are used up. False if it is dropped."""
