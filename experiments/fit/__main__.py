"""Fit a tracker's coefficients on the tuning footage, and write them into the package.

The tracker runs with its present coefficients, steered by a teacher, through whole sequences and
random episodes with staged events. Run it again after adding a cue.
"""

import argparse
import json
import tempfile
import zlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed

from boost_tracker import create_tracker
from boost_tracker.evaluation.metrics import accuracy, mean
from boost_tracker.trackers.common.presence import PresenceModel
from boost_tracker.trackers.fusion.experts import outline
from boost_tracker.trackers.registry import TRACKERS
from experiments.fit.clips import tuning_clips
from experiments.fit.episodes import EVENTS, episode, whole
from experiments.fit.outline import examples, fit_outline
from experiments.fit.records import Record, Teacher, run
from experiments.fit.training import averaged, cross_entropy, fit_presence

FOLDS = 4
clips_of = cache(tuning_clips)


def taught(args: argparse.Namespace, number: int) -> tuple[list[str], Record]:
    """The names of the inputs, and the record of one clip and of its episodes."""
    cv2.setNumThreads(1)
    clips = clips_of(args.data, args.cache)
    clip, others = clips[number], clips[:number] + clips[number + 1 :]
    random, records = np.random.default_rng([args.seed, zlib.crc32(clip.name.encode())]), []
    events = [EVENTS[(5 * number + i) % len(EVENTS)] for i in range(args.episodes)]
    for event in None, *events:
        tracker = create_tracker(args.tracker)
        steps = episode(clip, others or clips, event, random) if event else whole(clip)
        staged = event not in (None, "plain")
        records.append(run(tracker, steps, Teacher(tracker, random), staged).record)
    return tracker.presence.names, Record.joined(records)


def untaught(args: argparse.Namespace, number: int, model: PresenceModel) -> dict[str, float]:
    """The figures of one whole clip, tracked with these coefficients."""
    cv2.setNumThreads(1)
    tracker = create_tracker(args.tracker)
    tracker.presence_model = model
    outcome = run(tracker, whole(clips_of(args.data, args.cache)[number]))
    return accuracy(outcome.boxes, outcome.truth)


def outline_examples(args: argparse.Namespace, number: int) -> tuple[np.ndarray, np.ndarray]:
    return examples(clips_of(args.data, args.cache)[number])


def fit(args: argparse.Namespace) -> None:
    numbers, parallel = range(len(clips_of(args.data, args.cache))), Parallel(args.jobs)
    if args.outline:
        parts = parallel(delayed(outline_examples)(args, number) for number in numbers)
        weights = fit_outline(*map(np.concatenate, zip(*parts, strict=True)))
        text = json.dumps(weights.round(5).tolist(), indent=0)
        (args.out or outline.COEFFICIENTS).write_text(text + "\n", "utf-8")
        return
    (names, *_), records = zip(*parallel(delayed(taught)(args, n) for n in numbers), strict=True)
    if args.check:
        models = [
            fit_presence(names, Record.joined([records[n] for n in numbers if n % FOLDS != fold]))
            for fold in range(FOLDS)
        ]
        loss = mean(cross_entropy(models[n % FOLDS], records[n]) for n in numbers)
        figures = parallel(delayed(untaught)(args, n, models[n % FOLDS]) for n in numbers)
        means = (
            f"{key} {mean(f[key] for f in figures):.3f}" for key in ("auc", "phantom", "wrong")
        )
        print(f"With each sequence left out of its fit: cross entropy {loss:.3f}", *means, sep=", ")
    model = fit_presence(names, Record.joined(records))
    if not args.fresh:
        model = averaged(create_tracker(args.tracker).presence_model, model)
    rows = ",\n".join(f" {json.dumps(name)}: {row}" for name, row in model.inputs.items())
    path = args.out or create_tracker(args.tracker).COEFFICIENTS
    path.write_text(f'{{"biases": {model.biases}, "inputs": {{\n{rows}\n}}}}\n', "utf-8")
    print(f"Wrote {path}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.fit", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="holds sequences/")
    add("--tracker", choices=TRACKERS, default="fusion")
    add("--outline", action="store_true", help="fit fusion's outline, and not a presence model")
    add("--check", action="store_true", help="also score with whole sequences left out of the fit")
    add("--episodes", type=int, default=len(EVENTS), metavar="N", help="for each sequence")
    add("--fresh", action="store_true", help="do not average with the present coefficients")
    add("--seed", type=int, default=0)
    add("--jobs", type=int, default=-1, metavar="N", help="processes; default: one for each core")
    add("--cache", type=Path, metavar="DIR", help="keeps the decoded footage, about 8 GB")
    add("--out", type=Path, metavar="FILE", help="default: the tracker's own file")
    args = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        args.cache = args.cache or Path(folder)
        try:
            fit(args)
        except (ValueError, OSError) as error:
            parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    # Workers find this module's functions by its name, which `__main__` is not.
    from experiments.fit.__main__ import main as imported_main

    imported_main()
