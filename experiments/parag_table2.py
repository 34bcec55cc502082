"""Parag et al., Table 2: the online learner beside offline AdaBoost over logistic regression."""

from typing import NamedTuple

import numpy as np

from boost_tracker.extras import require
from experiments.inputs import Inputs
from experiments.output import Output
from experiments.parag_data import (
    PUBLISHED,
    SETTLING,
    Examples,
    online_accuracy,
    split,
    synthetic,
    uci,
)


class Row(NamedTuple):
    """One data set's protocol, and the paper's percentages."""

    pairs: int
    learners: int
    online: float
    offline: float


PAPER = {
    "synthetic": Row(440, 10, 94.43, 72.61),
    "ionosphere": Row(75, 30, 84.07, 83.08),
    "wdbc": Row(100, 30, 90.24, 91.32),
    "pima": Row(130, 30, 63.18, 72.63),
    "spambase": Row(500, 50, 87.67, 89.58),
}


def _offline_accuracy(examples: Examples, row: Row, seed: int) -> float:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = examples
    train, test = split(y, row.pairs, seed)
    # AdaBoost's weights sum to 1, so this C is the usual C = 1 for unweighted examples.
    weak = LogisticRegression(C=train.size, max_iter=1000)
    model = make_pipeline(StandardScaler(), AdaBoostClassifier(weak, n_estimators=row.learners))
    return 100 * float(model.fit(X[train.ravel()], y[train.ravel()]).score(X[test], y[test]))


def run(inputs: Inputs, output: Output) -> None:
    require("Table 2", "sklearn")
    splits, rows = inputs.seeds or 20, []
    for name, row in PAPER.items():
        examples = synthetic(2 * row.pairs) if name == "synthetic" else uci(inputs.data, name)
        online = (
            {"n_learners": row.learners, "ridge": 1.0, **PUBLISHED},
            {"n_learners": row.learners, "ridge": 1.0, **SETTLING},
            {"n_learners": row.learners},
            {"n_learners": 1},
        )
        scores = [
            [
                *(online_accuracy(examples, row.pairs, seed, **each) for each in online),
                _offline_accuracy(examples, row, seed),
            ]
            for seed in range(splits)
        ]
        *ours, offline = (f"{np.mean(s):.1f} ± {np.std(s):.1f}" for s in np.transpose(scores))
        rows.append([name, row.learners, row.online, *ours, row.offline, offline])
    columns = ["Published", "Published, σ = 3", "Defaults", "Defaults, K = 1"]
    header = ["Data", "K", "Paper online", *columns, "Paper offline", "Offline"]
    title = f"Percentage right: the mean of {splits} random splits ± their standard deviation"
    output.table("parag_table2", title, header, rows)
