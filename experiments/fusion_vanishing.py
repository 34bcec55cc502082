"""How the trackers that search the whole frame cope with each way of vanishing."""

from boost_tracker.evaluation.contenders import Contender
from experiments.inputs import Inputs
from experiments.output import Output
from experiments.vanishing import WAYS, measure


def run(inputs: Inputs, output: Output) -> None:
    contenders = [Contender.parse(name) for name in ("fusion", "cascade")]
    rows = [
        [title, name, *(f"{value:.3f}" for value in figures.values())]
        for title, way in WAYS.items()
        for name, figures in measure(way, contenders, inputs.sequences()).items()
    ]
    header = ["The target is", "Tracker", "f", "phantom", "wrong", "recovered"]
    output.table("fusion_vanishing", "Other ways of vanishing", header, rows)
