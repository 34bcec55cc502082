"""Avidan's ensemble: on each batch the worst weak learners make way for new ones."""

import numpy as np

from boost_tracker.learning.least_squares import (
    MAX_WEIGHT,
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


class ReplacingBoosting(LinearEnsemble):
    """A strong classifier whose weak learners never change once they are trained."""

    def __init__(
        self, learners: int, features: int, *, replaced: int, keep_first: bool, graded: bool
    ) -> None:
        """Each batch trains `replaced` new learners; `keep_first` spares the very first one."""
        super().__init__(learners, features, graded)
        self.replaced = replaced
        self._keep_first = keep_first
        self._trained = False

    def learn(self, samples: Singles, labels: Singles, weights: Singles) -> bool:
        """Run AdaBoost on the batch: first over the best old learners, then over new ones."""
        responses = np.empty((len(self.betas), len(labels)), np.float32)
        for beta, out in zip(self.betas, responses, strict=True):
            respond(beta, samples, self.graded, out)
        survivors = max(len(self.betas) - self.replaced, self._keep_first) if self._trained else 0
        free = list(range(len(self.betas)))
        total = float(weights.sum())
        for step in range(len(self.betas)):
            if step >= survivors:
                learner = free[0]
                sums = np.empty(sums_length(len(samples)))
                weighted_sums(samples, labels, weights, sums)
                solve(sums, self.ridge, self.betas[learner])
                respond(self.betas[learner], samples, self.graded, responses[learner])
            elif step == 0 and self._keep_first:
                learner = 0
            else:
                learner = min(free, key=lambda j: missed_weight(responses[j], labels, weights))
            free.remove(learner)
            say = say_of(missed_weight(responses[learner], labels, weights) / total)
            self.says[learner] = say
            weights *= total / reweight(responses[learner], labels, say, MAX_WEIGHT, weights)
        self._trained = True
        return True
