"""Scores on clips, and the test that a tuned result must pass on the held-out ones."""

import math
from dataclasses import dataclass
from functools import partial

from boost_tracker.evaluation.clips import Clip, Tallies
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.evaluation.uncertainty import Estimate, estimate

GUARDED = ("phantom", "wrong")
"""The figures that count boxes which would steer a robot astray. They may not rise."""
MIN_GAIN = 0.005
"""A smaller gain is not worth a change."""
FINALISTS = 3
"""Best trials that may face the held-out footage. With more, one would pass by chance."""


@dataclass(frozen=True)
class Scores:
    """One tracker configuration's tallies, for each clip."""

    clips: list[Tallies]

    def of(self, figure: str) -> Estimate:
        return estimate([clip[figure] for clip in self.clips])

    def over(self, other: "Scores", figure: str) -> Estimate:
        """The difference from another configuration's figure on the same clips."""
        return estimate(*([clip[figure] for clip in each.clips] for each in (self, other)))

    def objection(self, before: "Scores", metric: str) -> str:
        """Why these scores do not justify a change, if they do not."""
        if worse := [key for key in GUARDED if round(self.over(before, key).value, 9) > 0]:
            return f"{' and '.join(worse)} rose"
        gain = self.over(before, metric)
        if not gain.value > 0:
            return f"{metric} did not rise"
        return "" if gain.value > max(gain.margin, MIN_GAIN) else "the gain is within noise"


def score_all(
    workers: Workers, configs: list[TrackerConfig], clips: list[Clip], deadline: float = math.inf
) -> list[Scores | Failure]:
    """Each configuration on every clip."""
    jobs = [partial(clip.score, config, deadline) for config in configs for clip in clips]
    results, found = dict(workers.run(jobs)), list[Scores | Failure]()
    for first in range(0, len(jobs), len(clips)):
        own = [results[first + number] for number in range(len(clips))]
        failures = [each for each in own if isinstance(each, Failure)]
        tallies = [each for each in own if not isinstance(each, Failure)]
        found.append(failures[0] if failures else Scores(tallies))
    return found


def judge(
    workers: Workers, finalists: list[TrackerConfig], clips: list[Clip], before: Scores, metric: str
) -> tuple[TrackerConfig | None, Scores, str]:
    """The first finalist that passes, with its scores; or None, with the first's, and why not."""
    rejected = []
    for config in finalists:
        (after,) = score_all(workers, [config], clips)
        if isinstance(after, Failure):
            rejected.append((before, f"the best trial could not run there ({after.cause})"))
        elif objection := after.objection(before, metric):
            rejected.append((after, objection))
        else:
            return config, after, ""
    scores, objection = rejected[0] if rejected else (before, "no trial was better")
    return None, scores, objection
