"""Hu et al., Table 1: the frames with overlap above 0.5, for HBT and variants A to D."""

import numpy as np

from boost_tracker.evaluation.metrics import accuracy
from boost_tracker.evaluation.running import run_sequence
from experiments.hu_variants import SEQUENCES, VARIANTS, variant
from experiments.inputs import SETTINGS, Inputs
from experiments.output import Output

PAPER = np.array(
    [
        [666, 1321, 1328, 505, 1328],
        [896, 1094, 1112, 460, 1278],
        [601, 417, 568, 186, 601],
        [403, 394, 199, 403, 403],
        [304, 304, 304, 304, 304],
    ]
)
"""A row for each of SEQUENCES and a column for each of VARIANTS."""


def run(inputs: Inputs, output: Output) -> None:
    sequences, seeds = inputs.sequences(*SEQUENCES), inputs.seeds or 3
    for settings in SETTINGS:
        configs = [variant(name, settings, seed) for seed in range(seeds) for name in VARIANTS]
        frames, counts = [], []
        for sequence in sequences:
            outcome = run_sequence(configs, sequence, inputs.frames)
            # The paper does not count the frame on which the target is marked.
            truth = outcome.truth[1:]
            frames.append(len(truth))
            counts.append([accuracy(r.boxes[1:], truth)["hits"] for r in outcome.runs.values()])
        hits = np.reshape(counts, (len(sequences), seeds, len(VARIANTS)))
        sums = hits.sum(axis=0)
        rows = [
            [name, count, *(f"{a:.0f} ({b})" for a, b in zip(ours.mean(0), theirs, strict=True))]
            for name, count, ours, theirs in zip(
                (*SEQUENCES, "Sum"),
                (*frames, sum(frames)),
                (*hits, sums),
                (*PAPER, PAPER.sum(axis=0)),
                strict=True,
            )
        ]
        rows.append(["Range of the sum", "", *(f"{each.min()}–{each.max()}" for each in sums.T)])
        title = f"Hits ({settings}): the mean of {seeds} seeds, and in brackets the paper's"
        output.table(f"hu_table1_{settings}", title, ["Sequence", "Frames", *VARIANTS], rows)
