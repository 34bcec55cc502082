"""`boost-tracker tune`: better options for the user's footage, if there are any."""

import time
from argparse import Namespace
from contextlib import suppress
from functools import partial
from typing import Any

from boost_tracker.cli import inputs
from boost_tracker.cli.console import complain, progress, warn
from boost_tracker.cli.outputs import TUNED_TITLE, check_outputs, replacing
from boost_tracker.evaluation.clips import Clip, ClipScore, parted
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import mean
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.extras import require
from boost_tracker.parameter_files import format_parameters
from boost_tracker.trackers.registry import options_class

FILE_VERSION = 1
MIN_GAIN = 0.005
"""A smaller gain on the held-out footage is taken for chance."""

Scores = dict[Clip, ClipScore]


def run(arguments: Namespace) -> int:
    deadline = time.time() + arguments.budget
    check_outputs(arguments, "out")
    require("tune", "optuna")
    from boost_tracker.evaluation.tuning import Search

    parameters, metric = inputs.parameters(arguments), arguments.metric
    base = inputs.contender(arguments.tracker, parameters)
    searched, held = _clips(arguments)
    base.create()  # Kernels compile once here, not in every worker.
    with Workers(arguments.jobs, arguments.scheduler) as workers:
        on_searched = _scores(workers, base, searched)
        started = time.time()
        before = _scores(workers, base, held)
        if not on_searched or not before:
            raise ValueError(
                f"no usable footage is left to {'hold out' if on_searched else 'search on'}"
            )
        deadline -= time.time() - started  # The winner's turn on the held-out footage.
        journal = arguments.out.with_name(f"{arguments.out.name}.study")
        search = Search(journal, base, list(on_searched), metric, _mean(on_searched, metric))
        earlier, started = search.trials, time.time()
        seconds = max(round(deadline - started), 1)
        layout = "{percentage:3.0f}%|{bar}| {n} of {total} s{postfix}"
        with progress(seconds, "s", bar_format=layout) as bar, suppress(KeyboardInterrupt):

            def report() -> None:
                bar.set_postfix_str(f"{search.trials} trials, best {search.best_score:.3f}", False)
                bar.update(min(round(time.time() - started), seconds) - bar.n)

            search.run(workers, deadline, arguments.trials, report)
        after = _scores(workers, search.best, list(before)) if search.trials else before

    gain = _mean(after, metric) - _mean(before, metric) if len(after) == len(before) else 0.0
    chosen = search.best if gain > MIN_GAIN else base
    start = "the given settings" if base.options else "the defaults"
    lines = [
        f"{search.trials} trials of {base.tracker}" + f" ({earlier} resumed)" * bool(earlier) + ".",
        f"Searched on {_names(on_searched)}: "
        f"{metric} {_mean(on_searched, metric):.3f} -> {search.best_score:.3f}",
        f"Held out {_names(before)}: "
        + ", ".join(f"{k} {_mean(before, k):.3f} -> {_mean(after, k):.3f}" for k in ("f", "auc")),
        f"Gain in {metric} over {start} on the held-out footage: {gain:+.3f}."
        if chosen is not base
        else f"No gain on the held-out footage, so this keeps {start}.",
    ]
    with replacing(arguments.out) as file:
        file.write(_parameter_file(chosen, parameters, lines))
    _warn_of_footage(on_searched | before)
    if search.trials == earlier:
        warn(["no trial ended within --budget; raise it"])
    origin = "one" if arguments.origin else "zero"
    print(*lines, f"Labels read as {origin}-based.", sep="\n")
    print(f"Wrote {arguments.out}. The same command goes on from {journal}.")
    return int(len(on_searched) + len(before) < len(searched) + len(held))


def _clips(arguments: Namespace) -> tuple[list[Clip], list[Clip]]:
    """The footage to search on, and that to hold out."""
    found = inputs.sequences(arguments, arguments.sources + arguments.holdout, arguments.labels)
    if unlabelled := [sequence.name for sequence in found if not sequence.labelled]:
        raise ValueError(
            f"no labels for {', '.join(unlabelled)}: give --labels, which `label` can draft"
        )
    clips = [Clip(sequence.absolute(), arguments.checked_only) for sequence in found]
    if not arguments.holdout:
        return parted(clips)
    kept = [path.resolve() for path in arguments.holdout]
    held = [c for c in clips if any(map(c.sequence.path.resolve().is_relative_to, kept))]
    return [clip for clip in clips if clip not in held], held


def _scores(workers: Workers, config: TrackerConfig, clips: list[Clip]) -> Scores:
    """The scores of the clips that can be run; the others are reported."""
    results = dict(workers.run([partial(clip.score, config) for clip in clips]))
    scores = {}
    for number, clip in enumerate(clips):
        if isinstance(result := results[number], Failure):
            complain(f"{clip.name}: {result.cause}")
        else:
            scores[clip] = result
    return scores


def _mean(scores: Scores, figure: str) -> float:
    return mean(score.figures[figure] for score in scores.values())


def _names(scores: Scores) -> str:
    names = [clip.name for clip in scores]
    return ", ".join(names[:4]) + f" and {len(names) - 4} more" * (len(names) > 4)


def _warn_of_footage(scores: Scores) -> None:
    warn(dict.fromkeys(warning for score in scores.values() for warning in score.warnings))
    if drafts := sum(score.drafts for score in scores.values()):
        labels = sum(score.labels for score in scores.values())
        warn([f"{drafts} of {labels} labels are a tracker's unchecked drafts: see --checked-only"])


def _parameter_file(chosen: TrackerConfig, parameters: dict[str, Any], summary: list[str]) -> str:
    """Every option of the tracker, beside whatever else --config gave the node."""
    values, comments = parameters | {"tracker": chosen.tracker}, {}
    for name, spec in options_class(chosen.tracker).specs().items():
        values[key := f"{chosen.tracker}.{name}"] = chosen.options.get(name, spec.default)
        if values[key] != spec.default:
            comments[key] = f"The default is {str(spec.default).lower()}."
    header = [f"{TUNED_TITLE}, format version {FILE_VERSION}", *summary]
    return format_parameters(values, comments, "\n".join(header))
