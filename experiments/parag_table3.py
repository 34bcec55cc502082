"""Parag et al., Table 3 and Figures 3 and 4, on public footage; and what each addition is worth."""

import numpy as np

from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import Floats, accuracy, has_box, ious, mean
from boost_tracker.evaluation.running import Outcome, run_sequence
from boost_tracker.options import Value
from experiments.inputs import SETTINGS, Inputs, configured
from experiments.output import Output

PROPOSED, BASELINES = "adaptive_linear", ("mean_shift", "ensemble")
TRACKERS = (*BASELINES, PROPOSED)
ON_OBJECT = 0.75
STRIPS = ("David", "Lemming", "VOTLT_car9")
"""A change of light, an occlusion and a car in traffic, as in the paper's figures."""
CHANGES: tuple[tuple[str, str, Value], ...] = (
    ("published", "n_learners", 1),
    ("defaults", "n_learners", 1),
    ("defaults", "n_learners", 8),
    ("defaults", "use_likelihood", False),
    ("defaults", "use_edges", False),
    ("defaults", "use_products", False),
    ("defaults", "balance_classes", False),
    ("defaults", "graded", False),
    ("defaults", "keep_first", False),
    ("defaults", "keep_offset", 0.0),
    ("defaults", "reject_outliers", True),
    ("defaults", "scale_rate", 0.0),
    ("defaults", "lost_below", 0.0),
)


def tracked(boxes: Floats, truth: Floats) -> int:
    """The paper's count: frames in which under a quarter of the box is off the target's label."""
    iou, area = ious(boxes, truth), boxes[:, 2:].prod(axis=1)
    shared = iou * (area + truth[:, 2:].prod(axis=1)) / (1 + iou)
    return int((shared > ON_OBJECT * area).sum())


def run(inputs: Inputs, output: Output) -> None:
    configs = [configured(f"{t}, {s}", t, s) for s in SETTINGS for t in TRACKERS]
    variants = [
        configured(f"{settings}, {key}={str(value).lower()}", PROPOSED, settings, **{key: value})
        for settings, key, value in CHANGES
    ]
    outcomes = {}
    for sequence in inputs.sequences():
        outcome = run_sequence(configs + variants, sequence, inputs.frames)
        outcomes[sequence.name] = outcome
        for settings in SETTINGS if sequence.name in STRIPS else ():
            labels = {f"{t}, {settings}": t for t in (PROPOSED, *BASELINES)}
            output.strip(f"parag_strip_{sequence.name}_{settings}", sequence, outcome, labels)
    _counts(output, outcomes, configs)
    _figures(output, "parag_trackers", list(outcomes.values()), configs)
    _figures(output, "parag_variants", list(outcomes.values()), variants)


def _counts(output: Output, outcomes: dict[str, Outcome], configs: list[TrackerConfig]) -> None:
    names = [c.name for c in configs]
    counts = np.array(
        [
            [
                has_box(o.truth).sum(),
                *(tracked(o.runs[n].boxes[o.labelled], o.truth) for n in names),
            ]
            for o in outcomes.values()
        ]
    )
    by_settings = counts[:, 1:].reshape(len(counts), len(SETTINGS), len(TRACKERS))
    lead = by_settings[..., -1:] - by_settings
    rows: list[list[object]] = [[name, *row] for name, row in zip(outcomes, counts, strict=True)]
    rows += [
        ["Sum", *counts.sum(axis=0)],
        ["Mean share", "", *(f"{s:.0%}" for s in (counts[:, 1:] / counts[:, :1]).mean(axis=0))],
        [f"Sequences with {PROPOSED} ahead", "", *(lead > 0).sum(axis=0).ravel()],
        [f"Sequences with {PROPOSED} behind", "", *(lead < 0).sum(axis=0).ravel()],
    ]
    title = "Frames in which less than a quarter of the box is off the target"
    output.table("parag_table3", title, ["Sequence", "Frames", *names], rows)


def _figures(
    output: Output, name: str, outcomes: list[Outcome], configs: list[TrackerConfig]
) -> None:
    rows = []
    for each in configs:
        scores = [_scores(o.runs[each.name].boxes[o.labelled], o.truth) for o in outcomes]
        rows.append([each.name, *(f"{mean(column):.3f}" for column in np.transpose(scores))])
    header = ["Tracker", "auc", "Wrong box", "Lost while absent", "Lost while present"]
    output.table(name, f"Means over {len(outcomes)} sequences", header, rows)


def _scores(boxes: Floats, truth: Floats) -> list[float]:
    figures, lost = accuracy(boxes, truth), ~has_box(boxes)
    return [figures["auc"], figures["wrong"], 1 - figures["phantom"], mean(lost[has_box(truth)])]
