"""The demo's video and its picture, from the tracker's overlay."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from boost_tracker.control.following import STOP
from boost_tracker.imaging.compressed import as_jpeg, decompress
from boost_tracker.imaging.drawing import draw_label
from boost_tracker.ros.tools.demo.verdict import Recording
from boost_tracker.sources.simulation import RATE
from boost_tracker.sources.videos import video_writer

_STILLS = (0.25, 0.47, 0.65)
"""Shares of the story: following, hidden, and found again."""
_PLATE = (235, 235, 235)


def write_film(run: Recording, video: Path, picture: Path) -> None:
    """The video runs in real time, so it holds still while the camera is out."""
    stamps = np.array(list(run.overlays))
    times = np.arange(min(run.commands, default=stamps[0]), stamps[-1], 1 / RATE)

    def frame(seconds: float) -> NDArray[np.uint8]:
        stamp = stamps[max(int(np.searchsorted(stamps, seconds, "right")) - 1, 0)]
        canvas, command = decompress(run.overlays[stamp]), run.command_at(seconds)
        text = "stopped" if command == STOP else "{:.2f} m/s  {:+.2f} rad/s".format(*command)
        draw_label(canvas, f"cmd_vel: {text}", 0, len(canvas), _PLATE)
        return canvas

    stills = [frame(np.quantile(times, share)) for share in _STILLS]
    picture.write_bytes(as_jpeg(np.hstack(stills), 80))
    with video_writer(video, RATE, (stills[0].shape[1], stills[0].shape[0])) as write:
        for seconds in times:
            write(frame(seconds))
