"""The files of a comparison: every game as CSV, the statistics as JSON, and a self-contained HTML page.

Begin with `write`. `highlights.py` adds pages of single games, and `eval.figures` draws the plots.
"""

import base64
import itertools
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from agents.store.atomic import write_atomically, write_json
from eval import comparison, figures, pages
from eval.cli.terminal import inert
from eval.comparison import Comparison, tables
from eval.games import faults
from eval.games.agent_specs import Entrant
from eval.report import highlights
from eval.report.highlights import Highlight

RESULTS, SUMMARY, PAGE = "results.csv", "summary.json", "report.html"

_COLUMNS = ("agent", "seed", "seat", "score", "rank", "won")


@dataclass(frozen=True)
class Section:
    """An extra part of a report's page. Its text is shown as it is, never as HTML."""

    title: str
    """The heading."""
    text: str = ""
    """A paragraph beneath the heading."""
    rows: Sequence[Sequence[object]] = ()
    """A table: first its header, and then rows of a name and numbers."""
    figure: Figure | None = None
    """A matplotlib figure, such as those of `eval.figures`."""


def write(
    result: Comparison,
    folder: str | os.PathLike[str],
    sections: Sequence[Section] = (),
    *,
    title: str | None = None,
    command: str | None = None,
    games: bool = False,
    loaded: Sequence[Entrant] = (),
) -> Path:
    """Write results.csv, summary.json and report.html, replacing any that the folder has.

    Args:
        result: What `comparison.compare` returns.
        folder: Where to write. It is made if it is missing.
        sections: Extra parts of the page, which follow the table of scores.
        title: The page's heading. By default it names the agents.
        command: The command that repeats the work, in place of the `eval.compare` line.
        games: Whether to play each agent's best, median and worst game again, as pages that the report links.
        loaded: Agents that are already loaded, so that those games need not load them again.

    Returns:
        The path of report.html.
    """
    summary = comparison.summary(result) | ({"command": command} if command else {})
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    write_atomically(folder / RESULTS, pages.csv_file(_COLUMNS, _csv_rows(result)))
    write_json(folder / SUMMARY, summary)
    if result.failures:
        faults.write(result.failures, folder)
        text = f"Every fault is in {faults.LOG}, beside this page, with the end of the bot's stderr."
        if len(result.failures) > faults.MOST_ROWS:
            text = f"These are the first {faults.MOST_ROWS} of {len(result.failures):,}. {text}"
        sections = [Section("Faults", text, faults.rows(result.failures)), *sections]
    shown, page = {}, None
    with _optional("the pages of single games"):
        shown = highlights.write(result, folder, loaded) if games else {}
    with _optional("the figures"):
        page = render_page(result, summary, sections, title, shown, _plots(result))
    if page is None:
        page = render_page(
            result, summary, [replace(part, figure=None) for part in sections], title, shown, []
        )
    write_atomically(folder / PAGE, page.encode())
    return folder / PAGE


@contextmanager
def _optional(what: str) -> Iterator[None]:
    """Leave out a part of the report that fails, since it would fail again on resuming.

    A file error still ends the command, because a full disk can be mended.
    """
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        print(f"warning: the report lacks {what}: {inert(repr(error))}", file=sys.stderr)


def _csv_rows(result: Comparison) -> Iterator[tuple[object, ...]]:
    for entry in result.entries:
        seed_index, seats = np.indices(entry.scores.shape[1:])
        for run, origin in enumerate(entry.origins):
            name = pages.csv_text(f"{entry.name}={origin.agent}" if entry.is_group else entry.name)
            columns = result.seeds[seed_index], seats, entry.scores[run], entry.ranks[run], 1 * entry.won[run]
            yield from zip(itertools.repeat(name), *(column.ravel().tolist() for column in columns))


def render_page(
    result: Comparison,
    summary: dict[str, Any],
    extra: Sequence[Section],
    title: str | None,
    shown: Mapping[str, Sequence[Highlight]],
    plots: Sequence[Section],
) -> str:
    templates = pages.templates()
    templates.filters["data_url"] = _data_url
    standings, pairs = tables.best_first(result), tables.pairs_best_first(result)
    names = [standing.entry.name for standing in standings]
    return templates.get_template("report.html").render(
        title=title or (" vs ".join(names) if len(names) <= 2 else f"{len(names)} agents compared"),
        subtitle=tables.title(result),
        games=sum(entry.scores.size for entry in result.entries),
        scores=tables.score_table(result),
        colours=[figures.colour(index) for index in range(len(standings))],
        bars=_bars([standing.score.value for standing in standings]),
        notes=tables.notes(result),
        pairs=tables.pair_table(pairs),
        is_clear=[pair.difference.excludes_zero for pair in pairs],
        extra=extra,
        kinds=highlights.KINDS,
        highlights={name: shown[name] for name in names if shown},
        seats=result.scenario.seats,
        plots=plots,
        summary=summary,
    )


def _bars(scores: Sequence[float]) -> list[float]:
    """Each score as a percentage of the best. Negative scores have no bars."""
    return [100 * score / max(scores) if min(scores) >= 0 < max(scores) else 0 for score in scores]


def _plots(result: Comparison) -> list[Section]:
    maps, plots = len(result.seeds), []
    mean = f", as a mean over {over}" if (over := figures.averaged_over(result)) else ""
    if (measure := result.scenario.game.map_measure) and result.map_measures is not None:
        if maps > (window := figures.window_for(maps)):
            text = f"The maps are sorted by {measure[0]}, and each point averages {window:,} neighbours."
            text += f" A map counts with its score{mean}." if mean else ""
            plots.append(Section("Moving average over maps", text, figure=figures.moving_average(result)))
        text = f"Each dot is an agent's score on one map{mean}."
        if maps > figures.MOST_POINTS:
            text += f" Of the {maps:,} sorted maps, {figures.MOST_POINTS:,} are shown, at even steps."
        plots.append(Section(f"Score against {measure[0]}", text, figure=figures.score_against_map(result)))
    text = (
        "A shape reaches from an agent's worst game to its best, and is thickest at the most common scores."
    )
    return [*plots, Section("Score distributions", text, figure=figures.distributions(result))]


def _data_url(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(figures.svg(figure)).decode()
