"""Whether `fusion`'s score is the chance of an overlap above 0.5."""

import numpy as np

from boost_tracker.evaluation.contenders import Contender
from boost_tracker.evaluation.metrics import HIT_OVERLAP, has_box, overlaps
from boost_tracker.evaluation.running import run_sequence
from experiments.inputs import Inputs
from experiments.output import Output

EDGES = np.array([0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95])
FEWEST_FRAMES = 30
"""A bin with fewer is left out of the plot."""


def run(inputs: Inputs, output: Output) -> None:
    kept_out = inputs.kept_out()
    splits: dict[str, list[np.ndarray]] = {}
    for sequence in inputs.sequences():
        outcome = run_sequence([Contender.parse("fusion")], sequence, inputs.frames)
        result = outcome.runs["fusion"]
        hits = overlaps(result.boxes, outcome.truth) > HIT_OVERLAP
        pairs = np.column_stack([result.scores, hits])[1:][has_box(result.boxes[1:])]
        splits.setdefault("check" if sequence.name in kept_out else "tune", []).append(pairs)
    rows = []
    with output.plot("fusion_calibration", panel=(5, 4)) as axes:
        axis = axes[0, 0]
        axis.plot([0, 1], [0, 1], ":", color="grey")
        for split, parts in sorted(splits.items(), reverse=True):
            pairs = np.vstack(parts)
            which = np.digitize(pairs[:, 0], EDGES)
            bins = [pairs[which == each] for each in np.unique(which)]
            gap = sum(abs((each[:, 0] - each[:, 1]).sum()) for each in bins) / len(pairs)
            rows.append([split, len(pairs), *(f"{v:.3f}" for v in (*pairs.mean(axis=0), gap))])
            shown = [each.mean(axis=0) for each in bins if len(each) >= FEWEST_FRAMES]
            axis.plot(*np.reshape(shown, (-1, 2)).T, "o-", label=f"{split} sequences")
        axis.set(xlabel="score", ylabel="share of frames with overlap above 0.5")
        axis.legend()
    header = ["Split", "Reported frames", "Mean score", "Share of hits", "Mean gap in a bin"]
    output.table("fusion_calibration", "The score against the share of hits", header, rows)
