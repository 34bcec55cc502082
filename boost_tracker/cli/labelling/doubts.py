"""Where a person's check is worth the most."""

import re
from collections.abc import Iterable, Mapping

from boost_tracker.cli.labelling.drafts import CONFIRMED_LOST, DRAFT, LOST
from boost_tracker.sources.labels import Label

_LOSS = re.compile(b"[%c%c]+" % (LOST, CONFIRMED_LOST))


def least_sure(
    rows: Mapping[int, Label], kinds: bytes, seen: Iterable[int], spacing: int
) -> int | None:
    """The draft with the lowest score, or None if there is none to look at.

    A stretch in which the tracker is lost counts once, at its start, unless part of it is checked.
    Boxes within `spacing` frames of one that was `seen` are passed over, as they share its cause.
    """
    seen = set(seen)
    near = {frame + offset for frame in seen for offset in range(-spacing, spacing + 1)}
    boxes = [frame for frame, kind in enumerate(kinds) if kind == DRAFT and frame not in near]
    losses = [run.start() for run in _LOSS.finditer(kinds) if CONFIRMED_LOST not in run[0]]
    candidates = boxes + [frame for frame in losses if frame not in seen]
    return min(candidates, key=lambda frame: rows[frame].score, default=None)
