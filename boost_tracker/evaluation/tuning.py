"""A search of one tracker's declared options, kept in a journal so that it can go on later."""

import hashlib
import random
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from boost_tracker import __version__
from boost_tracker.evaluation.clips import OUT_OF_TIME, Clip
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import mean
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.options import Spec
from boost_tracker.trackers.registry import options_class

STUDY_VERSION = 1

CHANGES = 3
"""Most options that a trial changes in the best so far. The defaults are already tuned, so a
point drawn from the whole space is nearly always far worse than they are."""


class Search:
    """Raises `metric` on the clips, starting from `base`, whose score there is `base_score`."""

    def __init__(
        self, journal: Path, base: TrackerConfig, clips: list[Clip], metric: str, base_score: float
    ) -> None:
        self._tracker, self._clips, self._metric = base.tracker, clips, metric
        specs = options_class(base.tracker).specs()
        self._base = {name: spec.default for name, spec in specs.items()} | dict(base.options)
        self._space = {name: _distribution(spec) for name, spec in specs.items() if spec.tune}
        # One journal holds a study for each set-up, so scores of different footage never mix.
        setup = __version__, base.tracker, self._base, self._space, metric
        digest = hashlib.sha256(repr((setup, [clip.digest() for clip in clips])).encode())
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            self._study = optuna.create_study(
                storage=JournalStorage(JournalFileBackend(str(journal))),
                study_name=f"boost_tracker-{STUDY_VERSION}-{digest.hexdigest()[:16]}",
                direction="maximize",
                load_if_exists=True,
            )
        except (ValueError, LookupError, TypeError):
            raise ValueError(f"{journal} is not a tuning study; move it away") from None
        seed = len(self._study.trials)
        self._study.sampler = optuna.samplers.TPESampler(seed=seed)
        self._random = random.Random(seed)
        if not self._study.get_trials(states=[TrialState.COMPLETE]):
            params = {name: self._base[name] for name in self._space}
            first = optuna.create_trial(params=params, distributions=self._space, value=base_score)
            self._study.add_trial(first)

    @property
    def trials(self) -> int:
        """How many have been scored, in this run and in earlier ones."""
        return len(self._study.get_trials(False, [TrialState.COMPLETE])) - 1

    @property
    def best(self) -> TrackerConfig:
        return self._config(self._study.best_params)

    @property
    def best_score(self) -> float:
        return float(self._study.best_value)

    def run(
        self, workers: Workers, deadline: float, trials: int | None, report: Callable[[], object]
    ) -> None:
        """Try options until the Unix time `deadline`, or for this many trials."""
        tried = 0
        while time.time() < deadline and tried != trials:
            # Enough jobs for every worker, yet few trials that cannot learn from each other.
            wanted = -(-workers.count // len(self._clips))
            batch = [self._ask() for _ in range(min(wanted, trials - tried if trials else wanted))]
            jobs = [
                partial(clip.score, self._config(trial.params), deadline)
                for trial in batch
                for clip in self._clips
            ]
            results = dict(workers.run(jobs))
            for number, trial in enumerate(batch):
                own = [results[number * len(self._clips) + i] for i in range(len(self._clips))]
                values = [r.figures[self._metric] for r in own if not isinstance(r, Failure)]
                if len(values) == len(own):
                    self._study.tell(trial, mean(values))
                else:
                    # The sampler learns to avoid pruned options, and ignores failed ones.
                    late = Failure(OUT_OF_TIME) in own
                    self._study.tell(trial, state=TrialState.FAIL if late else TrialState.PRUNED)
            tried += len(batch)
            report()

    def _ask(self) -> optuna.Trial:
        count = self._random.randint(1, min(CHANGES, len(self._space)))
        free = self._random.sample(list(self._space), count)
        self._study.enqueue_trial(
            {k: v for k, v in self._study.best_params.items() if k not in free}
        )
        return self._study.ask(self._space)

    def _config(self, params: Mapping[str, Any]) -> TrackerConfig:
        # Rounded before it is scored, so that the file holds exactly what was measured.
        short = {
            name: float(f"{value:.4g}") if isinstance(value, float) else value
            for name, value in params.items()
            if value != self._base[name]
        }
        return TrackerConfig("tuned", self._tracker, self._base | short)


def _distribution(spec: Spec) -> BaseDistribution:
    if spec.low is None or spec.high is None:
        flags = (False, True) if isinstance(spec.default, bool) else (spec.default,)
        return CategoricalDistribution(spec.choices or flags)
    log = 0 < 20 * spec.low <= spec.high
    if isinstance(spec.default, int):
        return IntDistribution(int(spec.low), int(spec.high), log=log)
    return FloatDistribution(spec.low, spec.high, log=log)
