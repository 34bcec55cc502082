"""Online boosting for feature selection (Grabner and Bischof), discrete or gentle.

Each selector owns a few features and votes with the one of least weighted error so far. A weak
classifier keeps a Gaussian for each class, updated with the boosting weights. Its output is:

- discrete: ±1, by a threshold half-way between the means;
- gentle, the "weighted Bayes" of Hu et al.: P(target | x) − P(background | x), which is
  tanh(q) for q half the log-likelihood ratio.

Both are a function of q = a·x² + b·x + c, so a selector's rule is (a, b, c, vote).
"""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import inlined, kernel, reads

Floats = NDArray[np.float32]

_LEAST_VARIANCE = 4.0
_BORROWED_VARIANCE = 0.1
"""The target's few examples understate its spread, so it gets this share of the background's."""
_NOVICE_ERROR = 0.1
"""Added to a feature's error, divided by its age, so that one lucky batch does not select it."""
_LEAST_ERROR = 0.01


@inlined
def _output(x: np.float32, a: np.float32, b: np.float32, c: np.float32, gentle: bool) -> np.float32:
    q = (a * x + b) * x + c
    if not gentle:
        return np.float32(1) if q > 0 else np.float32(-1)
    # A rational tanh, within 0.025 of the true one, which unlike it vectorises.
    q = min(max(q, np.float32(-3)), np.float32(3))
    return q * (np.float32(27) + q * q) / (np.float32(27) + np.float32(9) * q * q)


@inlined
def _rule(moments: NDArray[np.float64], gentle: bool) -> tuple[np.float32, np.float32, np.float32]:
    """a, b and c, from the means of x and x² over the target and then over the background."""
    target, other = moments[0], moments[2]
    if not gentle:
        return np.float32(0), np.float32(target - other), np.float32((other**2 - target**2) / 2)
    other_variance = max(moments[3] - other**2, 0.0) + _LEAST_VARIANCE
    variance = max(moments[1] - target**2, 0.0) + _LEAST_VARIANCE
    variance += _BORROWED_VARIANCE * other_variance
    a = 1 / other_variance - 1 / variance
    b = 2 * (target / variance - other / other_variance)
    c = other**2 / other_variance - target**2 / variance + math.log(other_variance / variance)
    return np.float32(a / 4), np.float32(b / 4), np.float32(c / 4)


@kernel(
    types.void(
        reads(types.float32, 2), reads(types.float32, 1), types.float64[:, ::1],
        types.float32[:, ::1], types.int64[::1], types.boolean, types.float64, types.float32,
    )
)  # fmt: skip
def _boost(
    values: Floats,
    importance: Floats,
    history: NDArray[np.float64],
    rules: Floats,
    chosen: NDArray[np.int64],
    gentle: bool,
    rate: float,
    shrinkage: np.float32,
) -> None:
    count, pool = len(importance), len(values) // len(chosen)
    labels = np.empty(count, np.float32)
    positive, negative = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        labels[i] = 1 if importance[i] > 0 else -1
        positive[i], negative[i] = max(importance[i], 0), max(-importance[i], 0)
    for selector in range(len(chosen)):
        positives = negatives = np.float32(0)
        for i in range(count):
            positives += positive[i]
            negatives += negative[i]
        for i in range(count):
            positive[i] /= positives
            negative[i] /= negatives
        best = np.inf
        for feature in range(selector * pool, (selector + 1) * pool):
            x, past = values[feature], history[feature]
            past[5] += 1
            step = max(rate, 1 / past[5])
            mean = square = other_mean = other_square = loss = np.float32(0)
            for i in range(count):
                mean += positive[i] * x[i]
                square += positive[i] * x[i] * x[i]
                other_mean += negative[i] * x[i]
                other_square += negative[i] * x[i] * x[i]
            past[0] += step * (mean - past[0])
            past[1] += step * (square - past[1])
            past[2] += step * (other_mean - past[2])
            past[3] += step * (other_square - past[3])
            a, b, c = _rule(past, gentle)
            for i in range(count):
                miss = labels[i] - _output(x[i], a, b, c, gentle)
                loss += (positive[i] + negative[i]) * miss * miss
            # For outputs of ±1 this squared error is the weighted share of mistakes.
            past[4] += step * (loss / 8 - past[4])
            if past[4] + _NOVICE_ERROR / past[5] < best:
                best, chosen[selector] = past[4] + _NOVICE_ERROR / past[5], feature
        x, past = values[chosen[selector]], history[chosen[selector]]
        error = min(max(past[4], _LEAST_ERROR), 0.5)
        vote = np.float32(1 if gentle else math.log((1 - error) / error) / 2)
        a, b, c = _rule(past, gentle)
        rules[selector, 0], rules[selector, 1], rules[selector, 2], rules[selector, 3] = (
            a,
            b,
            c,
            vote,
        )
        for i in range(count):
            factor = np.exp(-shrinkage * vote * labels[i] * _output(x[i], a, b, c, gentle))
            positive[i] *= factor
            negative[i] *= factor


@kernel(types.float32[::1](reads(types.float32, 2), reads(types.float32, 2), types.boolean))
def _margins(values: Floats, rules: Floats, gentle: bool) -> Floats:
    votes = np.float32(1e-6)
    for selector in range(len(rules)):
        votes += rules[selector, 3]
    margins = np.zeros(values.shape[1], np.float32)
    for selector in range(len(rules)):
        x, rule = values[selector], rules[selector]
        a, b, c, share = rule[0], rule[1], rule[2], rule[3] / votes
        for i in range(len(margins)):
            margins[i] += share * _output(x[i], a, b, c, gentle)
    return margins


class Selectors:
    """A strong classifier. Selector s owns features s·pool to (s + 1)·pool − 1.

    Attributes:
        chosen: The feature that each selector votes with.
    """

    def __init__(self, count: int, pool: int, gentle: bool, rate: float, shrinkage: float) -> None:
        """`rate` is the weight of the newest batch. `shrinkage` 1 is AdaBoost's own reweighting."""
        self._pool = pool
        self._gentle, self.rate, self.shrinkage = gentle, rate, shrinkage
        # For each feature: four moments, its error, and the number of batches that it has seen.
        self._history = np.zeros((count * pool, 6))
        self._rules = np.zeros((count, 4), np.float32)
        self._turn = 0
        self.chosen = np.arange(count) * pool

    def learn(self, values: Floats, importance: Floats) -> None:
        """Learn a (features, examples) batch with both classes, which weigh the same in all.

        `importance` is each example's weight within its class, negative for the background.
        """
        settings = self._gentle, self.rate, np.float32(self.shrinkage)
        _boost(values, importance, self._history, self._rules, self.chosen, *settings)

    def margins(self, values: Floats) -> Floats:
        """From -1 (background) to 1 (target), for the (selectors, examples) values of `chosen`."""
        return _margins(values, self._rules, self._gentle)

    def retire(self) -> int:
        """Forget the next selector's worst idle feature, and say which, to be replaced."""
        selector = self._turn = (self._turn + 1) % len(self.chosen)
        first = selector * self._pool
        errors = self._history[first : first + self._pool, 4].copy()
        errors[self.chosen[selector] - first] = -1
        worst = first + int(errors.argmax())
        self._history[worst] = 0
        return worst
