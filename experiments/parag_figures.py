"""Parag et al., Figures 1 and 2: how weak learners move as examples arrive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting
from experiments.inputs import Inputs
from experiments.output import Output
from experiments.parag_data import SETTLING, split, synthetic

_MOMENTS = (4, 23, 53, 202, 440)
_GRID = np.stack(np.meshgrid(*[np.linspace(-8, 8, 160)] * 2), axis=-1)


def run(inputs: Inputs, output: Output) -> None:
    with output.plot("parag_figure1", 2, 4, (3, 3)) as axes:
        _adaptation(axes[0], None)
        _adaptation(axes[1], 2)
    with output.plot("parag_figure2", 2, 3, (3.5, 3.5)) as axes:
        _ensemble(axes.ravel())


def _adaptation(axes: Any, memory: int | None) -> None:
    """Two classes that circle each other, and one learner with uniform weights."""
    random, booster = np.random.default_rng(0), AdaptiveBoosting(1, 3, memory=memory)
    labels, batches = np.repeat([1, -1], 60), []
    for step, axis in enumerate(axes):
        centre = 2.5 * np.array([np.cos(0.7 * step), np.sin(0.7 * step)])
        batches.append(random.normal(np.outer(labels, centre), 1.3))
        _learn(booster, batches[-1], labels)
        remembered = batches[-memory:] if memory else batches
        title = f"batch {step + 1}, " + (f"memory {memory}" if memory else "no forgetting")
        _draw(axis, title, np.vstack(remembered), np.tile(labels, len(remembered)), booster)


def _ensemble(axes: Any) -> None:
    points, names = synthetic(_MOMENTS[-1])
    labels, booster = np.where(names == "+", 1, -1), AdaptiveBoosting(10, 3, **SETTLING)
    _draw(axes[0], "the data", points, labels, booster)
    pairs, _ = split(labels, _MOMENTS[-1], seed=0)
    for moment, pair in enumerate(pairs, 1):
        _learn(booster, points[pair], labels[pair])
        if moment in _MOMENTS:
            seen, axis = pairs[:moment].ravel(), axes[1 + _MOMENTS.index(moment)]
            title = f"t = {moment}: {np.count_nonzero(booster.ages)} learners"
            _draw(axis, title, points[seen], labels[seen], booster)


def _samples(points: NDArray[Any]) -> NDArray[np.float32]:
    flat = points.reshape(-1, 2)
    return np.ascontiguousarray([*flat.T, np.ones(len(flat))], np.float32)


def _learn(booster: AdaptiveBoosting, points: NDArray[Any], labels: NDArray[Any]) -> None:
    booster.learn(_samples(points), labels.astype(np.float32), np.ones(len(labels), np.float32))


def _draw(
    axis: Any, title: str, points: NDArray[Any], labels: NDArray[Any], booster: AdaptiveBoosting
) -> None:
    """The points, a line for each weak learner, and in pale blue what the vote calls positive."""
    x, y, grid = _GRID[..., 0], _GRID[..., 1], _samples(_GRID)
    axis.contourf(x, y, booster.margins(grid).reshape(x.shape), [1e-6, 2], colors="#dde8ff")
    axis.plot(*points[labels > 0].T, "b.", *points[labels < 0].T, "r+", markersize=3)
    for beta in booster.betas[booster.says > 0]:
        axis.contour(x, y, (beta @ grid).reshape(x.shape), [0], colors="k", linewidths=0.8)
    axis.set(title=title, xlim=(-8, 8), ylim=(-8, 8), xticks=[], yticks=[], aspect="equal")
