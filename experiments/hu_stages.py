"""The share of windows that each stage of the cascade removes, and its share of the time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partialmethod
from time import thread_time
from typing import Any
from unittest.mock import patch

import numpy as np

from boost_tracker.evaluation.running import run_sequence
from boost_tracker.features.windows import CELLS, Scan
from boost_tracker.geometry import Box
from boost_tracker.imaging.crop import SMALLEST_SIDE
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.cascade.gates import ColourGate, Mask, OssGate, VarianceGate
from boost_tracker.trackers.cascade.layout import SIZE_STEP, allowed_steps
from boost_tracker.trackers.cascade.tracker import CascadeTracker
from boost_tracker.trackers.common.haar_classifier import HaarClassifier
from experiments.hu_variants import SEQUENCES, variant
from experiments.inputs import SETTINGS, Inputs
from experiments.output import Output

Method = Callable[..., Any]

_SCALE, _OVERLAP, _OTHER = "Scale", "Overlap and search budget", "Other"
_GATES = {"Variance": VarianceGate, "OSS": OssGate, "Colour": ColourGate}
_WORK = {
    "Classifier": (HaarClassifier, "scores"),
    "Cropping": (Scan, "__init__"),
    "Refining the box": (CascadeTracker, "_refined"),
    "Learning": (CascadeTracker, "_learn"),
}


def count_windows(frame: Frame, box: Box, steps: Iterable[int]) -> float:
    """How many windows, one cell apart, the frame holds at these steps from a box's size."""
    sizes = (box.grown(SIZE_STEP**step) for step in steps)
    return sum(
        CELLS**2 * frame.bounds.area / size.area
        for size in sizes
        if min(size.w, size.h) >= SMALLEST_SIDE and size.w <= frame.width and size.h <= frame.height
    )


class Probe:
    """Watches the stages from outside, so that the tracker carries no counters.

    Attributes:
        seconds: CPU time by stage. A stage that runs inside another counts with the outer one.
        left: The windows left after each stage, and before the first under the key "".
    """

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.left: dict[str, float] = defaultdict(float)
        self.frames = self.lost = 0
        self._watching = False

    @contextmanager
    def attached(self) -> Iterator[None]:
        hooks: list[tuple[Any, str, str, Method]] = [(CascadeTracker, "_step", _OTHER, self._step)]
        hooks += [(gate, "apply", stage, self._gate) for stage, gate in _GATES.items()]
        hooks += [(*method, stage, self._timed) for stage, method in _WORK.items()]
        with ExitStack() as stack:
            for owner, name, stage, hook in hooks:
                hooked = partialmethod(_call, hook, stage, getattr(owner, name))
                stack.enter_context(patch.object(owner, name, hooked))
            yield

    def _step(self, stage: str, step: Method, tracker: CascadeTracker, frame: Frame) -> Any:
        allowed = allowed_steps(tracker.options.motion, tracker._slack)
        self.left[""] += count_windows(frame, tracker._box, range(-50, 50))
        self.left[_SCALE] += count_windows(frame, tracker._box, allowed)
        self._watching, start = True, thread_time()
        result = step(tracker, frame)
        self.seconds[stage] += thread_time() - start
        self._watching = False
        self.frames += 1
        self.lost += result.box is None
        return result

    def _timed(self, stage: str, method: Method, *arguments: Any) -> Any:
        if not self._watching:
            return method(*arguments)
        self._watching, start = False, thread_time()
        result = method(*arguments)
        spent, self._watching = thread_time() - start, True
        self.seconds[stage] += spent
        self.seconds[_OTHER] -= spent
        return result

    def _gate(
        self, stage: str, apply: Method, gate: Any, scan: Scan, alive: Mask, slack: float
    ) -> None:
        if self._watching and isinstance(gate, VarianceGate):
            self.left[_OVERLAP] += np.count_nonzero(alive)
        self._timed(stage, apply, gate, scan, alive, slack)
        if self._watching:
            self.left[stage] += np.count_nonzero(alive)


def _call(instance: Any, hook: Method, stage: str, method: Method, *arguments: Any) -> Any:
    return hook(stage, method, instance, *arguments)


def run(inputs: Inputs, output: Output) -> None:
    for settings in SETTINGS:
        probe = Probe()
        with probe.attached():
            for sequence in inputs.sequences(*SEQUENCES):
                run_sequence([variant("D", settings)], sequence, inputs.frames)
        if not probe.frames:
            raise ValueError("timing the stages takes at least two frames")
        total, before = sum(probe.seconds.values()), probe.left[""]
        rows = [["Laid out", f"{before / probe.frames:,.0f}", "", "", ""]]
        for stage in (_SCALE, _OVERLAP, *_GATES, *_WORK, _OTHER):
            windows = times = ["", ""]
            if stage in probe.left:
                left = probe.left[stage]
                windows = [f"{left / probe.frames:,.0f}", f"{1 - left / max(before, 1):.1%}"]
                before = left
            if stage in probe.seconds:
                spent = probe.seconds[stage]
                times = [f"{1e3 * spent / probe.frames:.3f}", f"{spent / total:.0%}"]
            rows.append([stage, *windows, *times])
        title = (
            f"Variant D ({settings}), for each frame: {1e3 * total / probe.frames:.2f} "
            f"ms of CPU, lost on {probe.lost / probe.frames:.0%} of the frames"
        )
        header = ["Stage", "Windows left", "Removed", "ms", "Share of time"]
        output.table(f"hu_stages_{settings}", title, header, rows)
