"""The figures of a report. Each is a matplotlib `Figure` that needs no pyplot and no display."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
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

WINDOW = 16
MOST_POINTS = 1000

# Okabe and Ito's colours, which colour-blind readers can tell apart. Past the last, lines get dashes.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999")
_MARKERS = "os^DvPX"
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_STYLE = Path(__file__).parent / "figures.mplstyle"
_WIDTH, _HEIGHT, _LINE_HEIGHT = 9.0, 4.4, 0.2  # inches
_ROW_WIDTH, _LABEL_WIDTH, _KEY_WIDTH = 105, 40, 9  # characters


@dataclass(frozen=True)
class Curve:
    """A line, with a band from `low` to `high` if it has them."""

    steps: Any
    values: Any
    low: Any = None
    high: Any = None

    @classmethod
    def across_runs(cls, steps: Any, scores: Any) -> "Curve":
        """The interquartile mean and its interval, from scores as runs x steps or runs x steps x seeds."""
        by_step = np.atleast_3d(np.asarray(scores)).swapaxes(0, 1)
        if np.ndim(scores) < 2 or len(by_step) != len(steps):
            raise InputError(f"expected scores as runs x {len(steps)} steps, got {np.shape(scores)}")
        points = [statistics.interquartile_mean(step) for step in by_step]
        return cls(steps, *np.transpose([(point.value, point.low, point.high) for point in points]))


def colour(place: int) -> str:
    """The colour of the entry in this place of the table, from 0."""
    return _COLOURS[place % len(_COLOURS)]


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]):
        yield


@_styled()
def distributions(result: Comparison) -> Figure:
    """Each entry's scores as a violin, with its quartiles and median."""
    entries = [standing.entry for standing in best_first(result)]
    labels = [_wrapped(entry.name) for entry in entries]
    row_height = max(0.55, _LINE_HEIGHT * max(map(_lines, labels)))
    figure = Figure((_WIDTH, 0.8 + row_height * len(entries)))
    axes = figure.subplots()
    for place, entry in enumerate(entries):
        scores = np.sort(entry.by_seed)
        if scores[0] < scores[-1]:
            quantiles = scores[_evenly(len(scores))]
            violin: Any = axes.violinplot(
                quantiles, [place], orientation="horizontal", widths=0.85, showextrema=False
            )
            violin["bodies"][0].set(facecolor=colour(place), alpha=0.55)
        low, median, high = np.quantile(scores, [0.25, 0.5, 0.75])
        (bar,) = axes.plot([low, high], [place, place], color="#222222", linewidth=3.5)
        (dot,) = axes.plot(median, place, "o", color="white", markeredgecolor="#222222")
    axes.set_yticks(range(len(entries)), labels)
    axes.set(xlabel="Score", ylim=(len(entries) - 0.4, -0.6))
    axes.grid(False, axis="y")
    axes.xaxis.set_major_formatter(_tick)
    _legend(figure, [dot, bar], ["median", "middle half"])
    return figure


@_styled()
def score_against_map(result: Comparison) -> Figure:
    """A dot for each game, on at most `MOST_POINTS` maps spread evenly over the sorted measure."""
    figure, axes, measures, scores = _by_map(result)
    shown = _evenly(len(measures))
    handles = []
    for place, values in enumerate(scores.values()):
        look: Any = {"color": colour(place), "marker": _MARKERS[place % len(_MARKERS)], "linestyle": "none"}
        axes.plot(measures[shown], values[shown], ms=3.6, mew=0, alpha=0.65, rasterized=True, **look)
        handles.append(Line2D([], [], **look))
    axes.set_ylabel("Score")
    _legend(figure, handles, list(scores))
    return figure


def window_for(maps: int) -> int:
    """`WINDOW` up to a thousand maps. Beyond, it grows, or the lines would fill the figure with noise."""
    return max(WINDOW, maps // 60)


@_styled()
def moving_average(result: Comparison, window: int | None = None) -> Figure:
    """The mean score of each `window` consecutive maps, in order of their measure."""
    figure, axes, measures, scores = _by_map(result)
    window = window_for(len(measures)) if window is None else window
    if not 1 <= window < len(measures):
        raise InputError(f"cannot move a window of {window} maps over {len(measures)}")
    shown = _evenly(len(measures) - window + 1)
    x = _averaged(measures, window)[shown]
    handles = [
        axes.plot(x, _averaged(values, window)[shown], **_line(place))[0]
        for place, values in enumerate(scores.values())
    ]
    axes.set_ylabel(f"Score, moving average of {window:,} maps")
    _legend(figure, handles, list(scores))
    return figure


@_styled()
def learning_curves(
    panels: Mapping[str, Mapping[str, Curve]],
    *,
    levels: Mapping[str, float] | None = None,
    x_label: str = "Training steps",
    y_label: str = "Score",
) -> Figure:
    """Titled panels of named curves on one score axis. `levels` are lines across them, such as a baseline."""
    names = list(dict.fromkeys(name for curves in panels.values() for name in curves))
    if not names:
        raise InputError("there are no curves to draw")
    columns = min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = Figure((_WIDTH, 3.6 * rows))
    handles: dict[str, Artist] = {}
    for index, (title, curves) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, index + 1, sharey=figure.axes[0] if index else None)
        for name, curve in curves.items():
            place = names.index(name)
            (handles[name],) = axes.plot(curve.steps, curve.values, **_line(place))
            if curve.low is not None and curve.high is not None:
                axes.fill_between(curve.steps, curve.low, curve.high, color=colour(place), alpha=0.18, lw=0)
        for place, (name, level) in enumerate((levels or {}).items()):
            handles[name] = axes.axhline(level, color="#555555", lw=1, dashes=(6, 2, *(1, 2) * place))
        axes.set(title=title, xlabel=x_label, ylabel="" if index % columns else y_label)
        axes.tick_params(labelleft=not index % columns)
        axes.locator_params("x", nbins=5)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(_tick)
    _legend(figure, list(handles.values()), list(handles))
    return figure


@_styled()
def svg(figure: Figure) -> bytes:
    """The same figure always gives the same bytes. Text stays text, set in the reader's fonts."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return file.getvalue()


@_styled()
def png(figure: Figure) -> bytes:
    """The figure as a picture 1,440 pixels wide."""
    file = io.BytesIO()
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
    labels = [_wrapped(name) for name in names]
    widest = max(len(line) for label in labels for line in label.split("\n"))
    rows = math.ceil(len(labels) / (_ROW_WIDTH // (widest + _KEY_WIDTH)))
    figure.legend(handles, labels, loc="outside upper center", ncols=math.ceil(len(labels) / rows))
    figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * rows * max(map(_lines, labels)))


def _line(place: int) -> dict[str, Any]:
    return {"color": colour(place), "linestyle": _DASHES[place // len(_COLOURS) % len(_DASHES)]}


def _evenly(count: int) -> Array:
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int)


def _averaged(values: Array, window: int) -> Array:
    totals = np.cumsum(np.r_[0.0, values])
    return (totals[window:] - totals[:-window]) / window


def _wrapped(name: str) -> str:
    return textwrap.fill(name, _LABEL_WIDTH)


def _lines(label: str) -> int:
    return label.count("\n") + 1


def _tick(value: float, position: float) -> str:
    return f"{round(value, 9):z,.10g}"
