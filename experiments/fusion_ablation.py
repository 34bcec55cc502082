"""What each part of `fusion` adds: the tracker with one part at a time switched off."""

from boost_tracker.evaluation.contenders import Contender
from boost_tracker.evaluation.metrics import accuracy, mean
from boost_tracker.evaluation.running import run_sequence
from experiments.inputs import Inputs
from experiments.output import Output
from experiments.vanishing import covered, measure

WITHOUT = {
    "nothing": {},
    "the pixel classifier": {"use_pixels": False},
    "the size filters": {"use_size": False},
    "colour in placing the box": {"colour_share": 0},
    "the slow filter in placing the box": {"slow_share": 0},
    "the search": {"search_looks": 0},
    "scouting": {"scout_every": 0},
    "withholding doubtful boxes": {"report_above": 0},
}


def run(inputs: Inputs, output: Output) -> None:
    contenders = [Contender(name, "fusion", options) for name, options in WITHOUT.items()]
    plain: dict[str, list[dict[str, float]]] = {name: [] for name in WITHOUT}
    for sequence in inputs.sequences():
        outcome = run_sequence(contenders, sequence, inputs.frames)
        for name, result in outcome.runs.items():
            plain[name].append(accuracy(result.boxes, outcome.truth))
    hidden = measure(covered, contenders, inputs.sequences())
    ours, staged = ("auc", "phantom", "wrong"), ("phantom", "recovered")
    rows = [
        [name]
        + [f"{mean(row[key] for row in plain[name]):.3f}" for key in ours]
        + [f"{hidden[name][key]:.3f}" for key in staged]
        for name in WITHOUT
    ]
    header = ["Without", *ours, *(f"covered: {key}" for key in staged)]
    output.table("fusion_ablation", "One part off at a time", header, rows)
