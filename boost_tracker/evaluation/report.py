"""An evaluation as one HTML page that loads nothing from elsewhere."""

import base64
import io
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from boost_tracker import __version__
from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.metrics import Verdict
from boost_tracker.evaluation.results import FIGURES, HIGHER_IS_BETTER, Evaluation, table
from boost_tracker.evaluation.scoring import Score, Timeline
from boost_tracker.evaluation.uncertainty import estimate

# Okabe and Ito's palette. The page holds the legend, so that Matplotlib never parses a name.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
VERDICTS = {
    Verdict.HIT: ("#009e73", "on the target"),
    Verdict.LOOSE: ("#f0d442", "touches it, with an IoU of at most 0.5"),
    Verdict.LOST: ("#56b4e9", "lost, though it is there"),
    Verdict.ELSEWHERE: ("#d55e00", "on something else"),
    Verdict.PHANTOM: ("#5b1a68", "phantom: a box while it is absent"),
    Verdict.ABSENT: ("#c4c9cf", "absent, and no box"),
}
"""The colour and the meaning of a timeline's bars."""
DPI = 130


class Cell(NamedTuple):
    """`rank` is `best`, `near` for one within noise of that, or empty."""

    text: str
    rank: str


def as_html(evaluation: Evaluation) -> str:
    totals = evaluation.totals.values()
    plots = {}
    if all(score.curves for score in totals):
        success = ((metrics.IOU_THRESHOLDS, score.curves["success"]) for score in totals)
        precision = ((metrics.ERROR_THRESHOLDS, score.curves["precision"]) for score in totals)
        plots["Success"] = _plot(success, "IoU", "share of frames above")
        plots["Precision"] = _plot(precision, "centre error (pixels)", "share of frames within")
    if all(len(score.milliseconds) for score in totals):
        shares = np.linspace(0, 1, 501)
        times = ((np.quantile(score.milliseconds, shares), shares) for score in totals)
        plots["Speed"] = _plot(times, "update (ms)", "share of frames within", xscale="log")
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    pages.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return pages.get_template("report.html").render(
        evaluation=evaluation,
        colours=dict(zip(evaluation.totals, cycle(COLOURS))),
        plots=plots,
        timeline=lambda each: _png(timeline_figure(each)),
        columns=_columns,
        meanings=FIGURES,
        higher=HIGHER_IS_BETTER,
        verdicts=VERDICTS.values(),
        version=__version__,
    )


def timeline_figure(timeline: Timeline) -> Figure:
    """A bar for each labelled frame, and nothing between them; with no labels, the score."""
    figure = Figure((11.0, 1.15), dpi=DPI, constrained_layout=True)
    axes = figure.subplots()
    frames, values, verdicts = timeline
    if verdicts is None:
        axes.plot(frames, values, color=COLOURS[0], linewidth=1.3)
    else:
        touching = np.isin(verdicts, (Verdict.HIT, Verdict.LOOSE)) & ~np.isnan(values)
        heights = np.where(touching, np.maximum(values, 0.08), 1.0)
        # In order of gravity, so that a failure shows where bars share a pixel.
        for verdict, (colour, _) in sorted(VERDICTS.items()):
            own = verdicts == verdict
            bars = [
                [(x - 0.5, 0), (x - 0.5, y), (x + 0.5, y), (x + 0.5, 0)]
                for x, y in zip(frames[own], heights[own], strict=True)
            ]
            axes.add_collection(PolyCollection(bars, color=colour, linewidth=0.6))
    axes.set(xlim=(frames[0] - 1, frames[-1] + 1), ylim=(0, 1.03), yticks=(0, 0.5, 1))
    axes.set(xlabel="frame", ylabel="score" if verdicts is None else "IoU")
    return figure


def _columns(scores: Mapping[str, Score]) -> dict[str, dict[str, Cell]]:
    """For each figure, each tracker's cell."""
    (_, *keys), *rows = table(scores)
    columns = {}
    for number, key in enumerate(keys, 1):
        texts = {row[0]: row[number] for row in rows}
        values = {name: float(text) for name, text in texts.items() if text != "-"}
        best = (max if key in HIGHER_IS_BETTER else min)(values, key=values.__getitem__)
        ranks = dict.fromkeys(texts, "")
        for name in values if len(set(texts.values())) > 1 else ():
            tallies = scores[name].tallies.get(key)
            if texts[name] == texts[best]:
                ranks[name] = "best"
            elif tallies and not estimate(tallies, scores[best].tallies[key]).beyond_noise:
                ranks[name] = "near"
        columns[key] = {name: Cell(text, ranks[name]) for name, text in texts.items()}
    return columns


def _plot(lines: Iterable[Any], across: str, up: str, xscale: str = "linear") -> bytes:
    """A PNG of one (x, y) line for each tracker, with y from 0 to 1."""
    figure = Figure((3.7, 2.9), dpi=DPI, constrained_layout=True)
    axes = figure.subplots()
    for (x, y), colour in zip(lines, cycle(COLOURS)):
        axes.plot(x, y, color=colour, linewidth=1.3)
    axes.set(xlabel=across, ylabel=up, ylim=(-0.03, 1.03), xscale=xscale, xmargin=0.01)
    axes.grid(alpha=0.3)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    figure.savefig(png := io.BytesIO(), format="png", metadata={"Software": None})
    return png.getvalue()
