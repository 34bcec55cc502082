"""A search of one tracker's declared options, kept in a journal so that it can go on later."""

import hashlib
import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import chain, islice
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial, TrialState

from boost_tracker.evaluation.clips import OUT_OF_TIME, Clip
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.holdout import FINALISTS, GUARDED, MIN_GAIN, Scores, score_all
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.options import Spec
from boost_tracker.trackers.registry import options_class

STUDY_VERSION = 2

GUARD_WEIGHT = 3.0
"""A rise in a guarded figure costs this many times as much as a fall in the metric."""
CHANGES = 3
"""Most options that a trial changes in the best so far. The defaults are already tuned, so a
point drawn from the whole space is nearly always far worse than they are."""

Changes = dict[str, Any]
"""The options that differ from the starting ones."""


class Search:
    """Raises `metric` on the clips, from the configuration `base` with its scores there.

    Attributes:
        inherited: The journal's trials of other footage, settings or versions. Their scores say
            nothing here, so the best of them are only tried again.
    """

    def __init__(
        self,
        journal: BaseStorage,
        base: TrackerConfig,
        clips: list[Clip],
        metric: str,
        base_scores: Scores,
    ) -> None:
        self._tracker, self._clips, self._metric = base.tracker, clips, metric
        self._base_scores = base_scores
        options = options_class(base.tracker)
        self._base = asdict(options.from_values(base.options))
        self._specs = {name: spec for name, spec in options.specs().items() if spec.tune}
        self._space = {name: distribution(spec) for name, spec in self._specs.items()}
        # One study for each set-up. The starting score stands for the tracker's code.
        footage = [(clip.name, clip.digest, clip.events) for clip in clips]
        start = base_scores.of(metric).value
        setup = base.tracker, self._base, self._space, metric, footage, f"{start:.6f}"
        digest = hashlib.sha256(repr(setup).encode()).hexdigest()[:16]
        self._study = optuna.create_study(
            storage=journal,
            study_name=f"boost_tracker-{STUDY_VERSION}-{digest}",
            direction="maximize",
            load_if_exists=True,
        )
        if not self._study.trials:
            self._study.add_trial(self._trial({}, base_scores))
        # Proposals come from a copy in memory, so that the journal gets one record for each trial.
        seed = len(self._study.trials)
        self._random = random.Random(seed)
        sampler = optuna.samplers.TPESampler(seed=seed)
        self._proposer = optuna.create_study(direction="maximize", sampler=sampler)
        self._proposer.add_trials(self._study.trials)
        self._tried = [self._changes(trial.params) for trial in self._study.trials]
        self.inherited = 0
        self._heirs: list[Changes] = []
        for name in reversed(optuna.get_all_study_names(journal)):
            if name != self._study.study_name:
                self._inherit(optuna.load_study(study_name=name, storage=journal))

    @property
    def trials(self) -> int:
        """How many have been scored, in this run and in earlier ones."""
        return len(self._study.get_trials(False, [TrialState.COMPLETE])) - 1

    @property
    def best_score(self) -> float:
        """The metric of the best trial."""
        return float(self._study.best_trial.user_attrs[self._metric])

    def finalists(self) -> list[TrackerConfig]:
        """The best trials that beat the start, and then the one that an earlier run kept."""
        start = self._study.get_trials(False)[0]
        ahead = [t for t in _ranked(self._study)[:FINALISTS] if t.values > start.values]
        changes = [self._changes(trial.params) for trial in ahead]
        if (kept := self._study.user_attrs.get("kept")) and kept not in changes:
            changes.append(kept)
        return [self._config(each) for each in changes]

    def keep(self, config: TrackerConfig) -> None:
        """Note a result that passed, so that a longer search cannot lose it."""
        self._study.set_user_attr("kept", self._changes(config.options))

    def run(
        self, workers: Workers, deadline: float, trials: int | None, report: Callable[[], object]
    ) -> None:
        """Try options until the Unix time `deadline`, or for this many trials."""
        tried = 0
        while time.time() < deadline and tried != trials:
            # Enough jobs for every worker, yet few trials that cannot learn from each other.
            wanted = -(-workers.count // len(self._clips))
            batch = list(islice(self._untried(), min(wanted, trials - tried if trials else wanted)))
            if not batch:
                return
            results = score_all(workers, list(map(self._config, batch)), self._clips, deadline)
            for changes, scores in zip(batch, results, strict=True):
                if scores != Failure(OUT_OF_TIME):
                    trial = self._trial(changes, scores)
                    self._study.add_trial(trial)
                    self._proposer.add_trial(trial)
            tried += len(batch)
            report()

    def _untried(self) -> Iterator[Changes]:
        """First what is inherited, then the best with one change undone, then new values."""
        best = self._changes(self._study.best_params)
        simpler = [{k: v for k, v in best.items() if k != undone} for undone in best]
        # A hundred proposals that were all tried already mean that the space is used up.
        for changes in chain(self._heirs, simpler, (self._proposal() for _ in range(100))):
            if changes not in self._tried:
                self._tried.append(changes)
                yield changes

    def _proposal(self) -> Changes:
        count = self._random.randint(1, min(CHANGES, len(self._space)))
        free = self._random.sample(list(self._space), count)
        fixed = {k: v for k, v in self._study.best_params.items() if k not in free}
        self._proposer.enqueue_trial(fixed)
        trial = self._proposer.ask(self._space)
        self._proposer.tell(trial, state=TrialState.FAIL)  # The sampler ignores failed trials.
        return self._changes(trial.params)

    def _inherit(self, study: optuna.Study) -> None:
        if ranked := _ranked(study):
            self.inherited += len(ranked) - 1
            start = min(ranked, key=lambda trial: trial.number).params
            for trial in ranked[:FINALISTS]:
                moved = {k: v for k, v in trial.params.items() if v != start.get(k)}
                self._heirs.append(self._changes(moved))

    def _changes(self, params: Mapping[str, Any]) -> Changes:
        """Those of the values that this tracker takes and does not start with."""
        changes = {}
        for name, value in params.items():
            if name in self._specs and value != self._base[name]:
                # Rounded before it is scored, so that the file holds exactly what was measured.
                short = float(f"{value:.4g}") if isinstance(value, float) else value
                with suppress(ValueError):
                    changes[name] = self._specs[name].checked(name, short)
        return changes

    def _config(self, changes: Changes) -> TrackerConfig:
        return TrackerConfig("tuned", self._tracker, self._base | changes)

    def _trial(self, changes: Changes, scores: Scores | Failure) -> FrozenTrial:
        params = {name: changes.get(name, self._base[name]) for name in self._space}
        trial = partial(optuna.create_trial, params=params, distributions=self._space)
        if isinstance(scores, Failure):
            return trial(state=TrialState.PRUNED)  # The sampler learns to avoid these options.
        figures = {key: scores.of(key).value for key in (self._metric, *GUARDED)}
        rises = [scores.over(self._base_scores, key).value for key in GUARDED]
        # Each change has a price, so that one which does nothing here cannot do harm elsewhere.
        cost = GUARD_WEIGHT * sum(rise for rise in rises if rise > 0) + MIN_GAIN * len(changes)
        return trial(value=figures[self._metric] - cost, user_attrs=figures)


def _ranked(study: optuna.Study) -> list[FrozenTrial]:
    return sorted(study.get_trials(False, [TrialState.COMPLETE]), key=lambda t: -t.values[0])


def distribution(spec: Spec) -> BaseDistribution:
    """The values that the search may give an option."""
    if spec.low is None or spec.high is None:
        flags = (False, True) if isinstance(spec.default, bool) else (spec.default,)
        return CategoricalDistribution(spec.choices or flags)
    log = 0 < 20 * spec.low <= spec.high
    if isinstance(spec.default, int):
        return IntDistribution(int(spec.low), int(spec.high), log=log)
    return FloatDistribution(spec.low, spec.high, log=log)
