"""An evaluation as one HTML page that loads nothing from elsewhere."""

import base64
import io
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from boost_tracker import __version__
from boost_tracker.evaluation import metrics
from boost_tracker.evaluation.results import FIGURES, Evaluation, table

# Okabe and Ito's palette. The page holds the legend, so that Matplotlib never parses a name.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")


def as_html(evaluation: Evaluation) -> str:
    totals = evaluation.totals.values()
    plots = {}
    if all(score.curves for score in totals):
        success = ((metrics.IOU_THRESHOLDS, score.curves["success"]) for score in totals)
        precision = ((metrics.ERROR_THRESHOLDS, score.curves["precision"]) for score in totals)
        plots["Success"] = _plot(success, "overlap", "share of frames above")
        plots["Precision"] = _plot(precision, "centre error (pixels)", "share of frames within")
    if all(len(score.milliseconds) for score in totals):
        shares = np.linspace(0, 1, 501)
        times = ((np.quantile(score.milliseconds, shares), shares) for score in totals)
        plots["Speed"] = _plot(times, "update (ms)", "share of frames within", xscale="log")
    timelines = {
        name: _plot(
            (score.timeline.T for score in each.scores.values() if score.timeline is not None),
            "frame",
            "overlap" if each.labels else "score",
            size=(11.0, 1.9),
        )
        for name, each in evaluation.sequences.items()
    }
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    pages.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return pages.get_template("report.html").render(
        evaluation=evaluation,
        colours=dict(zip(evaluation.totals, cycle(COLOURS))),
        plots=plots,
        timelines=timelines,
        table=table,
        meanings=FIGURES,
        version=__version__,
    )


def _plot(
    lines: Iterable[Any],
    across: str,
    up: str,
    size: tuple[float, float] = (3.7, 2.9),
    xscale: str = "linear",
) -> bytes:
    """A PNG of one (x, y) line for each tracker, with y from 0 to 1."""
    figure = Figure(size, dpi=130, constrained_layout=True)
    axes = figure.subplots()
    for (x, y), colour in zip(lines, cycle(COLOURS)):
        axes.plot(x, y, color=colour, linewidth=1.3, marker="." if len(x) < 20 else "")
    axes.set(xlabel=across, ylabel=up, ylim=(-0.03, 1.03), xscale=xscale, xmargin=0.01)
    axes.grid(alpha=0.3)
    figure.savefig(png := io.BytesIO(), format="png", metadata={"Software": None})
    return png.getvalue()
