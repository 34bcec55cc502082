"""Whether labels made by the manual's recipe rank trackers as the true labels do.

A script stands in for the person: it draws the benchmark's box, and confirms a draft whose IoU
with that is above 0.5.
"""

from dataclasses import replace
from itertools import islice

from boost_tracker.evaluation.comparison import compare
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import HIT_IOU
from boost_tracker.evaluation.running import Outcome, Runner, footage_of, run_sequence
from boost_tracker.evaluation.scoring import against_labels
from boost_tracker.sources.labels import Label
from boost_tracker.sources.sequences import Sequence
from experiments.inputs import Inputs
from experiments.output import Output

SEQUENCES = ("David", "Girl2", "Tiger1", "BoBoT-H", "Jumping")
TRACKERS = ("fusion", "cascade", "adaptive_linear")
"""The first one drafts."""
STEP = 10
RECIPES = {"draw every third": 3 * STEP, "draw only where wrong": None}
"""The frames between boxes that are drawn however good the draft is."""


def run(inputs: Inputs, output: Output) -> None:
    configs, rows = [TrackerConfig.parse(name) for name in TRACKERS], []
    for sequence in inputs.sequences(*SEQUENCES):
        outcome = run_sequence(configs, sequence, inputs.frames)
        true = {name: score.figures["f"] for name, score in _scores(outcome).items()}
        for recipe, labels in _labelled(sequence, configs[0], inputs.frames).items():
            found = compare(_scores(replace(outcome, labels=labels)), confirmed=True)
            called = [true[each.leader] > true[each.other] for each in found if not each.doubt]
            drawn = sum(bool(label and label.drawn) for label in labels)
            counts = sum(called), len(found) - len(called), len(called) - sum(called)
            rows.append([sequence.name, recipe, drawn, *counts])
    header = ["Sequence", "Recipe", "Drawn", "Pairs right", "Too close to tell", "Pairs wrong"]
    output.table("label_recipe", "Rankings from a few labels", header, rows)


def _scores(outcome: Outcome) -> dict:
    return {name: against_labels(outcome, result) for name, result in outcome.runs.items()}


def _labelled(
    sequence: Sequence, drafter: TrackerConfig, frames: int | None
) -> dict[str, list[Label | None]]:
    """For each recipe, each frame's label. Drafting starts anew from each drawn box."""
    labels: dict[str, list[Label | None]] = {recipe: [] for recipe in RECIPES}
    runners: dict[str, Runner] = {}
    for index, (frame, truth) in enumerate(islice(footage_of(sequence), frames)):
        for recipe, every in RECIPES.items():
            draft = label = None
            if index:
                runners[recipe].step(frame)
                draft = runners[recipe].box
            if index % STEP == 0 and truth:
                right = draft and truth.box and draft.overlap(truth.box) > HIT_IOU
                if right and not (every and index % every == 0):
                    label = Label(draft, checked=True, drawn=False)
                else:
                    label = Label(truth.box, checked=True, drawn=True)
                    if truth.box:
                        runners[recipe] = Runner(drafter, frame, truth.box)
            labels[recipe].append(label)
    return labels
