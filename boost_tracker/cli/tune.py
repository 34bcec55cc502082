"""`boost-tracker tune`: better options for the user's footage, if there are any."""

import math
import time
from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from boost_tracker.cli import inputs
from boost_tracker.cli.console import complain, progress, warn
from boost_tracker.cli.outputs import TUNED_TITLE, check_outputs
from boost_tracker.evaluation.clips import (
    HELD_EVENTS,
    SEARCHED_EVENTS,
    Clip,
    parted,
    with_events,
)
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.holdout import FINALISTS, GUARDED, Scores, judge, score_all
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.extras import require
from boost_tracker.files import replacing
from boost_tracker.parameter_files import format_parameters
from boost_tracker.trackers.registry import options_class

if TYPE_CHECKING:
    from boost_tracker.evaluation.tuning import Search

FILE_VERSION = 1


def run(arguments: Namespace) -> int:
    deadline = time.time() + arguments.budget
    check_outputs(arguments, "out")
    require("tune", "optuna")
    from boost_tracker.evaluation.studies import open_journal
    from boost_tracker.evaluation.tuning import Search

    parameters = inputs.parameters(arguments)
    base = inputs.tracker_config(arguments.tracker, parameters)
    base.create()  # Kernels compile once here, not in every worker.
    path = arguments.out.with_name(f"{arguments.out.name}.study")
    with Workers(arguments.jobs, arguments.scheduler) as workers:
        searched, held, complete = _clips(arguments, workers)
        metric = _metric(arguments.metric, searched + held)
        with open_journal(path) as journal:
            on_searched = _starting_scores(workers, base, searched)
            started = time.time()
            before = _starting_scores(workers, base, held)
            # The finalists' turns on the held-out footage, but at most half of what is left.
            deadline -= min(FINALISTS * (time.time() - started), max(deadline - time.time(), 0) / 2)
            search = Search(journal, base, searched, metric, on_searched)
            earlier = search.trials
            _search(search, workers, deadline, arguments.trials)
            chosen, after, objection = judge(workers, search.finalists(), held, before, metric)
            if chosen:
                search.keep(chosen)
            trials, best = search.trials, search.best_score

    start = "the given settings" if base.options else "the defaults"
    events = sum(len(clip.schedule()) for clip in held)
    first = on_searched.of(metric).value
    inherited = f"Resumed from {search.inherited} trials of other footage, settings or versions."
    lines = [
        f"{trials} trials of {base.tracker}" + f" ({earlier} resumed)" * bool(earlier) + ".",
        *[f"{inherited} Their best are scored anew."] * bool(search.inherited),
        f"Searched on {_names(searched)}: {metric} {first:.3f} -> {best:.3f}",
        f"Held out {_names(held)}, with {events} staged disappearances and occlusions. "
        "The start and the best trial, with 95% intervals:",
        *_changes(before, after, [metric, *GUARDED]),
        f"Gain in {metric} over {start} on the held-out footage: "
        f"{after.over(before, metric).as_difference()}."
        if chosen
        else f"No gain on the held-out footage, so this keeps {start}: {objection}.",
    ]
    with replacing(arguments.out) as file:
        file.write(_parameter_file(chosen or base, parameters, lines))
    if trials == earlier:
        warn(["no trial ended within --budget; raise it"])
    conventions = sorted({clip.convention for clip in searched + held})
    print(*lines, f"Labels read as {'; '.join(conventions)}.", sep="\n")
    print(f"Wrote {arguments.out}. The same command goes on from {path}.")
    return int(not complete)


def _clips(arguments: Namespace, workers: Workers) -> tuple[list[Clip], list[Clip], bool]:
    """The footage to search on, that to hold out, and whether all that was named is in them."""
    found = inputs.sequences(arguments, arguments.sources + arguments.holdout, arguments.labels)
    if unlabelled := [sequence.name for sequence in found if not sequence.labelled]:
        raise ValueError(
            f"no labels for {', '.join(unlabelled)}: give --labels, which `label` can draft"
        )
    jobs = [partial(Clip.survey, each.absolute(), arguments.with_drafts) for each in found]
    clips = []
    for number, result in sorted(workers.run(jobs), key=lambda pair: pair[0]):
        if not isinstance(result, Failure):
            clips.append(result)
        elif found[1:]:
            complain(f"{found[number].name}: {result.cause}")
        else:
            raise ValueError(result.cause)
    warn(dict.fromkeys(warning for clip in clips for warning in clip.warnings))
    named = [path.resolve() for path in arguments.holdout]
    held = [c for c in clips if any(map(c.sequence.path.resolve().is_relative_to, named))]
    searched = [clip for clip in clips if clip not in held]
    if searched and not named:
        searched, held = parted(clips)
    if not searched or not held:
        raise ValueError(f"no usable footage is left to {'hold out' if searched else 'search on'}")
    complete = len(clips) == len(found)
    return with_events(searched, SEARCHED_EVENTS), with_events(held, HELD_EVENTS), complete


def _metric(wanted: str, clips: list[Clip]) -> str:
    if all(clip.drawn for clip in clips):
        return wanted
    warn(
        [f"too few boxes were drawn for {wanted}, so this raises sr50: confirmed ones have no IoU"]
    )
    return "sr50"


def _starting_scores(workers: Workers, base: TrackerConfig, clips: list[Clip]) -> Scores:
    (scores,) = score_all(workers, [base], clips)
    if isinstance(scores, Failure):
        raise ValueError(scores.cause)
    return scores


def _search(search: "Search", workers: Workers, deadline: float, trials: int | None) -> None:
    """With a progress bar. Ctrl-C ends it early."""
    started = time.time()
    seconds = max(round(deadline - started), 1)
    layout = "{percentage:3.0f}%|{bar}| {n} of {total} s{postfix}"
    with progress(seconds, "s", bar_format=layout) as bar, suppress(KeyboardInterrupt):

        def report() -> None:
            bar.set_postfix_str(f"{search.trials} trials, best {search.best_score:.3f}", False)
            bar.update(min(round(time.time() - started), seconds) - bar.n)

        search.run(workers, deadline, trials, report)


def _changes(before: Scores, after: Scores, figures: list[str]) -> list[str]:
    return [
        f"  {key:7} {before.of(key).as_share()} -> {after.of(key).as_share()}, "
        f"change {after.over(before, key).as_difference()}"
        for key in figures
        if not math.isnan(before.of(key).value)
    ]


def _names(clips: list[Clip]) -> str:
    names = [clip.name for clip in clips]
    return ", ".join(names[:4]) + f" and {len(names) - 4} more" * (len(names) > 4)


def _parameter_file(chosen: TrackerConfig, parameters: dict[str, Any], summary: list[str]) -> str:
    """Every option of the tracker, beside whatever else --config gave the node."""
    prefix, options = f"{chosen.tracker}.", options_class(chosen.tracker)
    values = {key: value for key, value in parameters.items() if not key.startswith(prefix)}
    values["tracker"], comments = chosen.tracker, {}
    for name, value in asdict(options.from_values(chosen.options)).items():
        values[prefix + name] = value
        if value != (default := options.specs()[name].default):
            comments[prefix + name] = f"The default is {str(default).lower()}."
    header = [f"{TUNED_TITLE}, format version {FILE_VERSION}", *summary]
    return format_parameters(values, comments, "\n".join(header))
