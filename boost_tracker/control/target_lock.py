"""Which target a robot may move after, and when."""

import math
from collections.abc import Callable

from boost_tracker.control.options import LockOptions

LONG_LOSS = 3.0
"""Seconds with no sighting, after which the next must be confirmed."""
CONFIRMATION = 0.3
"""Seconds for which it must then hold `resume_score`."""


class TargetLock:
    """Holds on to the target that the tracker has at `enable`, seen or not, and to no other.

    If the tracker has none then, it takes the next. Times are seconds on any steady clock.
    """

    def __init__(
        self, options: LockOptions, on_disable: Callable[[str], object] = lambda why: None
    ) -> None:
        """`on_disable` is told why, whenever the lock disables itself."""
        self.options, self.enabled = options, False
        self._on_disable = on_disable
        self._has_target = False
        self._id: str | None = None
        self._seen_at = self._enabled_at = -math.inf
        self._sure_since = math.inf

    def enable(self, enabled: bool, now: float) -> None:
        """Start or stop. Enabling it again changes nothing."""
        if enabled != self.enabled:
            self.enabled, self._enabled_at = enabled, now

    def see(self, id: str, score: float, now: float) -> bool:
        """Take a sighting of the tracker's primary target. Whether the robot may move after it."""
        self.check(now)
        if self._id not in (id, None):
            self.forget(f"the target was replaced by {id!r}")
        if not self._has_target:
            self._seen_at = now
        self._has_target, self._id = True, id
        if now - self._seen_at > LONG_LOSS:
            sure = score >= self.options.resume_score
            self._sure_since = min(self._sure_since, now) if sure else math.inf
            if self.enabled and now - self._sure_since < CONFIRMATION:
                return False
        self._seen_at, self._sure_since = now, math.inf
        return self.enabled

    def miss(self) -> None:
        """Take a frame without the target."""
        self._sure_since = math.inf

    def expect(self) -> None:
        """The tracker has a target that is out of sight, and may never have been seen here."""
        if not self._has_target:
            self._has_target, self._seen_at = True, -math.inf

    def forget(self, why: str, id: str | None = None) -> None:
        """The target, or the one with this id, is gone for good."""
        if self._has_target and (id is None or self._id in (id, None)):
            self._has_target, self._id = False, None
            self._disable(why)

    def check(self, now: float) -> None:
        """Give up, if it is time to."""
        if 0 < self.options.give_up_after < now - max(self._seen_at, self._enabled_at):
            self._disable("the target was gone for longer than give_up_after")

    def _disable(self, why: str) -> None:
        if self.enabled:
            self.enabled = False
            self._on_disable(why)
