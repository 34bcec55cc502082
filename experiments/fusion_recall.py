"""How often a saved target is found within a second, later in its footage and in other footage.

It is saved after the first third of a sequence, or its first 300 frames.
"""

import tempfile
from pathlib import Path

import numpy as np

from boost_tracker import create_tracker, load_tracker
from experiments.fit.clips import clips_of
from experiments.fit.episodes import Clip, whole
from experiments.fit.records import run as track
from experiments.inputs import Inputs
from experiments.output import Output

SECOND = 30
"""In frames."""
SCENES = 3
"""Of each kind, for each target."""


def run(inputs: Inputs, output: Output) -> None:
    clips, rows = clips_of(inputs), []
    for name in "fusion", "fusion_net":
        later, foreign = [], []
        with tempfile.TemporaryDirectory() as folder:
            for number, clip in enumerate(clips):
                end, path = min(len(clip.boxes) // 3, 300), Path(folder, "target")
                track(tracker := create_tracker(name), whole(_part(clip, 0, end)))
                tracker.save(path)
                starts = np.linspace(end, len(clip.boxes) - SECOND, SCENES + 1).astype(int)[1:]
                scenes = [_part(clip, start, start + SECOND) for start in starts]
                later += [_outcome(path, each) for each in scenes if not np.isnan(each.boxes).any()]
                others = [clips[(number + 7 * (i + 1)) % len(clips)] for i in range(SCENES)]
                foreign += [_outcome(path, _part(o, 0, SECOND)) for o in others if o is not clip]
        shares = later.count("found") / len(later), later.count("wrong") / len(later)
        taken = 1 - foreign.count("nothing") / len(foreign)
        rows.append([name, len(later), *(f"{s:.3f}" for s in shares), len(foreign), f"{taken:.3f}"])
    header = ["Tracker", "Later scenes", "found", "wrong", "Other footage", "given a box"]
    output.table("fusion_recall", "Finding a saved target", header, rows)


def _part(clip: Clip, start: int, end: int) -> Clip:
    return Clip(clip.name, clip.frames[start:end], clip.boxes[start:end])


def _outcome(path: Path, scene: Clip) -> str:
    """By the first box that is reported."""
    tracker = load_tracker(path)
    for step in whole(scene):
        if box := tracker.update(step.pixels).box:
            return "found" if step.box and box.overlap(step.box) > 0.2 else "wrong"
    return "nothing"
