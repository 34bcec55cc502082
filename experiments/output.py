"""What an experiment writes: Markdown tables, plots and strips of frames."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure

from boost_tracker.evaluation.running import Outcome
from boost_tracker.geometry import Box
from boost_tracker.imaging.drawing import draw_box
from boost_tracker.sources.sequences import Sequence
from experiments import markdown

_STRIP_FRAMES = 6
_STRIP_COLOURS = ((0, 200, 0), (255, 80, 0), (0, 0, 255), (0, 220, 255))
"""BGR. As in the papers, the proposed method is green and its rival blue."""


class Output:
    """A folder of results. Each file's path is printed as it is written."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def table(
        self, name: str, title: str, header: Iterable[str], rows: Iterable[Iterable[object]]
    ) -> None:
        """Write and print `name`.md."""
        text = markdown.table(title, header, rows)
        print(text)
        self._path(f"{name}.md").write_text(text, encoding="utf-8")

    @contextmanager
    def plot(
        self, name: str, rows: int = 1, columns: int = 1, panel: tuple[float, float] = (5, 3)
    ) -> Iterator[Any]:
        """Yield a (rows, columns) array of axes, each `panel` inches, and then write `name`.png."""
        figure = Figure((panel[0] * columns, panel[1] * rows), constrained_layout=True)
        yield figure.subplots(rows, columns, squeeze=False)
        figure.savefig(self._path(f"{name}.png"), dpi=110)

    def strip(
        self, name: str, sequence: Sequence, outcome: Outcome, labels: Mapping[str, str]
    ) -> None:
        """Write `name`.png: frames spread over a run, with the boxes of up to four configs.

        `labels` maps each configuration's name to the text on its box.
        """
        rows = np.linspace(0, len(outcome.frames) - 1, _STRIP_FRAMES).astype(int)
        wanted = {outcome.frames[row]: row for row in rows}
        shots = (shot for shot in sequence.open() if shot.index in wanted)
        with self.plot(name, 1, len(wanted), (3, 2.5)) as axes:
            for axis, shot in zip(axes.flat, islice(shots, len(wanted)), strict=True):
                grey = shot.pixels.ndim == 2
                canvas = (
                    cv2.cvtColor(shot.pixels, cv2.COLOR_GRAY2BGR) if grey else shot.pixels.copy()
                )
                title = f"{sequence.name}, frame {shot.index}"
                for (run, label), colour in zip(labels.items(), _STRIP_COLOURS, strict=False):
                    box = outcome.runs[run].boxes[wanted[shot.index]]
                    if np.isnan(box[0]):
                        title += f"\n{label}: lost"
                    else:
                        draw_box(np.asarray(canvas, np.uint8), Box(*box), colour, label)
                axis.imshow(canvas[..., ::-1])
                axis.set_title(title, fontsize=9)
                axis.set_axis_off()

    def _path(self, file: str) -> Path:
        print(f"writing {self.folder / file}", flush=True)
        return self.folder / file
