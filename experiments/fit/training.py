"""Fitting a presence model through the filter that it drives."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit
from scipy.optimize import minimize

from boost_tracker.trackers.common.frame_clock import DEFAULT_INTERVAL
from boost_tracker.trackers.common.presence import MOST_DEVIATIONS, PresenceModel, switch_chance
from experiments.fit.records import MARKED, Record

DECAY = 1e-3
"""The penalty on each squared weight."""
FOUND_WEIGHT = 4.0
"""Of a search's candidate that is the target. The teacher takes it up within a few frames, so such
rows are rarer than they would be if the target were missed."""


def fit_presence(names: Sequence[str], record: Record) -> PresenceModel:
    """Weights are kept positive. Free ones learn to tell sequences apart, and fail on new ones."""
    means, deviations = record.inputs.mean(axis=0), record.inputs.std(axis=0) + 1e-3
    design, columns = _design(record, means, deviations), _columns(record)
    penalty = np.r_[np.full(2 * len(names), DECAY), 0, 0]

    def objective(weights):
        value, slopes = filter_loss((design @ weights.astype(np.float32)).astype(float), *columns)
        gradient = slopes.astype(np.float32) @ design + 2 * penalty * weights
        return value + penalty @ weights**2, gradient

    bounds = [(0, None)] * (2 * len(names)) + [(None, None)] * 2
    start = np.zeros(len(bounds))
    weights = minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": 150}).x
    table = np.c_[means, deviations, weights[:-2].reshape(2, -1).T].round(4)
    return PresenceModel(
        dict(zip(names, table.tolist(), strict=True)), weights[-2:].round(4).tolist()
    )


def averaged(old: PresenceModel, new: PresenceModel) -> PresenceModel:
    """The model halfway between two, on the new one's inputs. One fit alone is noisy."""
    rows, biases = {}, (np.array(old.biases) + new.biases) / 2
    for name, (mean, deviation, *weights) in new.inputs.items():
        old_mean, old_deviation, *old_weights = old.inputs.get(name, (0, 1, 0, 0))
        slopes = np.array(old_weights) / old_deviation
        rows[name] = [mean, deviation, *((weights + slopes * deviation) / 2).round(4).tolist()]
        biases += slopes * (mean - old_mean) / 2
    return PresenceModel(rows, biases.round(4).tolist())


def cross_entropy(model: PresenceModel, record: Record) -> float:
    """For each frame, on a record with the inputs that the model was fitted on."""
    table = np.array(list(model.inputs.values()))
    weights = np.r_[table[:, 2], table[:, 3], model.biases]
    return filter_loss(_design(record, table[:, 0], table[:, 1]) @ weights, *_columns(record))[0]


def _design(record: Record, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """The standardised inputs where followed, the same where searched for, and the two flags."""
    scaled = np.clip((record.inputs - means) / deviations, -MOST_DEVIATIONS, MOST_DEVIATIONS)
    followed = record.followed[:, None]
    return np.hstack([scaled * followed, scaled * ~followed, followed, ~followed]).astype(
        np.float32
    )


def _columns(record: Record) -> tuple:
    found = ~record.followed & (record.labels > 0.5)
    weights = record.weights * np.where(found, FOUND_WEIGHT, 1)
    weights /= weights[record.last_of_frame].sum()
    chain = record.parents, record.continuities, record.last_of_frame
    return switch_chance(DEFAULT_INTERVAL), record.labels, weights, *chain


@njit
def filter_loss(ratios, switch, labels, weights, parents, continuities, last_of_frame):
    """Run `Presence`'s recursion over a record. Returns the cross entropy and its gradient."""
    count = len(ratios)
    prior, chance = np.empty(count), np.empty(count)
    first, total = 0, 1.0
    for i in range(count):
        before = chance[i - parents[i]] if parents[i] > 0 else 1.0 * (parents[i] == MARKED)
        prior[i] = switch + continuities[i] * before * (1 - 2 * switch)
        chance[i] = prior[i] / (1 - prior[i]) * math.exp(min(max(ratios[i], -60.0), 60.0))
        total += chance[i]
        if last_of_frame[i]:
            chance[first : i + 1] /= total
            first, total = i + 1, 1.0
    value, by_chance, by_ratio = 0.0, np.empty(count), np.empty(count)
    for i in range(count):
        yes, no = chance[i] + 1e-7, 1 - chance[i] + 1e-7
        value -= weights[i] * (labels[i] * math.log(yes) + (1 - labels[i]) * math.log(no))
        by_chance[i] = weights[i] * ((1 - labels[i]) / no - labels[i] / yes)
    shared = 0.0
    for i in range(count - 1, -1, -1):
        if last_of_frame[i]:
            shared, j = by_chance[i] * chance[i], i - 1
            while j >= 0 and not last_of_frame[j]:
                shared, j = shared + by_chance[j] * chance[j], j - 1
        by_ratio[i] = chance[i] * (by_chance[i] - shared)
        if parents[i] > 0:
            by_prior = by_ratio[i] / (prior[i] * (1 - prior[i]))
            by_chance[i - parents[i]] += by_prior * continuities[i] * (1 - 2 * switch)
    return value, by_ratio
