"""Sharing the trackers of a frame among cores, once they are enough work to pay for it."""

import itertools
import os
import time
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from boost_tracker.imaging.frame import Frame
from boost_tracker.targets.helper import Helper
from boost_tracker.trackers.base import Result

CORES = min(len(os.sched_getaffinity(0)), 4) if hasattr(os, "memfd_create") else 1
WORTH_A_CORE = 0.003
"""Seconds of work a frame for which one more process, and its memory, is worth having."""
COPY_RATE = 4e9
"""Bytes a second, as a low guess. Each helper needs its copy of the frame."""
SMOOTHING = 0.05


class Away(NamedTuple):
    """Stands in for a tracker that a helper keeps."""

    helper: Helper
    key: int

    def confidence_map(self) -> NDArray[np.uint8]:
        """Empty if the helper has failed; the next update deals with that."""
        try:
            return np.asarray(self.helper.call("confidence_map", self.key))
        except OSError:
            return np.zeros((0, 0), np.uint8)


class Holder(Protocol):
    tracker: Any
    """A tracker, or `Away`."""


HolderT = TypeVar("HolderT", bound=Holder)


class Workers(Generic[HolderT]):
    """Moves trackers to helpers and back, whole, so that their results stay the same.

    No frame waits for a helper to start, and at most one tracker moves in a frame.
    """

    def __init__(self, replace: Callable[[HolderT], None], warn: Callable[[str], object]) -> None:
        """`replace` gives a holder a new tracker, when its helper has failed."""
        self._replace, self._warn = replace, warn
        self._helpers: list[Helper] = []
        self._keys = itertools.count()
        self._cost = 0.0
        """Seconds for one update, smoothed."""
        self._failed = False

    def update(self, holders: Sequence[HolderT], frame: Frame, cores: int = 0) -> list[Result]:
        """Each tracker's result. `holders` must include all that are away and still wanted."""
        results: dict[HolderT, Result] = {}
        try:
            self._arrange(holders, min(cores or self._worthwhile(holders, frame), len(holders)))
            away = [(helper, _kept_by(helper, holders)) for helper in self._helpers if helper.ready]
            for helper, kept in away:
                helper.send_frame(frame, [holder.tracker.key for holder in kept])
            results |= self._update_here(_kept_by(None, holders), frame)
            for helper, kept in away:
                results |= zip(kept, helper.receive(), strict=True)
        except OSError as error:
            self._warn(f"A helper process failed, so all targets are on one core now: {error}")
            self._failed = True
            self.close()
            for holder in holders:
                if isinstance(holder.tracker, Away):
                    self._replace(holder)
            results |= self._update_here([each for each in holders if each not in results], frame)
        return [results[holder] for holder in holders]

    def close(self) -> None:
        """End the helpers. The trackers that they keep are lost."""
        while self._helpers:
            self._helpers.pop().close()

    def _update_here(self, holders: list[HolderT], frame: Frame) -> dict[HolderT, Result]:
        started = time.thread_time()
        results = {holder: holder.tracker.update(frame) for holder in holders}
        if holders:
            self._cost += SMOOTHING * ((time.thread_time() - started) / len(holders) - self._cost)
        return results

    def _worthwhile(self, holders: Sequence[HolderT], frame: Frame) -> int:
        """The cores for this work. One that is in use stays until the work has halved."""
        shares = self._cost * len(holders) / (WORTH_A_CORE + 2 * frame.pixels.nbytes / COPY_RATE)
        return min(1 + min(max(len(self._helpers), int(shares)), int(2 * shares)), CORES)

    def _arrange(self, holders: Sequence[HolderT], cores: int) -> None:
        """Take one step toward equal shares on so many cores."""
        wanted = 0 if self._failed or CORES == 1 else max(cores - 1, 0)
        here = _kept_by(None, holders)
        if len(self._helpers) > wanted:
            if kept := _kept_by(self._helpers[-1], holders):
                _fetch(kept[0])
            if len(kept) < 2:
                self._helpers.pop().close()
        elif len(self._helpers) < wanted and here:
            self._helpers.append(Helper(type(here[0].tracker).__module__))
        elif shares := {each: _kept_by(each, holders) for each in self._helpers if each.ready}:
            ranked = sorted(shares, key=lambda helper: len(shares[helper]))
            if len(here) > len(shares[ranked[0]]) + 1:
                stand_in = Away(ranked[0], next(self._keys))
                stand_in.helper.call("keep", stand_in.key, here[-1].tracker)
                here[-1].tracker = stand_in
            elif len(here) < len(shares[ranked[-1]]):
                _fetch(shares[ranked[-1]][0])


def _kept_by(helper: Helper | None, holders: Sequence[HolderT]) -> list[HolderT]:
    """Those whose tracker is with this helper, or for None in this process."""
    return [holder for holder in holders if getattr(holder.tracker, "helper", None) is helper]


def _fetch(holder: Holder) -> None:
    holder.tracker = holder.tracker.helper.call("give_back", holder.tracker.key)
