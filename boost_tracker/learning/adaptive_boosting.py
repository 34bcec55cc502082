"""Online boosting of linear learners that adapt (Parag, Porikli and Elgammal, Table 1)."""

import math
from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.kernels import kernel, reads
from boost_tracker.learning.least_squares import (
    MAX_WEIGHT,
    NUMBERS,
    ROW,
    SAMPLES,
    Doubles,
    LinearEnsemble,
    Singles,
    missed_weight,
    respond,
    reweight,
    say_of,
    solve,
    sums_length,
    weighted_sums,
)

MISSED, SEEN = -2, -1
"""A record is a batch's sums, then λ_miss, then λ_miss + λ_corr."""


@kernel(
    types.Tuple((types.int64, types.float64, types.float32[::1], types.float32[::1]))(
        *(SAMPLES, ROW, ROW, types.float64[::1], reads(types.float64, 2), NUMBERS, NUMBERS),
        *(reads(types.boolean, 1), types.float64, types.boolean),
    )
)
def best_adapted(
    samples: Singles,
    labels: Singles,
    weights: Singles,
    record: Doubles,
    past: Doubles,
    rho: Doubles,
    ridge: Doubles,
    free: NDArray[np.bool_],
    prior: float,
    graded: bool,
) -> tuple[int, float, Singles, Singles]:
    """The free learner whose cumulative error is least once it has adapted to the batch.

    Returns it with that error, its new β and its responses. `record` comes with the batch's
    summed weight, and is completed for the winner.
    """
    batch, trial = record[:MISSED], np.empty(len(record) - 2)
    weighted_sums(samples, labels, weights, batch)
    beta, best_beta = np.empty(len(samples), np.float32), np.empty(len(samples), np.float32)
    responses, best_responses = np.empty(len(labels), np.float32), np.empty(len(labels), np.float32)
    # No learner can beat the error it would have if it were perfect on the batch. Trying them
    # in that order, most rounds solve for one or two learners and not for all.
    bounds = np.empty(len(free))
    for j in range(len(free)):
        seen = past[j, SEEN] + record[SEEN] + 2 * prior
        bounds[j] = (past[j, MISSED] + prior) / seen if free[j] else math.inf
    best, least = 0, math.inf
    while bounds.min() < least:
        j = int(bounds.argmin())
        for i in range(len(trial)):
            trial[i] = past[j, i] + rho[j] * batch[i]
        solve(trial, ridge, beta)
        respond(beta, samples, graded, responses)
        missed = missed_weight(responses, labels, weights)
        error = bounds[j] + missed / (past[j, SEEN] + record[SEEN] + 2 * prior)
        bounds[j] = math.inf
        if error < least:
            best, least, record[MISSED] = j, error, missed
            beta, best_beta = best_beta, beta
            responses, best_responses = best_responses, responses
    return best, least, best_beta, best_responses


class _Round(NamedTuple):
    """One round's winner. Its `record` is None if it won without adapting."""

    learner: int
    error: float
    beta: Singles
    responses: Singles
    record: Doubles | None


class AdaptiveBoosting(LinearEnsemble):
    """A strong classifier whose weak learners change with the data, and are never replaced.

    Attributes:
        ages: τ, the number of batches that each learner has adapted to; 0 while it is dormant.
        memory, sigma: As in `__init__`. A number may be changed for another between batches.
    """

    def __init__(
        self,
        learners: int,
        features: int,
        *,
        memory: int | None = None,
        sigma: float | None = None,
        keep_first: bool = False,
        graded: bool = False,
        prior: float = 1.0,
        max_weight: float = MAX_WEIGHT,
        weight_threshold: float = 0.025,
    ) -> None:
        """Start with every learner dormant.

        Args:
            learners: K.
            features: The length of a sample, with its final 1.
            memory: ω, the batches that a learner remembers; None for all.
            sigma: σ of the temporal weights exp(−τ/σ); None weights all batches alike.
            keep_first: Whether a learner's first batch is spared from forgetting.
            graded: Whether learners answer from −1 to 1, and not with a sign.
            prior: Where both λ start, so that one lucky batch does not win the whole vote.
            max_weight: The ceiling on an example's boosting weight.
            weight_threshold: w_th, as a share of the weight that the batch came with.
        """
        super().__init__(learners, features, graded)
        self.ages = np.zeros(learners, np.int64)
        self.memory, self.sigma, self._keep_first = memory, sigma, keep_first
        self._prior, self._max_weight, self._threshold = prior, max_weight, weight_threshold
        self._queues: list[list[Doubles]] = [[] for _ in range(learners)]
        # What each learner's next batch will be added to, and with what temporal weight.
        self._past = np.zeros((learners, sums_length(features) + 2))
        self._rho = np.ones(learners)

    def learn(self, samples: Singles, labels: Singles, weights: Singles) -> bool:
        total = float(weights.sum())
        enough = self._threshold * total
        awake = int(np.count_nonzero(self.ages))
        free = np.arange(len(self.ages)) <= awake
        rounds: list[_Round] = []
        won = self._already_perfect(samples, labels, total, awake)
        start = total
        while len(rounds) < len(free) and total > enough:
            won = won or self._adapted(samples, labels, weights, total, free)
            if won.error > 0.5:
                if rounds and won.learner == awake:
                    break  # A dormant learner is of no help, which says nothing against the batch.
                self._age(won.learner)
                return False
            rounds.append(won)
            free[won.learner] = False
            if won.learner == awake:
                awake += 1
                free[awake : awake + 1] = True
            total = reweight(won.responses, labels, say_of(won.error), self._max_weight, weights)
            won = None
        for learner, error, beta, _, record in rounds:
            self.betas[learner], self.says[learner] = beta, say_of(error)
            if record is None:
                self._credit(learner, start)
            else:
                self.ages[learner] += 1
                self._remember(learner, record)
        return True

    def _already_perfect(
        self, samples: Singles, labels: Singles, total: float, awake: int
    ) -> _Round | None:
        """The best of the learners that need no update to get the whole batch right (§4)."""
        right = (self.betas[:awake] @ samples > 0) == (labels > 0)
        perfect = right.all(axis=1).nonzero()[0]
        if not len(perfect):
            return None
        missed, seen = self._past[perfect, MISSED:].T
        errors = (missed + self._prior) / (seen + total + 2 * self._prior)
        learner, responses = int(perfect[errors.argmin()]), np.empty_like(labels)
        respond(self.betas[learner], samples, self.graded, responses)
        return _Round(learner, float(errors.min()), self.betas[learner], responses, None)

    def _adapted(
        self,
        samples: Singles,
        labels: Singles,
        weights: Singles,
        total: float,
        free: NDArray[np.bool_],
    ) -> _Round:
        record = np.empty(self._past.shape[1])
        record[SEEN] = total
        state = self._past, self._rho, self.ridge, free, self._prior, self.graded
        return _Round(*best_adapted(samples, labels, weights, record, *state), record)

    def _credit(self, learner: int, weight: float) -> None:
        """Add to λ_corr alone. It is forgotten with the last batch that the learner adapted to."""
        self._past[learner, SEEN] += weight
        for newest in self._queues[learner][-1:]:
            newest[SEEN] += weight

    def _age(self, learner: int) -> None:
        """Let a failing learner's memory run on, or a lasting change would be dropped for ever."""
        if self.memory and self.ages[learner]:
            self._remember(learner, np.zeros(self._past.shape[1]))

    def _remember(self, learner: int, record: Doubles) -> None:
        """Equation 7; with a memory, Equation 8 as a sum over the queue, the oldest batch first."""
        past, decay = self._past[learner], math.exp(-1 / self.sigma) if self.sigma else 1.0
        if self.memory is None:
            record[:MISSED] *= self._rho[learner]
            past += record
            self._rho[learner] *= decay
            return
        queue = self._queues[learner]
        queue.append(record)
        while len(queue) >= self.memory:
            del queue[int(self._keep_first and self.memory > 1)]
        records = np.array(queue).reshape(len(queue), len(past))
        past[:] = decay ** np.arange(len(queue)) @ records
        past[MISSED:] = records[:, MISSED:].sum(axis=0)
        self._rho[learner] = decay ** len(queue)
