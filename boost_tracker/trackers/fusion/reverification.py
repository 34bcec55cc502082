"""Second thoughts after a re-detection: the true target may yet turn up elsewhere.

The fitted cues cannot raise them, since most of them soon learn whatever was found. The slow filter
can, if it learns nothing until what was found has matched it well.
"""

from boost_tracker.trackers.common.presence import Presence
from boost_tracker.trackers.fusion.patch import Candidate

VERIFIED = 0.7
"""The share of its usual peak at which the slow filter vouches for what was found."""
LEAST_SECONDS, MOST_SECONDS = 4.0, 30.0
"""Another candidate may challenge it for at least so long, and at most."""
LEAD, ODDS, MOST_ODDS = 1.15, 12.0, 4.0
"""By what factor a challenger's peak must be higher, its log odds for each unit beyond that, and
the most that it gets."""
RATE = 0.03
"""The share of the usual peak that a frame renews."""


class Reverification:
    """Holds what was found against the slow filter's usual peak.

    Attributes:
        verified: Whether long-term memories may learn what is followed.
        open: Whether it may be challenged.
    """

    def __init__(self) -> None:
        self.verified, self.open = True, False
        self._usual, self._peak, self._frames = 0.0, 1.0, 0

    def update(self, target: Candidate | None, presence: Presence) -> None:
        since = presence.since_found
        if target:
            self._peak = max(_slow_peak(target), 0.05)
            matches = self._peak > VERIFIED * self._usual
            self.verified = (self.verified and since > 0) or matches or since > MOST_SECONDS
            if self.verified and presence.settled:
                self._frames += 1
                self._usual += max(RATE, 1 / self._frames) * (self._peak - self._usual)
        self.open = target is not None and (since < LEAST_SECONDS or not self.verified)

    def odds(self, candidate: Candidate) -> float:
        """The log likelihood ratio of a search's candidate, as a challenger."""
        lead = _slow_peak(candidate) / self._peak - LEAD
        return min(max(ODDS * lead, 0.0), MOST_ODDS) if self.open else 0.0


def _slow_peak(candidate: Candidate) -> float:
    return float(candidate.patch.maps["slow"][candidate.at])
