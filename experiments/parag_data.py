"""The data and the protocol of Parag et al., §6.1 and §6.2."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boost_tracker.learning.classifier import OnlineBoostClassifier
from boost_tracker.learning.least_squares import MAX_WEIGHT

Examples = tuple[NDArray[np.float64], NDArray[Any]]

PUBLISHED: dict[str, Any] = {"graded": False, "max_weight": MAX_WEIGHT, "prior": 1.0}
"""The learner without our additions. The paper gives no σ or w_th for these experiments."""
SETTLING: dict[str, Any] = {**PUBLISHED, "sigma": 3.0, "weight_threshold": 0.3}
"""The same with the σ of its tracker, which makes learners settle as they do in Figure 2."""

_CENTRES = {"+": [(0, 0), (0, -2)], "-": [(-5, -1), (-3.5, 3.5), (3.5, 3.5), (5, -1)]}


def synthetic(count: int) -> Examples:
    """`count` points of each class from unit Gaussians, one class in an arch over the other.

    The paper does not give its mixture. On this one, too, a line gets about 70% right.
    """
    random = np.random.default_rng(0)
    centres = np.vstack([random.choice(np.array(each), count) for each in _CENTRES.values()])
    return random.normal(centres), np.repeat(list(_CENTRES), count)


def uci(data: Path, name: str) -> Examples:
    """A table with one header row, and the class in its last column."""
    table = np.loadtxt(data / "uci" / f"{name}.csv", str, delimiter=",", skiprows=1)
    return table[:, :-1].astype(np.float64), table[:, -1]


def split(labels: NDArray[Any], pairs: int, seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The rows of random training pairs, one of each class, and the rows left for testing."""
    random = np.random.default_rng(seed)
    rows = [random.permutation(np.flatnonzero(labels == each)) for each in np.unique(labels)]
    return np.column_stack([r[:pairs] for r in rows]), np.concatenate([r[pairs:] for r in rows])


def online_accuracy(examples: Examples, pairs: int, seed: int, **settings: Any) -> float:
    """The percentage right on one split, after learning from one pair at a time."""
    (X, y), classifier = examples, OnlineBoostClassifier(**settings)
    train, test = split(y, pairs, seed)
    for pair in train:
        classifier.partial_fit(X[pair], y[pair])
    return 100 * classifier.score(X[test], y[test])
