"""Fit the presence coefficients of one of the papers' trackers, and write them into the package.

It is `experiments.fit` but for one rule: while the target is followed, only changes of cues count.
"""

import argparse
import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from boost_tracker import create_tracker
from boost_tracker.trackers.common.presence import PresenceModel
from experiments.fit import episodes, records, training
from experiments.fit.clips import tuning_clips
from experiments.fit.episodes import Clip, Step

EPISODES = 3
"""Staged events for each clip, beside the whole clip."""


def recorded(name: str, clips: Sequence[Clip]) -> tuple[list[str], list[records.Record]]:
    """The names of a tracker's inputs, and their values while the truth steers it."""
    found = []
    for steps, staged, random in _episodes(clips):
        tracker = create_tracker(name)
        tracker.presence_model = PresenceModel({}, [0.0, 0.0])
        found.append(records.run(tracker, steps, records.Teacher(tracker, random), staged).record)
    return tracker.presence.names, found


def fitted(names: list[str], found: Sequence[records.Record]) -> PresenceModel:
    record = records.Record.joined(found)
    # An input that does not vary gets no weight. With one, a faint target would be given up in
    # plain view.
    values = record.inputs[:, : names.index("score less usual")]
    values[record.followed] = values[~record.followed].mean(axis=0)
    return training.fit_presence(names, record)


def _episodes(clips: Sequence[Clip]) -> Iterator[tuple[Iterator[Step], bool, np.random.Generator]]:
    for index, clip in enumerate(clips):
        random = np.random.default_rng(zlib.crc32(clip.name.encode()))
        yield episodes.whole(clip), False, random
        others = [other for other in clips if other is not clip]
        for turn in range(EPISODES):
            event = episodes.EVENTS[(5 * index + turn) % len(episodes.EVENTS)]
            yield episodes.episode(clip, others, event, random), True, random


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.fit_papers", description=__doc__)
    add = parser.add_argument
    add("trackers", nargs="+", metavar="TRACKER")
    add("--data", type=Path, required=True, metavar="DIR", help="holds sequences/")
    add("--cache", type=Path, required=True, metavar="DIR", help="keeps the decoded footage")
    args = parser.parse_args()
    clips = tuning_clips(args.data, args.cache)
    for name in args.trackers:
        text = json.dumps(fitted(*recorded(name, clips))._asdict()).replace("], ", "],\n")
        create_tracker(name).COEFFICIENTS.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
