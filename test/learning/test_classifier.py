"""`OnlineBoostClassifier` as its users meet it."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boost_tracker import OnlineBoostClassifier

pytestmark = pytest.mark.filterwarnings("error")


def blobs(seed, names=("cat", "dog"), count=300):
    """Classes in turn, each shifted along a feature of its own."""
    kinds = np.arange(count) % len(names)
    X = np.random.default_rng(seed).normal(size=(count, 4)) + 3 * np.eye(4)[kinds]
    return X, np.array(names)[kinds]


def streamed(X, y, size=2, classifier=None):
    classifier = classifier or OnlineBoostClassifier()
    for start in range(0, len(y), size):
        classifier.partial_fit(X[start : start + size], y[start : start + size], np.unique(y))
    return classifier


@pytest.mark.parametrize("size", [1, 2, 7, 300])
@pytest.mark.parametrize("names", [("cat", "dog"), (True, False), (7, -3, 0)])
def test_learns_any_labels_from_batches_of_any_size(names, size):
    classifier = streamed(*blobs(0, names), size)
    X, y = blobs(1, names)
    assert classifier.score(X, y) > 0.93
    assert classifier.predict(X).dtype == y.dtype
    assert classifier.decision_function(X).shape == ((300,) if len(names) == 2 else (300, 3))


@pytest.mark.parametrize("size", [1, 10])
def test_learns_a_stream_in_random_order_with_a_rare_class(size):
    X, y = blobs(0, ("cat", "dog"), 1200)
    random = np.random.default_rng(0)
    kept = random.permutation(np.flatnonzero((y == "cat") | (random.random(len(y)) < 0.1)))
    assert streamed(X[kept], y[kept], size).score(*blobs(1)) > 0.88


def test_the_units_and_origin_of_features_do_not_matter():
    (X, y), (test, _) = blobs(0), blobs(1)
    scale, shift = np.array([1e-20, 1e25, 1, 1e9]), np.array([0, 0, 1e9, 1.7e18])
    plain = streamed(X, y).decision_function(test)
    moved = streamed(X * scale + shift, y).decision_function(test * scale + shift)
    assert moved == pytest.approx(plain, abs=0.02)


def test_constant_repeated_and_late_starting_features_do_no_harm():
    def padded(X, y):
        late = X[:, 0] * (np.arange(len(X)) > 50)
        return np.column_stack([X, X[:, 0], np.full(len(X), 0.1), late]), y

    assert streamed(*padded(*blobs(0))).score(*padded(*blobs(1))) > 0.95


def test_a_memory_follows_a_change_of_concept():
    classifier = streamed(*blobs(0, count=600), 10, OnlineBoostClassifier(5, memory=10))
    streamed(*blobs(1, ("dog", "cat"), 600), 10, classifier)
    assert classifier.score(*blobs(2, ("dog", "cat"))) > 0.93


def test_fit_forgets_what_came_before():
    X, y = blobs(0)
    used = OnlineBoostClassifier().fit(*blobs(1, (1, 2, 3))).fit(X, y)
    new = OnlineBoostClassifier().fit(X, y)
    assert np.array_equal(used.decision_function(X), new.decision_function(X))


def test_learning_goes_on_after_pickling():
    classifier = streamed(*blobs(0, count=40))
    copy = pickle.loads(pickle.dumps(classifier))
    X, y = blobs(1, count=40)
    first, second = (streamed(X, y, 2, each).decision_function(X) for each in (classifier, copy))
    assert np.array_equal(first, second)


def test_works_in_a_pipeline_a_clone_and_a_grid_search():
    original = OnlineBoostClassifier(5, memory=4)
    assert is_classifier(original)
    assert repr(clone(original)) == "OnlineBoostClassifier(n_learners=5, memory=4)"
    grid = {"onlineboostclassifier__n_learners": np.array([1, 4])}
    pipeline = make_pipeline(StandardScaler(), original)
    search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=3).fit(*blobs(0))
    assert search.best_score_ > 0.98
    assert search.best_estimator_.score(*blobs(1)) > 0.95


def test_does_not_import_scikit_learn():
    code = (
        "import sys, boost_tracker; sys.modules['sklearn'] = None; "
        "boost_tracker.OnlineBoostClassifier().fit([[0], [1]], 'a b'.split()).predict([[1]])"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[0, 1, 2, np.nan]], ["cat"], "NaN"),
        ([0, 1, 2, 3], ["cat"], "shape"),
        (np.empty((0, 4)), [], "shape"),
        ([[0, 1, 2]], ["cat"], "3 features"),
        ([[0, 1, 2, "many"]], ["cat"], "numbers"),
        ([[0, 1, 2, 3]], ["cat", "dog"], "1 labels"),
        ([[0, 1, 2, 3]], ["emu"], "emu"),
        ([[0, 1, 2, 3]], [0.5], "continuous"),
        ([[0, 1, 2, 1e30]], ["cat"], "feature 3"),
        (np.zeros((1, 1001)), ["cat"], "limit"),
    ],
)
def test_a_bad_batch_is_refused_by_name_and_leaves_no_trace(X, y, cause):
    classifier = OnlineBoostClassifier().fit(*blobs(0))
    before = pickle.dumps(classifier)
    with pytest.raises(ValueError, match=cause):
        classifier.partial_fit(X, y)
    assert pickle.dumps(classifier) == before


def test_misuse_is_named():
    with pytest.raises(ValueError, match="not fitted"):
        OnlineBoostClassifier().predict([[0]])
    with pytest.raises(ValueError, match="one class"):
        OnlineBoostClassifier().partial_fit([[0]], ["cat"])
    with pytest.raises(ValueError, match="n_learners must be"):
        OnlineBoostClassifier(0).fit(*blobs(0))
    with pytest.raises(ValueError, match=r"depth.*choose from"):
        OnlineBoostClassifier().set_params(depth=3)
