"""The learner of Parag, Porikli and Elgammal, behind scikit-learn's interface."""

import inspect
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boost_tracker.learning.adaptive_boosting import AdaptiveBoosting
from boost_tracker.learning.least_squares import MAX_WEIGHT, Doubles, Singles
from boost_tracker.options import Spec

MAX_LEARNERS, MAX_FEATURES = 1000, 1000
MAX_SPREAD = 1e14
"""How many times its first spread a feature may stray; more would overflow single precision."""

_PARAMETERS = {
    "n_learners": Spec(1, "", 1, MAX_LEARNERS),
    "memory": Spec(1, "", 1, math.inf),
    "sigma": Spec(1.0, "", 0.01, math.inf),
    "graded": Spec(True, ""),
    "ridge": Spec(1.0, "", 1e-6, 1e12),
    "prior": Spec(1.0, "", 1e-6, 1e12),
    "max_weight": Spec(1.0, "", 1, MAX_WEIGHT),
    "weight_threshold": Spec(1.0, "", 0, 0.99),
}


class OnlineBoostClassifier:
    """Online boosting of adaptive linear learners, for raw features and labels of any type.

    It works in scikit-learn's pipelines and searches, and does not need scikit-learn. More than
    two classes are learned one against the rest.

    Args:
        n_learners: K, the most weak learners; they wake as they are needed.
        memory: ω, the batches that each learner remembers. None forgets nothing; set it for
            data that drifts.
        sigma: σ of the temporal weights exp(−τ/σ). A small one settles each learner on its
            first batches; None weights all batches alike.
        graded: Whether learners answer from −1 to 1. False gives the paper's ±1, which is
            noisier but bends the boundary more.
        ridge: The penalty on the coefficients of standardised features. Raise it for few
            examples of many features.
        prior: The weight of right and of wrong answers that a learner starts with. Raise it to
            trust young learners less.
        max_weight: The ceiling on an example's boosting weight, which starts at 1. Raise it for
            clean labels; noisy ones then take over the late learners.
        weight_threshold: w_th: a batch is learned when this share of its weight is left. Raise
            it to use fewer learners.

    Attributes:
        classes_: The labels, sorted.
        n_features_in_: The number of features.
        boosters_: One strong classifier for two classes, otherwise one for each class.
    """

    _estimator_type = "classifier"

    def __init__(
        self,
        n_learners: int = 30,
        *,
        memory: int | None = None,
        sigma: float | None = None,
        graded: bool = True,
        ridge: float = 5.0,
        prior: float = 25.0,
        max_weight: float = 1.0,
        weight_threshold: float = 0.025,
    ) -> None:
        self.n_learners = n_learners
        self.memory = memory
        self.sigma = sigma
        self.graded = graded
        self.ridge = ridge
        self.prior = prior
        self.max_weight = max_weight
        self.weight_threshold = weight_threshold

    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineBoostClassifier":
        """Forget everything, and learn the examples as one batch."""
        examples, labels = _batch(X, y)
        self._begin(examples, np.unique(labels))
        return self.partial_fit(examples, labels)

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> "OnlineBoostClassifier":
        """Learn one more batch. The first needs `classes`, unless it holds every label."""
        examples, labels = _batch(X, y)
        fitted = self.__sklearn_is_fitted__()
        given = np.unique(labels if classes is None else np.asarray(classes))
        known = self.classes_ if fitted else given
        if unknown := {*labels.tolist(), *given.tolist()} - set(known.tolist()):
            raise ValueError(
                f"labels {sorted(unknown, key=str)} are not among the classes {known.tolist()}; "
                "give them all as `classes` in the first call of partial_fit"
            )
        if not fitted:
            self._begin(examples, known)
        samples = self._measured(examples)
        for label, booster in zip(known[-len(self.boosters_) :], self.boosters_, strict=True):
            # A ridge in units of each feature's variance is the same as standardising all the
            # examples so far, which are no longer there to standardise.
            booster.ridge[:-1] = self.ridge * self._variances()
            signs = np.where(labels == label, np.float32(1), np.float32(-1))
            booster.learn(samples, signs, np.ones_like(signs))
        return self

    def decision_function(self, X: ArrayLike) -> Doubles:
        """The vote, from −1 to 1: for `classes_[1]`, or with more classes a column for each."""
        if not self.__sklearn_is_fitted__():
            raise ValueError("the classifier is not fitted: call fit or partial_fit first")
        samples = self._samples(self._offsets(_examples(X)))
        votes = np.array([booster.margins(samples) for booster in self.boosters_], np.float64)
        return votes.T if len(votes) > 1 else votes.ravel()

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of each row."""
        votes = self.decision_function(X)
        return self.classes_.take(votes.argmax(axis=1) if votes.ndim > 1 else votes > 0)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of rows that are labelled rightly."""
        examples, labels = _batch(X, y)
        return float(np.mean(self.predict(examples) == labels))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **values: Any) -> "OnlineBoostClassifier":
        """Change parameters, for the next `fit`."""
        if unknown := values.keys() - _PARAMETERS.keys():
            raise ValueError(f"unknown {sorted(unknown)}; choose from {', '.join(_PARAMETERS)}")
        vars(self).update(values)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k].default)
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "boosters_")

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so the import cannot fail."""
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _begin(self, examples: Doubles, classes: NDArray[Any]) -> None:
        settings = self.get_params()
        for name, value in settings.items():
            if value is not None or name not in ("memory", "sigma"):
                _PARAMETERS[name].checked(name, value)
        if len(classes) < 2:
            raise ValueError(
                f"there is only one class, {classes.tolist()}; partial_fit can start on it if "
                "`classes` names the others"
            )
        self.classes_: NDArray[Any] = classes
        self.n_features_in_: int = examples.shape[1]
        # Learners work in single precision, so features are measured from a typical value, and
        # in units of their first departure from it.
        self._origin = np.median(examples, axis=0)
        self._units: Doubles = np.zeros(self.n_features_in_)
        self._moments = np.zeros((3, self.n_features_in_))
        del settings["n_learners"], settings["ridge"]
        self.boosters_: list[AdaptiveBoosting] = [
            AdaptiveBoosting(self.n_learners, self.n_features_in_ + 1, **settings)
            for _ in range(len(classes) if len(classes) > 2 else 1)
        ]

    def _offsets(self, examples: Doubles) -> Doubles:
        if examples.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {examples.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return np.asarray(examples - self._origin)

    def _samples(self, offsets: Doubles) -> Singles:
        samples = np.ones((self.n_features_in_ + 1, len(offsets)), np.float32)
        scaled = offsets / np.where(self._units > 0, self._units, np.inf)
        samples[:-1] = scaled.clip(-MAX_SPREAD, MAX_SPREAD).T
        return samples

    def _measured(self, examples: Doubles) -> Singles:
        """The samples of a batch to be learned, which is added to the features' statistics."""
        offsets = self._offsets(examples)
        reach = abs(offsets).max(axis=0)
        units = np.where(self._units > 0, self._units, reach)
        if (wild := reach / MAX_SPREAD > units).any():
            raise ValueError(
                f"feature {wild.argmax()} strays over {MAX_SPREAD:g} times as far as it first did"
            )
        self._units = units
        samples = self._samples(offsets)
        values = samples[:-1].astype(np.float64)
        self._moments[0] += len(examples)
        self._moments[1:] += values.sum(axis=1), (values**2).sum(axis=1)
        return samples

    def _variances(self) -> Doubles:
        count, total, squares = self._moments
        return np.asarray(np.maximum(squares / count - (total / count) ** 2, 0))


def _examples(X: ArrayLike) -> Doubles:
    try:
        examples = np.asarray(X, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must be a dense table of numbers: {error}") from None
    if examples.ndim != 2 or not examples.size:
        raise ValueError(f"X must have a row for each example, not the shape {examples.shape}")
    if examples.shape[1] > MAX_FEATURES:
        raise ValueError(f"X has {examples.shape[1]} features, past the limit of {MAX_FEATURES}")
    if not np.isfinite(examples).all():
        raise ValueError("X holds NaN or infinity")
    return examples


def _batch(X: ArrayLike, y: ArrayLike) -> tuple[Doubles, NDArray[Any]]:
    examples, labels = _examples(X), np.asarray(y)
    if labels.shape not in ((len(examples),), (len(examples), 1)):
        raise ValueError(f"y must hold {len(examples)} labels, not the shape {labels.shape}")
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise ValueError("y holds NaN or continuous values, not classes")
    return examples, labels.ravel()
