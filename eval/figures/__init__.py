"""The plots of a report, each a matplotlib `Figure` that needs no pyplot and no display.

`distributions`, `score_against_map` and `moving_average` take a `Comparison`, and `learning_curves` takes
`Curve`s. `svg` and `png` turn any of them into a file's content. `lettering.py` sets the names in them.
"""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from envs.core.errors import InputError
from envs.core.kernel import Array
from eval import statistics
from eval.comparison import Comparison
from eval.comparison.tables import best_first
from eval.figures import lettering

WINDOW = 16
MOST_POINTS = 1000

# Okabe and Ito's colours, which colour-blind readers can tell apart. Past the last, lines get dashes.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999")
_MARKERS = "os^DvPX"
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_WIDTH, _HEIGHT, _LINE_HEIGHT = 9.0, 4.4, 0.2  # inches
_LABEL_WIDTH, _KEY_WIDTH, _AXIS_WIDTH = 3.2, 0.7, 0.9  # inches
_BOLD = 0.8  # plain letters are at least this share of the width of bold ones
_FOOTNOTE = "No installed font can write these in full:"


@contextmanager
def _in_our_style() -> Iterator[None]:
    with (
        matplotlib.style.context(["default", Path(__file__).with_name("figures.mplstyle")]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # see `svg` and `png`
        yield


_styled = _in_our_style()
"""A decorator that runs a function in our style, whatever the user has set."""


@dataclass(frozen=True)
class Curve:
    """A learning curve. Each field is a sequence of numbers, and all have one length."""

    steps: Any
    """The training steps, for the x axis."""
    values: Any
    """The score at each step."""
    low: Any = None
    """The lower edge of a band around the line, if it has one."""
    high: Any = None
    """The upper edge of that band."""

    @classmethod
    def across_runs(cls, steps: Any, scores: Any) -> "Curve":
        """Make the curve of the interquartile mean of several runs, with its 95% interval as the band.

        Args:
            steps: The training steps at which the runs were scored.
            scores: Their scores, with shape (runs, steps) or (runs, steps, seeds).
        """
        by_step = np.atleast_3d(np.asarray(scores)).swapaxes(0, 1)
        if np.ndim(scores) < 2 or len(by_step) != len(steps):
            raise InputError(f"expected scores as runs x {len(steps)} steps, got {np.shape(scores)}")
        points = [statistics.interquartile_mean(step) for step in by_step]
        return cls(steps, *np.transpose([(point.value, point.low, point.high) for point in points]))


def colour(index: int) -> str:
    """Return the colour of the entry in this row of the table of scores, counted from 0."""
    return _COLOURS[index % len(_COLOURS)]


@_styled
def distributions(result: Comparison) -> Figure:
    """Plot the scores of each entry's single games as a violin, with its quartiles and median."""
    entries = [standing.entry for standing in best_first(result)]
    labels = [lettering.wrapped(entry.name, _LABEL_WIDTH) for entry in entries]
    row_height = max(0.55, _LINE_HEIGHT * max(map(_lines, labels)))
    figure = Figure((_WIDTH, 0.8 + row_height * len(entries)))
    axes = figure.subplots()
    for index, entry in enumerate(entries):
        scores = np.sort(entry.scores, axis=None)
        if scores[0] < scores[-1]:
            quantiles = scores[_evenly(len(scores))]
            violin: Any = axes.violinplot(
                quantiles, [index], orientation="horizontal", widths=0.85, showextrema=False
            )
            violin["bodies"][0].set(facecolor=colour(index), alpha=0.55)
        low, median, high = np.quantile(scores, [0.25, 0.5, 0.75], method="lower")
        (bar,) = axes.plot([low, high], [index, index], color="#222222", linewidth=3.5)
        (dot,) = axes.plot(median, index, "o", color="white", markeredgecolor="#222222")
        # Unlike a tick's label, this text is not written anew when the figure is drawn, so `png` can edit it.
        place: Any = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
        axes.annotate(labels[index], (0, index), (-6, 0), ha="right", va="center", **place)
    axes.set(xlabel="Score of a single game", yticks=[], ylim=(len(entries) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(_tick)
    _legend(figure, [dot, bar], ["median", "middle half"])
    return figure


@_styled
def score_against_map(result: Comparison) -> Figure:
    """Plot each map's score against its measure, for at most `MOST_POINTS` evenly spaced maps."""
    figure, axes, measures, scores = _by_map(result)
    shown = _evenly(len(measures))
    handles = []
    for index, values in enumerate(scores.values()):
        style: Any = {"color": colour(index), "marker": _MARKERS[index % len(_MARKERS)], "linestyle": "none"}
        axes.plot(measures[shown], values[shown], ms=3.6, mew=0, alpha=0.65, rasterized=True, **style)
        handles.append(Line2D([], [], **style))
    mean = averaged_over(result)
    axes.set_ylabel(f"Score, mean over {mean}" if mean else "Score")
    _legend(figure, handles, list(scores))
    return figure


def averaged_over(result: Comparison) -> str:
    """Name what an entry's score on one map is a mean over. It is empty if that is a single game's."""
    seats, has_groups = result.scenario.seats, any(entry.is_group for entry in result.entries)
    return " and ".join([f"the {seats} seats"] * (seats > 1) + ["a group's runs"] * has_groups)


def window_for(maps: int) -> int:
    """Return a window for so many maps. It grows beyond a thousand, or noise would fill the figure."""
    return max(WINDOW, maps // 60)


@_styled
def moving_average(result: Comparison, window: int | None = None) -> Figure:
    """Plot each entry's moving average of scores, over the maps sorted by the game's `map_measure`.

    Args:
        result: A comparison on a game that has such a measure.
        window: The number of maps in each average. The default is 16, or more for over a thousand maps.
    """
    figure, axes, measures, scores = _by_map(result)
    window = window_for(len(measures)) if window is None else window
    if not 1 <= window < len(measures):
        raise InputError(f"cannot move a window of {window} maps over {len(measures)}")
    shown = _evenly(len(measures) - window + 1)
    x = _averaged(measures, window)[shown]
    handles = [
        axes.plot(x, _averaged(values, window)[shown], **_line(index))[0]
        for index, values in enumerate(scores.values())
    ]
    axes.set_ylabel(f"Score, moving average of {window:,} maps")
    _legend(figure, handles, list(scores))
    return figure


@_styled
def learning_curves(
    panels: Mapping[str, Mapping[str, Curve]],
    *,
    levels: Mapping[str, float] | None = None,
    x_label: str = "Training steps",
    y_label: str = "Score",
) -> Figure:
    """Plot learning curves in panels that share one score axis.

    Args:
        panels: For each panel's title, its curves by name. A name has the same colour in every panel.
        levels: Horizontal lines by name, such as a baseline's score.
        x_label: The label of the x axis.
        y_label: The label of the y axis.
    """
    names = list(dict.fromkeys(name for curves in panels.values() for name in curves))
    if not names:
        raise InputError("there are no curves to draw")
    columns = min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = Figure((_WIDTH, 3.6 * rows))
    handles: dict[str, Artist] = {}
    for panel, (title, curves) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, panel + 1, sharey=figure.axes[0] if panel else None)
        for name, curve in curves.items():
            index = names.index(name)
            (handles[name],) = axes.plot(curve.steps, curve.values, **_line(index))
            if curve.low is not None and curve.high is not None:
                axes.fill_between(curve.steps, curve.low, curve.high, color=colour(index), alpha=0.18, lw=0)
        for index, (name, level) in enumerate((levels or {}).items()):
            handles[name] = axes.axhline(level, color="#555555", lw=1, dashes=(6, 2, *(1, 2) * index))
        room = (_WIDTH - _AXIS_WIDTH) / columns * _BOLD
        axes.set(
            title=lettering.wrapped(title, room, axes.title.get_fontsize()),
            xlabel=x_label,
            ylabel="" if panel % columns else y_label,
        )
        axes.tick_params(labelleft=not panel % columns)
        axes.locator_params("x", nbins=5)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(_tick)
    _legend(figure, list(handles.values()), list(handles))
    return figure


@_styled
def svg(figure: Figure) -> bytes:
    """Return the figure as SVG, always with the same bytes. Text stays text, set in the reader's fonts."""
    file = io.BytesIO()
    lettering.choose_fonts(figure)
    figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return file.getvalue()


@_styled
def png(figure: Figure) -> bytes:
    """Return the figure as a PNG file that is 1,440 pixels wide.

    Letters that no installed font has are replaced by a number, and a footnote gives their code points.
    """
    file, figure = io.BytesIO(), deepcopy(figure)
    if notes := lettering.footnote_missing(figure):
        lines = [lettering.wrapped(line, figure.get_figwidth()) for line in (_FOOTNOTE, *notes)]
        figure.supxlabel(footnote := "\n".join(lines), x=0.01, ha="left", size="small")
        figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * _lines(footnote))
    lettering.choose_fonts(figure)
    figure.savefig(file, format="png")
    return file.getvalue()


def _by_map(result: Comparison) -> tuple[Figure, Axes, Array, dict[str, Array]]:
    """An empty figure, the maps' measures in rising order, and each entry's scores in that order."""
    measure = result.scenario.game.map_measure
    if measure is None or result.map_measures is None:
        raise InputError(f"{result.scenario.name} has no measure of its maps to plot against")
    order = np.lexsort((result.seeds, result.map_measures))
    scores = {standing.entry.name: standing.entry.by_seed[order] for standing in best_first(result)}
    figure = Figure((_WIDTH, _HEIGHT))
    axes = figure.subplots()
    axes.set_xlabel(measure[0][:1].upper() + measure[0][1:])
    axes.yaxis.set_major_formatter(_tick)
    return figure, axes, result.map_measures[order], scores


def _legend(figure: Figure, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """Put the names above the axes, in even rows, and make the figure taller by as much."""
    labels = [lettering.wrapped(name, _LABEL_WIDTH) for name in names]
    rows = math.ceil(len(labels) / (_WIDTH // (max(map(lettering.width, labels)) + _KEY_WIDTH)))
    figure.legend(handles, labels, loc="outside upper center", ncols=math.ceil(len(labels) / rows))
    figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * rows * max(map(_lines, labels)))
    lettering.choose_fonts(figure)


def _line(index: int) -> dict[str, Any]:
    return {"color": colour(index), "linestyle": _DASHES[index // len(_COLOURS) % len(_DASHES)]}


def _evenly(count: int) -> Array:
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int)


def _averaged(values: Array, window: int) -> Array:
    totals = np.cumsum(np.r_[0.0, values])
    return (totals[window:] - totals[:-window]) / window


def _lines(label: str) -> int:
    return label.count("\n") + 1


def _tick(value: float, position: float) -> str:
    return f"{round(value, 9):z,.10g}"
