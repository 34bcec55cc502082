"""What each part of `fusion` adds on the tuning footage: the tracker without one at a time.

Nothing is fitted again. A cue that is taken out stays at its mean.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

from boost_tracker import create_tracker
from boost_tracker.evaluation.metrics import accuracy, mean
from boost_tracker.trackers.fusion.camera_motion import CameraFlow, CameraMotion
from boost_tracker.trackers.fusion.distractors import Distractors
from boost_tracker.trackers.fusion.experts.outline import Outline
from boost_tracker.trackers.fusion.visibility import Visibility
from experiments.fit.clips import clips_of
from experiments.fit.episodes import Clip, whole
from experiments.fit.records import run as track
from experiments.inputs import Inputs
from experiments.output import Output

FIGURES = "auc", "phantom", "wrong"


class Without(NamedTuple):
    """Options to give, methods to replace as (class, name, answer), and cues to take out."""

    options: tuple[tuple[str, object], ...] = ()
    methods: tuple[tuple[type, str, object], ...] = ()
    cues: Callable[[str], bool] = lambda name: False


WITHOUT = {
    "nothing": Without(),
    "the camera's motion": Without(methods=((CameraFlow, "to", CameraMotion()),)),
    "the outline": Without(methods=((Outline, "refine", None),)),
    "the pixel classifier": Without(options=(("use_pixels", False),)),
    "the boosted identity": Without(cues=lambda name: name.startswith("boosted")),
    "distractor tracks": Without(methods=((Distractors, "observe", None),)),
    "visibility": Without(methods=((Visibility, "of", 1.0),)),
}


def run(inputs: Inputs, output: Output) -> None:
    ablate("fusion", WITHOUT, inputs, output)


def ablate(name: str, variants: dict[str, Without], inputs: Inputs, output: Output) -> None:
    clips, rows = clips_of(inputs), []
    for title, without in variants.items():
        figures = [_figures(name, without, clip) for clip in clips]
        rows.append([title, *(f"{mean(each[key] for each in figures):.3f}" for key in FIGURES)])
    output.table(f"{name}_ablation", "One part off at a time", ["Without", *FIGURES], rows)


def _figures(name: str, without: Without, clip: Clip) -> dict[str, float]:
    tracker = create_tracker(name, **dict(without.options))
    inputs = tracker.presence_model.inputs
    kept = {cue: row for cue, row in inputs.items() if not without.cues(cue)}
    tracker.presence_model = tracker.presence_model._replace(inputs=kept)
    with ExitStack() as stack:
        for kind, method, answer in without.methods:
            stack.enter_context(patch.object(kind, method, lambda *_, answer=answer, **__: answer))
        outcome = track(tracker, whole(clip))
    return accuracy(outcome.boxes, outcome.truth)
