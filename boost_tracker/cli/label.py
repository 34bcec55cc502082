"""`boost-tracker label`: a tracker drafts, and a person corrects."""

import threading
import time
from argparse import Namespace
from contextlib import ExitStack, closing

from boost_tracker.cli import inputs
from boost_tracker.cli.console import INTERRUPTED, deferred_stop, progress, warn
from boost_tracker.cli.labelling.drafts import Drafts
from boost_tracker.cli.labelling.frame_store import FrameStore
from boost_tracker.cli.labelling.label_file import LabelFile, claimed, earlier_work
from boost_tracker.cli.labelling.page import LabelPage
from boost_tracker.cli.outputs import check_outputs
from boost_tracker.geometry import Box
from boost_tracker.sources.labels import Labels
from boost_tracker.targets.targets import DEFAULT_ID
from boost_tracker.trackers.registry import create_tracker
from boost_tracker.web.server import PageServer

SAVE_SECONDS = 5.0
"""How often drafts are saved. A person's edit is saved at once."""
IDLE_SAVE_SECONDS = 0.5
"""The same, once there is nothing left to draft."""
IDLE_SECONDS = 0.05
COMPARED_FRAMES = 100
"""So many labelled frames must match the recording before anything is written. The rest are
compared as they are read."""


def run(arguments: Namespace) -> int:
    check_outputs(arguments, "out")
    with ExitStack() as stack:
        note_address = stack.enter_context(claimed(arguments.out))
        server = None if arguments.draft_only else stack.enter_context(PageServer(arguments.port))
        if server:
            note_address(server.url)
        config = inputs.tracker_config(arguments.tracker, inputs.parameters(arguments))
        source, earlier = inputs.one_source(arguments), earlier_work(arguments.out, arguments.id)
        if arguments.draft_only and not (arguments.roi or earlier):
            raise ValueError("--draft-only needs --roi")
        frames = stack.enter_context(closing(FrameStore(source, keep=server is not None)))
        _read_opening(arguments.start, frames, earlier)
        tracker = create_tracker(config.tracker, **config.options)
        drafts = Drafts(frames, tracker, earlier.rows if earlier else {})
        file = LabelFile(
            arguments.out, arguments.id or (earlier and earlier.id) or DEFAULT_ID, drafts
        )
        drafts.note_read()
        if earlier:
            print(f"Resuming {arguments.out}.")
        if arguments.roi:
            _use_roi(arguments, frames, drafts, earlier)

        stop = stack.enter_context(deferred_stop())
        file.save()
        stack.callback(file.save)
        if server:
            page = LabelPage(frames, drafts, file, stop)
            stack.enter_context(server.serving("label", page.actions))
            stack.callback(stop.set)
            url = server.url + f"#{arguments.start}" * bool(arguments.start)
            print(f"Correct the labels at {url}\nPress Finish there, or Ctrl-C here.", flush=True)
            if not arguments.no_browser:
                server.open_in_browser(url)
        _work(frames, drafts, file, earlier, stop, for_page=server is not None)
        interrupted = arguments.draft_only and stop.is_set()
    warn(source.warnings.values())
    checked = sum(bool(label.checked) for label in drafts.rows.values())
    print(f"{arguments.out} has {len(drafts.rows)} labels, {checked} of them checked.")
    if left := drafts.missing(frames.expected):
        print(f"About {left} frames have no draft yet. The same command goes on with them.")
    return INTERRUPTED if interrupted else 0


def _read_next(frames: FrameStore, earlier: Labels | None) -> bool:
    """False at the end. ValueError if the earlier labels were made for another recording."""
    frame = frames.read_next()
    if earlier and frame:
        earlier.at(frame, frames.source)
    elif earlier:
        earlier.check_fit(frames.source)
    return frame is not None


def _read_opening(start: int, frames: FrameStore, earlier: Labels | None) -> None:
    """Read as far as --start, and far enough to see that earlier labels are for this recording."""
    last = start
    if earlier and earlier.rows:
        # A video may not state its length, so labels that seem too long for it are read out.
        compared = COMPARED_FRAMES if earlier.fit(frames.source.count) else None
        last = max(start, *sorted(earlier.rows)[:compared])
    while frames.length <= last and _read_next(frames, earlier):
        pass
    if frames.length <= start:
        raise ValueError(f"--start {start} is past the last of {frames.source.count} frames")


def _use_roi(
    arguments: Namespace, frames: FrameStore, drafts: Drafts, earlier: Labels | None
) -> None:
    """Repeating a command must not bring back a box that was redrawn or unchecked since.

    So on earlier work --roi only adds a later box, and only where there is no page to draw it on.
    """
    start = next(index for index in frames.stamps if index >= arguments.start)
    if earlier:
        _check_version_1(arguments, earlier, start, frames.source.count)
        checked = [index for index, label in earlier.rows.items() if label.checked]
        if not arguments.draft_only or start in checked or start <= min(checked, default=start):
            print("Its boxes stay as they are, so --roi is not used.")
            return
    drafts.draw(start, arguments.roi)
    drafts.undoable.clear()


def _check_version_1(arguments: Namespace, earlier: Labels, start: int, frames: int) -> None:
    """Such a file has no fingerprints, but another box and another length give a video away."""
    rows = earlier.rows
    if "footage" in earlier.columns or start not in rows or abs(max(rows) + 1 - frames) <= 1:
        return
    if (box := rows[start].box) and box.overlap(Box(*arguments.roi)) <= 0.5:
        raise ValueError(
            f"{arguments.out} seems to label another recording: frame {start} has another box. "
            "Choose another --out, or leave out --roi to resume it"
        )


def _work(
    frames: FrameStore,
    drafts: Drafts,
    file: LabelFile,
    earlier: Labels | None,
    stop: threading.Event,
    for_page: bool,
) -> None:
    """Read, draft and save until stopped or, with no page, until all is done."""
    save = file.try_to_save if for_page else file.save
    saved = time.monotonic()
    with progress(frames.source.count, "frame", disable=for_page) as bar:
        while not stop.is_set():
            busy = drafts.draft_next()
            # The page needs its pictures even while the tracker is behind.
            if (for_page or not busy) and not frames.complete:
                _read_next(frames, earlier)
                drafts.note_read()
                bar.update(frames.length - bar.n)
            elif not busy:
                if not for_page:
                    return
                stop.wait(IDLE_SECONDS)
            idle = frames.complete and not busy
            if time.monotonic() > saved + (IDLE_SAVE_SECONDS if idle else SAVE_SECONDS):
                save()
                saved = time.monotonic()
