"""The labelling page in headless Chromium, which shares these cores and draws without a GPU."""

import re
import tempfile
from argparse import Namespace
from pathlib import Path

from browser import Tab, chromium, serving
from recordings import write_images

from benchmarks import clips
from benchmarks.timing import Tables, figure

RATE = 30
FRAMES = 150

_TIME_PLAYING = """(last) => new Promise((resolve) => {
    const status = document.getElementById("status"), times = new Map();
    new MutationObserver(() => {
        const frame = Number(status.textContent.match(/\\d+/)[0]);
        if (!times.has(frame)) times.set(frame, performance.now());
        if (frame === last) resolve([...times.values()]);
    }).observe(status, { childList: true });
    document.getElementById("play").click();
})"""


def playback(arguments: Namespace) -> Tables:
    rows = []
    with chromium() as browser:
        for size in clips.VGA, clips.FULL_HD:
            clip = clips.clip(size)
            with tempfile.TemporaryDirectory() as name:
                source = write_images(Path(name, "i"), clips.looped(clip.frames, FRAMES), "{}.jpg")
                line = "label", source, "--rate", RATE, "--out", Path(name, "labels.csv")
                roi = ",".join(map(str, clip.box))
                with serving(*line, "--roi", roi, "--tracker", arguments.tracker) as (_, url):
                    tab = Tab(browser, url)
                    tab.shows("#counts", re.compile("checked$"))
                    times = tab.page.evaluate(_TIME_PLAYING, FRAMES - 1)
                    tab.close()
            rate = 1e3 * (len(times) - 1) / (times[-1] - times[0])
            rows.append([clips.name_of(size), figure(rate), figure(rate / RATE)])
    yield (
        f"The labelling page plays a recording of {RATE} frames a second",
        ["frame", "frames shown a second", "ratio to the recording's"],
        rows,
    )
