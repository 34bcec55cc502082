"""Random batches, and the plain solve that the learners are compared with."""

import numpy as np


def batch(seed, features=4, count=200, noise=0.7):
    """Samples, labels and weights. The label follows the first feature."""
    random = np.random.default_rng(seed)
    samples = random.normal(size=(features, count))
    samples[-1] = 1
    labels = np.sign(samples[0] + noise * random.normal(size=count))
    return [a.astype(np.float32) for a in (samples, labels, random.uniform(0.5, 1.5, count))]


def direct_solve(batches, ridge, rhos=None):
    """Weighted least squares over all the examples at once, with no running sums."""
    rows, targets = [np.diag(np.sqrt(ridge))], [np.zeros(len(ridge))]
    for (samples, labels, weights), rho in zip(batches, rhos or [1] * len(batches), strict=True):
        root = np.sqrt(rho * weights.astype(np.float64))
        rows.append((samples * root).T)
        targets.append(labels * root)
    return np.linalg.lstsq(np.vstack(rows), np.concatenate(targets), rcond=None)[0]


def teach(ensemble, *batches):
    """Whether each batch was taken. The batches are left as they were."""
    return [ensemble.learn(samples, labels, weights.copy()) for samples, labels, weights in batches]


def flipped(data):
    samples, labels, weights = data
    return samples, -labels, weights


def error_on(data, beta):
    """The missed weight and the whole weight."""
    samples, labels, weights = data
    return np.array([weights[np.sign(beta @ samples) != labels].sum(), weights.sum()])
