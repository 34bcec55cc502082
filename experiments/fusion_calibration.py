"""How often `fusion`'s box is on the target, against its score, on the tuning footage."""

from itertools import pairwise

import numpy as np

from boost_tracker import create_tracker
from boost_tracker.geometry import iou
from experiments.fit.clips import clips_of
from experiments.fit.episodes import whole
from experiments.fit.records import OFF, ON
from experiments.fit.records import run as track
from experiments.inputs import Inputs
from experiments.output import Output

EDGES = 0.0, 0.7, 0.8, 0.9, 0.95, 1.01


def run(inputs: Inputs, output: Output) -> None:
    runs = [track(create_tracker("fusion"), whole(clip)) for clip in clips_of(inputs)]
    scores = np.concatenate([each.scores for each in runs])
    right = np.concatenate([iou(each.boxes.T, each.truth.T) > (OFF + ON) / 2 for each in runs])
    rows = []
    for low, high in pairwise(EDGES):
        if (chosen := (scores > low) & (scores <= high)).any():
            rows.append(
                [f"{scores[chosen].mean():.2f}", chosen.sum(), f"{right[chosen].mean():.2f}"]
            )
    header = ["Mean score", "Frames", "On the target"]
    output.table("fusion_calibration", "The score against the share of right boxes", header, rows)
