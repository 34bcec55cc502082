"""The fitted probability that a candidate box holds the target, and what follows from it.

A fitted linear model turns a candidate's cues into a log likelihood ratio. That drives a hidden
Markov filter: a candidate inherits the probability of the one that it continues, the target may
go or come back at any time, and at most one candidate is the target.
`python -m experiments.fit` writes the coefficients.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from boost_tracker.geometry import Box
from boost_tracker.kernels import kernel, reads
from boost_tracker.trackers.base import Result
from boost_tracker.trackers.common.frame_clock import DEFAULT_INTERVAL
from boost_tracker.trackers.common.presence_options import PresenceOptions

Doubles = NDArray[np.float64]

SWITCH_RATE = 1.5
"""How often a second the filter expects the target to go, and as often to come back."""
USUAL_SECONDS, RECENT_SECONDS = 2.0, 0.1
"""The time constants of the two running means that each cue is compared with."""
MARKED_WEIGHT = 0.05
"""The marked frame's weight in them, in sure frames. The models fit it exactly, so it flatters."""
MOST_DEVIATIONS = 5.0
"""An input is clipped this far from its mean, so that one unlike any in the fit cannot decide."""
MOST_RATIO = 4.0
"""The most that one frame's cues count for a box, so that another sensor can overrule them."""
PAUSE_SECONDS, PAUSE_INTERVALS = 1.0, 4
"""After so long with no frame, and so many times the last interval, the target is searched for."""
OCCLUDED_SECONDS = 1.2
"""For so long after its last box the target is `occluded`, and from then on `lost`."""
SETTLE_SECONDS = 1.0
"""For so long after it is found again, it may yet turn out to be something else."""
CONTINUES = 0.2
"""The continuity under which a box has jumped: that of one about 1.4 sides from the prediction."""
SURE = 0.9
"""The probability from which the target is in clear view."""


class PresenceModel(NamedTuple):
    """Fitted coefficients. There are two sets: for a target that is followed, and for the search.

    Attributes:
        inputs: For each name: its mean, its deviation, and its weight in each set.
        biases: Of each set.
    """

    inputs: dict[str, list[float]]
    biases: list[float]


@cache
def load_model(path: Path) -> PresenceModel:
    return PresenceModel(**json.loads(path.read_text("utf-8")))


@kernel(types.float64(reads(types.float64, 1), reads(types.float64, 2), types.int64))
def _weighted_sum(inputs: Doubles, table: Doubles, column: int) -> float:
    total = 0.0
    for i in range(len(inputs)):
        scaled = (inputs[i] - table[i, 0]) / table[i, 1]
        total += table[i, column] * min(max(scaled, -MOST_DEVIATIONS), MOST_DEVIATIONS)
    return total


@dataclass(eq=False)
class Hypothesis:
    """That one box of one frame holds the target.

    Attributes:
        followed: Whether it was found by following the target, and not by a search.
        inputs: What the model was given.
        parent: The hypothesis of the last frame that this one continues.
        continuity: How surely it does, from 0 to 1.
        log_odds: Against the target's being in none of the frame's boxes.
        fitted_ratio: The part of them that the cues gave.
        probability: Once `Presence.settle` has shared it out among the frame's hypotheses.
    """

    box: Box
    cues: Doubles
    followed: bool
    inputs: Doubles
    parent: "Hypothesis | None"
    continuity: float
    log_odds: float
    fitted_ratio: float = 0.0
    probability: float = field(init=False, default=0.0)


class Presence:
    """Weighs the candidates for one target, and decides whether it is seen.

    On each frame: `advance`, `weigh` each candidate, `settle`, and `result`.

    A good value of a cue differs between targets, so the model gets each cue three times: as it
    is, less its usual value and less its recent one. Circumstances are given as they are. Both
    must be higher on the target, since the fit keeps every weight positive.

    Attributes:
        names: Of the model's inputs.
        hypotheses: The last settled frame's, the likeliest first.
        target: The one of them that is taken for the target, if any.
        learning: How much to learn from it, from 0 to 1.
        baselines: Rows of zeros, of the usual cues and of the recent ones.
        learned: How many frames have been.
        since_found: Seconds since the target was last found again.
    """

    def __init__(
        self,
        model: PresenceModel,
        cue_names: Sequence[str],
        circumstance_names: Sequence[str],
        box: Box,
        cues: Sequence[float],
    ) -> None:
        """Start from the marked box, and its cues on the marked frame.

        A name that the model lacks is ignored, and one that only the model has stays at its mean.
        """
        kinds = "", " less usual", " less recent"
        self.names = [name + kind for kind in kinds for name in cue_names]
        self.names += ["experience", *circumstance_names]
        self._table = np.array([model.inputs.get(name, (0, 1, 0, 0)) for name in self.names], float)
        self._biases = model.biases
        self.baselines = np.array([np.zeros(len(cues)), cues, cues])
        marked = Hypothesis(box, np.array(cues), True, np.empty(0), None, 0.0, math.inf)
        marked.probability = 1.0
        self.hypotheses, self.learning = [marked], 1.0
        self.target: Hypothesis | None = marked
        self.learned, self._reported, self._jumped = 0, True, False
        self._unseen = self._unreported = self._seconds = 0.0
        self.since_found, self._weights = math.inf, MARKED_WEIGHT
        self.advance(DEFAULT_INTERVAL)

    @property
    def sure(self) -> bool:
        return self.target is not None and self.target.probability > SURE

    @property
    def settled(self) -> bool:
        """Whether the target is surely in view, and was not only just found again."""
        return self.sure and self.since_found > SETTLE_SECONDS

    def input(self, name: str) -> float:
        """One of the model's inputs for the target, which there must be."""
        assert self.target
        return float(self.target.inputs[self.names.index(name)])

    def lose(self) -> None:
        """Take the target as long gone."""
        self.hypotheses, self.target, self._reported = [], None, False
        self._unseen = self._unreported = math.inf

    def advance(self, seconds: float, shift: tuple[float, float] = (0.0, 0.0)) -> None:
        """Begin a frame this long after the last, in which the target is expected `shift` on."""
        if seconds > max(PAUSE_SECONDS, PAUSE_INTERVALS * self._seconds):
            self.hypotheses, self.target = [], None
            self._unseen += seconds
        self._seconds, self._shift = seconds, shift
        self._switch = switch_chance(seconds)

    def weigh(
        self,
        box: Box,
        cues: Sequence[float],
        circumstances: Sequence[float] = (),
        *,
        nearby: bool = True,
        evidence: float = 0.0,
        trust: Doubles | None = None,
    ) -> Hypothesis:
        """The odds of a candidate.

        Args:
            box: Where it is.
            cues, circumstances: In the order of their names.
            nearby: Whether it was found about the target's last place.
            evidence: A log likelihood ratio from other sensors.
            trust: For each cue, from 1 for a sound one to 0 for one that now means nothing.
        """
        unmoved = Box(box.x - self._shift[0], box.y - self._shift[1], box.w, box.h)
        parent, continuity, inherited = None, 0.0, 0.0
        for each in self.hypotheses:
            nearness = 1 / (1 + unmoved.distance(each.box) ** 4)
            if nearness * each.probability > inherited:
                parent, continuity, inherited = each, nearness, nearness * each.probability
        prior = self._switch + inherited * (1 - 2 * self._switch)

        values, usual = np.array(cues), self.baselines[1]
        trusted = values if trust is None else usual + trust * (values - usual)
        experience = self.learned / (1 + self.learned)
        inputs = np.concatenate([(trusted - self.baselines).ravel(), (experience, *circumstances)])
        followed = nearby and self.target is not None
        which = 0 if followed else 1
        fitted = min(
            self._biases[which] + _weighted_sum(inputs, self._table, 2 + which), MOST_RATIO
        )
        # Frames that come faster than the usual rate repeat much of each other's evidence.
        ratio = (fitted + evidence) * min(self._seconds / DEFAULT_INTERVAL, 1.0)
        log_odds = math.log(prior / (1 - prior)) + ratio
        return Hypothesis(box, values, followed, inputs, parent, continuity, log_odds, fitted)

    def settle(self, hypotheses: Sequence[Hypothesis], options: PresenceOptions) -> None:
        """End the frame: share the probability out, choose the target, and learn its cues.

        Of hypotheses on one object only the likeliest is kept, and counts as followed if any did.
        """
        last = self.target
        for each in self.hypotheses:
            each.parent = None  # or the chain of all past frames would be kept
        kept = self.hypotheses = []
        own = None
        for each in sorted(hypotheses, key=lambda each: -each.log_odds):
            same = next((other for other in kept if each.box.distance(other.box) < 0.5), each)
            if same is each:
                kept.append(each)
            if each.followed and own is None:
                own = same
        top = max([0.0] + [each.log_odds for each in kept])
        total = math.exp(-top) + sum(math.exp(each.log_odds - top) for each in kept)
        for each in kept:
            each.probability = math.exp(each.log_odds - top) / total

        if kept and kept[0].probability > options.redetect_above:
            self.target = kept[0]
        else:
            self.target = own if own and own.probability >= options.lost_below else None
        self.since_found += self._seconds
        self._unreported += self._seconds
        if (target := self.target) is None:
            self._unseen, self.learning = self._unseen + self._seconds, 0.0
            return
        self._jumped = (
            target is not own or target.parent is not last or target.continuity < CONTINUES
        )
        if self._unseen > 2 * RECENT_SECONDS or (last is not None and target is not own):
            self.since_found = 0.0
        self._unseen, margin = 0.0, target.probability - options.update_above
        self.learning = margin / (1 - options.update_above) if margin > 0 else 0.0
        if self.learning:
            self.learn(target.cues, self.learning**2)

    def learn(self, cues: Doubles, weight: float = 1.0) -> None:
        """Take these as the target's cues on this frame."""
        self.learned += 1
        self._weights += weight
        for row, seconds in (1, USUAL_SECONDS), (2, RECENT_SECONDS):
            running = -math.expm1(-min(self._seconds, 0.1) / seconds)
            rate = weight * max(running, 1 / self._weights)  # A plain mean at first.
            self.baselines[row] += rate * (cues - self.baselines[row])

    def result(
        self, options: PresenceOptions, box: Box | None = None, visible: float = 1.0
    ) -> Result:
        """What to tell the user of the settled frame; `box` is a better one than the target's own.

        The score is the target's probability times `visible`, the chance that enough of it shows.
        A box that has jumped is withheld once, or a controller would take the jump for motion.
        """
        target = self.target
        score = visible * target.probability if target else 0.0
        hidden = target is None or score < options.report_above
        self._reported = not (hidden or (self._jumped and self._reported))
        if target and self._reported:
            self._unreported = 0.0
            return Result(box or target.box, score, clear=self.settled and score > SURE)
        # Half a frame's grace, or rounding would decide on which frame the time is up.
        occluded = self._unreported < OCCLUDED_SECONDS + min(self._seconds, 0.1) / 2
        return Result(None, 0.0, occluded)


def switch_chance(seconds: float) -> float:
    """The chance that the target's presence has changed after so long."""
    return -math.expm1(-2 * SWITCH_RATE * min(max(seconds, 1e-4), 0.1)) / 2
