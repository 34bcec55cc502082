"""What a slow, noisy detector adds on `robot_sequences`. It is made from the labels."""

import numpy as np

from boost_tracker import Box, create_tracker
from boost_tracker.evaluation.metrics import accuracy, mean
from boost_tracker.trackers.common.context import NO_CONTEXT, Context
from boost_tracker.trackers.common.frame_clock import DEFAULT_INTERVAL
from boost_tracker.trackers.fusion.pose import Pose
from experiments.fit.clips import clips_of
from experiments.fit.episodes import Clip
from experiments.fusion_ablation import FIGURES
from experiments.inputs import Inputs
from experiments.output import Output

EVERY, LATE = 6, 3
"""In frames."""
NOISE = 0.05
"""Of its boxes' places and sizes, in their sides."""
MISSED, OTHERS = 0.1, 3
"""The chance that it misses the target, and its boxes on other places in each frame."""


def run(inputs: Inputs, output: Output) -> None:
    clips = [c for c in clips_of(inputs) if (inputs.data / "robot_sequences" / c.name).is_dir()]
    rows = []
    for title, detector in ("none", False), ("slow and noisy", True):
        figures = [accuracy(_tracked(clip, detector), clip.boxes) for clip in clips]
        rows.append([title, *(f"{mean(each[key] for each in figures):.3f}" for key in FIGURES)])
    output.table("fusion_detector", "With a detector's boxes", ["Detector", *FIGURES], rows)


def _tracked(clip: Clip, detector: bool) -> np.ndarray:
    tracker, random = create_tracker("fusion"), np.random.default_rng(0)
    boxes = [known := tracker.init(clip.frames[0], clip.boxes[0])]
    for index in range(1, len(clip.boxes)):
        context = NO_CONTEXT
        if detector and index % EVERY == 0:
            present = not np.isnan(clip.boxes[index - LATE, 0])
            known = Box(*clip.boxes[index - LATE].tolist()) if present else known
            places = random.uniform(0, clip.frames.shape[2:0:-1], (OTHERS, 2)).tolist()
            found = [Box.around(x, y, known.w, known.h) for x, y in places]
            if present and random.random() > MISSED:
                found.append(Pose.of(known).changed(*random.normal(0, NOISE, 4).tolist()).box)
            context = Context(detections=tuple(found), detections_age=LATE * DEFAULT_INTERVAL)
        boxes.append(tracker.update(clip.frames[index], context=context).box or (np.nan,) * 4)
    return np.array(boxes)
