"""`boost-tracker evaluate`: several trackers on several sequences."""

import math
from argparse import Namespace
from contextlib import suppress
from functools import partial

from boost_tracker.cli import inputs
from boost_tracker.cli.console import INTERRUPTED, complain, progress, warn
from boost_tracker.cli.outputs import check_outputs
from boost_tracker.evaluation.parallel import Failure, Workers
from boost_tracker.evaluation.results import Evaluation
from boost_tracker.evaluation.scoring import SequenceScores, Settings, Unfit, score_sequence
from boost_tracker.extras import require
from boost_tracker.files import replacing
from boost_tracker.geometry import Box


def run(arguments: Namespace) -> int:
    check_outputs(arguments, "json", "report")
    if arguments.report:
        require("--report", "matplotlib", "jinja2")
    parameters = inputs.parameters(arguments)
    named = (
        inputs.tracker_config(spec, parameters, baselines=True)
        for spec in arguments.tracker or [None]
    )
    configs = list({config.name: config for config in named}.values())
    sequences = inputs.sequences(arguments, arguments.sources, arguments.labels)
    if (arguments.roi or arguments.start) and all(sequence.labelled for sequence in sequences):
        warn(["--roi and --start are not used: trackers start from the first label"])
    roi = Box(*arguments.roi) if arguments.roi else None
    settings = Settings(
        arguments.protocol,
        arguments.realtime,
        arguments.with_drafts,
        bool(arguments.report),
        roi,
        arguments.start,
    )
    for config in configs:
        config.create()  # Kernels compile once here, not in every worker.

    done: dict[int, SequenceScores | Unfit | Failure] = {}
    # In real time, a neighbour's load would change the result.
    count = arguments.jobs or (1 if arguments.realtime else None)
    with (
        Workers(count, arguments.scheduler) as workers,
        progress(len(sequences), "sequence", disable=None) as bar,
        suppress(KeyboardInterrupt),
    ):
        portable = [each.absolute() if arguments.scheduler else each for each in sequences]
        jobs = [partial(score_sequence, each, configs, settings) for each in portable]
        for number, result in workers.run(jobs):
            done[number] = result
            bar.update()

    results = {each.name: done.get(i, Failure("interrupted")) for i, each in enumerate(sequences)}
    scored = {name: each for name, each in results.items() if isinstance(each, SequenceScores)}
    failures = {name: each.cause for name, each in results.items() if isinstance(each, Failure)}
    unfit = {name: each.cause for name, each in results.items() if isinstance(each, Unfit)}
    evaluation = Evaluation(configs, scored, failures, unfit, settings)
    problems = [
        f"{sequences[number].name}: {result.cause}" if sequences[1:] else result.cause
        for number, result in sorted(done.items())
        if isinstance(result, Failure)
    ]
    if scored:
        _write(evaluation, arguments)
        problems += _shortfalls(evaluation, arguments.fail_under)
    else:
        problems += evaluation.warnings()
    for problem in problems:
        complain(problem)
    if len(done) < len(sequences):
        warn([f"interrupted after {len(done)} of {len(sequences)} sequences"])
        return INTERRUPTED
    return int(bool(problems))


def _write(evaluation: Evaluation, arguments: Namespace) -> None:
    warn(evaluation.warnings())
    print(evaluation.as_text(), flush=True)
    if arguments.json:
        with replacing(arguments.json) as file:
            file.write(evaluation.as_json())
    if arguments.report:
        from boost_tracker.evaluation.report import as_html

        with replacing(arguments.report) as file:
            file.write(as_html(evaluation))
    if written := [str(path) for path in (arguments.json, arguments.report) if path]:
        print(f"\nWrote {' and '.join(written)}.")


def _shortfalls(evaluation: Evaluation, floors: list[tuple[str, float]]) -> list[str]:
    """Baselines are there for comparison, and face the floors only when they run alone."""
    ours = [config for config in evaluation.configs if not config.is_baseline]
    found = []
    for config in ours or evaluation.configs:
        for figure, floor in floors:
            value = evaluation.totals[config.name].figures.get(figure, math.nan)
            if math.isnan(value):
                found.append(f"--fail-under: these labels give {config.name} no {figure}")
            elif value < floor:
                found.append(f"--fail-under: {config.name} has {figure} {value:.4f} < {floor:g}")
    return found
