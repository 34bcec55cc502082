"""Hu et al., Figure 5 (centre errors of variants A to D) and Figure 4 (frames of D and HBT)."""

from boost_tracker.evaluation.metrics import centre_errors
from boost_tracker.evaluation.running import run_sequence
from experiments.hu_variants import VARIANTS, variant
from experiments.inputs import SETTINGS, Inputs
from experiments.output import Output

SEQUENCES = ("Lemming", "Liquor")
"""Two of Figure 5's four."""


def run(inputs: Inputs, output: Output) -> None:
    sequences = inputs.sequences(*SEQUENCES)
    with output.plot("hu_figure5", len(SETTINGS), len(sequences), (7, 3.5)) as axes:
        for settings, row in zip(SETTINGS, axes, strict=True):
            configs = {name: variant(name, settings) for name in VARIANTS}
            for sequence, axis in zip(sequences, row, strict=True):
                outcome = run_sequence(configs.values(), sequence, inputs.frames)
                for name in "ABCD":
                    boxes = outcome.runs[configs[name].name].boxes
                    axis.plot(centre_errors(boxes, outcome.truth), label=name, linewidth=0.8)
                axis.set_title(f"{sequence.name}, {settings} (a gap is a loss)")
                axis.set(xlabel="frame", ylabel="centre error, pixels", xlim=(0, len(boxes)))
                axis.legend(loc="upper right")
                labels = {configs[name].name: name for name in ("D", "HBT")}
                output.strip(f"hu_figure4_{sequence.name}_{settings}", sequence, outcome, labels)
