"""A league's standings on the terminal, and as three files."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from agents.store.atomic import write_atomically, write_json
from envs.core import seeds as seed_ranges
from eval import comparison, pages
from eval.comparison import tables
from eval.league_file import Charter, Fixture, Result
from eval.standings import Standing, placings
from eval.statistics import CONFIDENCE, Estimate
from eval.statistics.text import INTERVAL, TextTable, decimals, format_estimate, print_table

PAGE, STANDINGS, RESULTS = "leaderboard.html", "standings.json", "results.csv"
FORMAT = 1

_COLUMNS = ("game", "kind", "seed", "seat", "agent", "score", "rank", "won", "fault")
_FEW_SEEDS, _MOST_FAULTS_SHOWN = 20, 20


def write(
    charter: Charter, results: Mapping[Fixture, Result], standings: Sequence[Standing], folder: Path
) -> Path:
    """Write or replace the files in a folder that the caller holds, and return the page's path."""
    summary = _summary(charter, results, standings)
    write_atomically(folder / RESULTS, pages.csv_file(_COLUMNS, _seats(charter, results)))
    write_json(folder / STANDINGS, summary)
    faults = [
        (name, fixture, seat, place)
        for fixture, result in results.items()
        for seat, (name, place) in enumerate(zip(fixture.seating, result.places, strict=True))
        if place.fault
    ]
    template = pages.templates().get_template("leaderboard.html")
    page = template.render(
        title=_title(charter, results),
        summary=summary,
        standings=standings,
        ratings=_rating_cells(standings),
        records=_record_cells(standings),
        spans=_spans([standing.elo for standing in standings]),
        digits=_score_digits(standings),
        notes=_notes(charter, standings),
        faults=faults[:_MOST_FAULTS_SHOWN],
        fault_count=len(faults),
    )
    write_atomically(folder / PAGE, page.encode())
    return folder / PAGE


def show(
    charter: Charter, results: Mapping[Fixture, Result], standings: Sequence[Standing], console: Console
) -> None:
    console.print(Text(f"\n{_title(charter, results)}", "bold"))
    print_table(_rating_cells(standings), console)
    print_table(_record_cells(standings), console)
    for note in _notes(charter, standings):
        console.print(Text("\n" + textwrap.fill(note, console.width)))


def _title(charter: Charter, results: Mapping[Fixture, Result]) -> str:
    kinds = f", {len(charter.kinds)} kinds of map" if len(charter.kinds) > 1 else ""
    return f"{charter.scenario}, seeds {charter.seeds}{kinds}, {len(results):,} games"


def _rating_cells(standings: Sequence[Standing]) -> TextTable:
    def ranks(standing: Standing) -> str:
        return " to ".join(map(str, dict.fromkeys(standing.rank_interval or ["n/a"])))

    rows = [[line.name, line.rank, ranks(line), *format_estimate(line.elo, "+z,.0f")] for line in standings]
    return TextTable(["Entrant", "Rank", INTERVAL, "Elo", INTERVAL], rows)


def _record_cells(standings: Sequence[Standing]) -> TextTable:
    digits, has_faults = _score_digits(standings), any(line.faults for line in standings)
    rows = [
        [
            line.name,
            *(f"{number:z.1f}" for number in (line.mu, line.sigma, line.conservative)),
            *(f"{line.games:,}", f"{line.win_rate:.1%}", f"{line.mean_score:z,.{digits}f}"),
            *[f"{line.faults:,}"] * has_faults,
        ]
        for line in standings
    ]
    header = ["Entrant", "mu", "sigma", "mu - 3 sigma", "Games", "Won", "Mean score"]
    return TextTable(header + ["Faults"] * has_faults, rows)


def _score_digits(standings: Sequence[Standing]) -> int:
    return decimals([Estimate(line.mean_score) for line in standings])


def _spans(elos: Sequence[Estimate]) -> list[list[float]]:
    """Each rating and the ends of its interval, as percentages of the range that holds them all."""
    marks = [[elo.value if end is None else end for end in (elo.value, elo.low, elo.high)] for elo in elos]
    least, most = min(map(min, marks)) - 1, max(map(max, marks)) + 1
    return [[round(100 * (mark - least) / (most - least), 1) for mark in own] for own in marks]


def _notes(charter: Charter, standings: Sequence[Standing]) -> list[str]:
    seeds, notes = seed_ranges.parse(charter.seeds), []
    if len(seeds) < _FEW_SEEDS:
        notes.append(f"With fewer than {_FEW_SEEDS} seeds, the intervals are too narrow.")
    for cut in range(1, len(standings)):
        if not any(low.against[high.name].share for low in standings[cut:] for high in standings[:cut]):
            notes.append(
                f"Nobody ranked below {standings[cut - 1].name} took a point from it or from those above, "
                "so that gap in Elo is only a lower bound."
            )
    notes += tables.seed_notes(seeds)
    if any(line.faults for line in standings):
        notes.append("A bot that failed was treated by its game's rule. Its stderr is kept in league.sqlite.")
    return notes


def _seats(charter: Charter, results: Mapping[Fixture, Result]) -> Iterator[tuple[object, ...]]:
    placed = placings(charter, results)
    for game, (fixture, result) in enumerate(results.items(), 1):
        kind, seed, seating = fixture
        for seat, (name, place) in enumerate(zip(seating, result.places, strict=True)):
            rank, won = placed[fixture][seat]
            kind_cell, name_cell, fault = map(pages.csv_text, (kind, name, place.fault or ""))
            yield game, kind_cell, seed, seat, name_cell, place.score, rank, won, fault


def _summary(
    charter: Charter, results: Mapping[Fixture, Result], standings: Sequence[Standing]
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "scenario": charter.scenario,
        "kinds": charter.kinds,
        "seeds": charter.seeds,
        "games": len(results),
        "confidence": CONFIDENCE,
        "entrants": [asdict(line) | {"origin": asdict(charter.entrants[line.name])} for line in standings],
        "versions": comparison.versions(),
    }
