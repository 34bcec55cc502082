"""Whether options tuned on one sequence, with few labels and no absence, do harm on others."""

import contextlib
import io
from pathlib import Path
from tempfile import TemporaryDirectory

from boost_tracker.cli.main import main
from boost_tracker.evaluation.comparison import differences
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.running import run_sequence
from boost_tracker.evaluation.scoring import Score, against_labels, total
from boost_tracker.sources.label_files import write_labels
from boost_tracker.sources.sequences import Sequence
from boost_tracker.trackers.registry import DEFAULT_TRACKER, options_class
from experiments.inputs import Inputs
from experiments.output import Output

SEQUENCES = (
    *("Lemming", "David", "Girl2", "Tiger1", "BoBoT-A"),
    *("BoBoT-H", "Jumping", "Freeman1", "BlurCar2", "Soccer"),
)
FRAMES = 300
LABEL_STEP = 5
TRIALS = 12


def run(inputs: Inputs, output: Output) -> None:
    sequences, rows = inputs.sequences(*SEQUENCES), []
    defaults = TrackerConfig("defaults", DEFAULT_TRACKER)
    specs = options_class(DEFAULT_TRACKER).specs()
    for sequence in sequences:
        tuned, verdict = _tuned(sequence, inputs.frames or FRAMES, inputs.seeds or TRIALS)
        changes = [f"{k}={v}" for k, v in tuned.options.items() if v != specs[k].default]
        cells = ["-"] * 3
        if changes:
            others = [each for each in sequences if each != sequence]
            found = differences(*_vanishing([tuned, defaults], others))
            cells = [found[key].as_difference() for key in ("f", "phantom", "wrong")]
        rows.append([sequence.name, verdict, ", ".join(changes) or "-", *cells])
        print(*rows[-1], sep=" | ", flush=True)  # The whole table takes minutes.
    header = ["Tuned on", "Result", "Changes", "f on the others", "phantom", "wrong"]
    output.table("tuning_transfer", "Tuned on one sequence, run on the others", header, rows)


def _tuned(sequence: Sequence, frames: int, trials: int) -> tuple[TrackerConfig, str]:
    """What `tune` writes for the first frames, and its last word."""
    labels = sequence.read_labels().rows
    with TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as printed:
        file, out = Path(folder, "labels.csv"), Path(folder, "tuned.yaml")
        with file.open("w", encoding="utf-8", newline="") as text:
            kept = [index for index in range(0, frames, LABEL_STEP) if index in labels]
            write_labels(text, "0", {i: labels[i]._replace(checked=True, drawn=True) for i in kept})
        arguments = sequence.path, "--labels", file, "--trials", trials, "--jobs", 1, "--out", out
        if main(["tune", *map(str, arguments)]):
            raise ValueError(f"tune failed on {sequence.name}")
        verdict = next(line for line in printed.getvalue().splitlines() if "ain " in line[:8])
        return TrackerConfig.parse(str(out)), verdict.rpartition(": ")[2]


def _vanishing(configs: list[TrackerConfig], sequences: list[Sequence]) -> list[Score]:
    outcomes = [run_sequence(configs, sequence, protocol="vanish") for sequence in sequences]
    return [total(against_labels(o, o.runs[config.name]) for o in outcomes) for config in configs]
