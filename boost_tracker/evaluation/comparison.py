"""Which of two trackers is better, if the labels can tell."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from boost_tracker.evaluation.scoring import Score
from boost_tracker.evaluation.uncertainty import Estimate, estimate

RANKED_BY = "f"


@dataclass(frozen=True)
class Comparison:
    """`differences` are the leader's figures less the other's. `doubt` is why it may not lead."""

    leader: str
    other: str
    differences: dict[str, Estimate]
    doubt: str

    def __str__(self) -> str:
        lead = self.differences[RANKED_BY]
        figure = "" if math.isnan(lead.value) else f"{RANKED_BY} {lead.as_difference()}, "
        if self.doubt:
            return f"{self.leader} and {self.other} are too close to tell: {figure}{self.doubt}."
        noisy = [
            key
            for key, each in self.differences.items()
            if abs(each.value) > 0 and not each.beyond_noise
        ]
        rest = f" Within noise: {', '.join(noisy)}." * bool(noisy)
        return f"{self.leader} is ahead of {self.other}: {figure}beyond noise.{rest}"


def compare(totals: Mapping[str, Score], confirmed: bool) -> list[Comparison]:
    """The best tracker against each other, and each against the next.

    `confirmed` says that some labels are a tracker's confirmed boxes.
    """
    scored = [name for name, score in totals.items() if score.tallies]
    ranking = sorted(scored, key=lambda name: -totals[name].figures[RANKED_BY])
    pairs = dict.fromkeys([*((ranking[0], other) for other in ranking[1:]), *pairwise(ranking)])
    comparisons = []
    for leader, other in pairs:
        found = differences(totals[leader], totals[other])
        comparisons.append(Comparison(leader, other, found, _doubt(found, confirmed)))
    return comparisons


def differences(one: Score, other: Score) -> dict[str, Estimate]:
    """Each figure that is a share of labelled frames: `one`'s less `other`'s."""
    return {key: estimate(tallies, other.tallies[key]) for key, tallies in one.tallies.items()}


def _doubt(found: Mapping[str, Estimate], confirmed: bool) -> str:
    if math.isnan(found[RANKED_BY].value):
        return "too few boxes were drawn, and confirmed ones favour the tracker that drafted them"
    if not found[RANKED_BY].beyond_noise:
        return "within noise"
    # People draw where the drafting tracker fails and confirm where it does not. So drawn boxes
    # count against it and hits count for it, and the truth lies between the two.
    if confirmed and found["sr50"].value < 0:
        return "on drawn boxes, but it has fewer hits once the confirmed ones count"
    return ""
