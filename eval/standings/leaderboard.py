"""A league's standings on the terminal, and as three files."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.text import Text

from agents.store.atomic import write_atomically, write_json
from envs.core import seeds as seed_ranges
from eval import comparison, pages
from eval.comparison import tables
from eval.games.agent_specs import sampling_notes
from eval.league_file.records import LeagueResults, LeagueSetup, faulty_seats
from eval.standings import Standing, ranks_and_wins
from eval.statistics import CONFIDENCE, Estimate
from eval.statistics.text import INTERVAL, TextTable, decimals, format_estimate, print_table

PAGE, STANDINGS, RESULTS = "leaderboard.html", "standings.json", "results.csv"
FORMAT = 1

_COLUMNS = ("game", "kind", "seed", "seat", "agent", "score", "rank", "won", "fault")
_FEW_SEEDS, _MOST_FAULTS_SHOWN = 20, 20


def write(setup: LeagueSetup, results: LeagueResults, standings: Sequence[Standing], folder: Path) -> Path:
    """Write or replace the files in a folder that the caller holds, and return the page's path."""
    summary = {
        "format": FORMAT,
        "scenario": setup.scenario,
        "kinds": setup.kinds,
        "seeds": setup.seeds,
        "games": len(results),
        "confidence": CONFIDENCE,
        "entrants": [asdict(row) | {"origin": setup.entrants[row.name]} for row in standings],
        "versions": comparison.versions(),
    }
    write_atomically(folder / RESULTS, pages.csv_file(_COLUMNS, _csv_rows(setup, results)))
    write_json(folder / STANDINGS, summary)
    faults = list(faulty_seats(results))
    template = pages.templates().get_template("leaderboard.html")
    page = template.render(
        title=_title(setup, results),
        summary=summary,
        standings=standings,
        ratings=_rating_table(standings),
        records=_record_table(standings),
        spans=_spans([standing.elo for standing in standings]),
        digits=_score_digits(standings),
        notes=_notes(setup, standings),
        seats=len(next(iter(results)).seating),
        faults=faults[:_MOST_FAULTS_SHOWN],
        fault_count=len(faults),
    )
    write_atomically(folder / PAGE, page.encode())
    return folder / PAGE


def show(setup: LeagueSetup, results: LeagueResults, standings: Sequence[Standing], console: Console) -> None:
    """Print the ratings, the records and the notes on them."""
    console.print(Text(f"\n{_title(setup, results)}", "bold"))
    print_table(_rating_table(standings), console)
    print_table(_record_table(standings), console)
    for note in _notes(setup, standings):
        console.print(Text("\n" + textwrap.fill(note, console.width)))


def _title(setup: LeagueSetup, results: LeagueResults) -> str:
    kinds = f", {len(setup.kinds)} kinds of map" if len(setup.kinds) > 1 else ""
    return f"{setup.scenario}, seeds {setup.seeds}{kinds}, {len(results):,} games"


def _rating_table(standings: Sequence[Standing]) -> TextTable:
    def ranks(standing: Standing) -> str:
        return " to ".join(map(str, dict.fromkeys(standing.rank_interval or ["n/a"])))

    rows = [[row.name, row.rank, ranks(row), *format_estimate(row.elo, "+z,.0f")] for row in standings]
    return TextTable(["Entrant", "Rank", INTERVAL, "Elo", INTERVAL], rows)


def _record_table(standings: Sequence[Standing]) -> TextTable:
    digits, has_faults = _score_digits(standings), any(row.faults for row in standings)
    has_seats = _has_several_seats(standings)
    rows = [
        [
            row.name,
            *(f"{number:z.1f}" for number in (row.mu, row.sigma, row.conservative)),
            f"{row.games:,}",
            *[f"{row.seats:,}"] * has_seats,
            *(f"{row.win_rate:.1%}", f"{row.mean_score:z,.{digits}f}"),
            *[f"{row.faults:,}"] * has_faults,
        ]
        for row in standings
    ]
    header = ["Entrant", "mu", "sigma", "mu - 3 sigma", "Games", *["Seats"] * has_seats, "Won", "Mean score"]
    return TextTable(header + ["Faults"] * has_faults, rows)


def _has_several_seats(standings: Sequence[Standing]) -> bool:
    return any(row.seats > row.games for row in standings)


def _score_digits(standings: Sequence[Standing]) -> int:
    return decimals([Estimate(row.mean_score) for row in standings])


def _spans(elos: Sequence[Estimate]) -> list[list[float]]:
    """Each rating and the ends of its interval, as percentages of the range that holds them all."""
    marks = [[elo.value if end is None else end for end in (elo.value, elo.low, elo.high)] for elo in elos]
    least, most = min(map(min, marks)) - 1, max(map(max, marks)) + 1
    return [[round(100 * (mark - least) / (most - least), 1) for mark in own] for own in marks]


def _notes(setup: LeagueSetup, standings: Sequence[Standing]) -> list[str]:
    seeds, notes = seed_ranges.parse(setup.seeds), []
    if len(seeds) < _FEW_SEEDS:
        notes.append(f"With fewer than {_FEW_SEEDS} seeds, the intervals understate the uncertainty.")
    if _has_several_seats(standings):
        notes.append(
            "There are fewer entrants than seats, so some took several in a game. "
            "Won is a share of games, and the mean score is that of one seat."
        )
    for cut in range(1, len(standings)):
        if not any(low.against[high.name].share for low in standings[cut:] for high in standings[:cut]):
            notes.append(
                f"Nobody ranked below {standings[cut - 1].name} took a point from it or from those above, "
                "so that gap in Elo is only a lower bound."
            )
    notes += tables.seed_notes(seeds) + sampling_notes(setup.entrants.items())
    if any(row.faults for row in standings):
        notes.append("A bot that failed was treated by its game's rule. Its stderr is kept in league.sqlite.")
    return notes


def _csv_rows(setup: LeagueSetup, results: LeagueResults) -> Iterator[tuple[object, ...]]:
    ranked = ranks_and_wins(setup, results)
    for number, (game, result) in enumerate(results.items(), 1):
        for seat, own in enumerate(result.seats):
            kind, name, fault = map(pages.csv_text, (game.kind, game.seating[seat], own.fault or ""))
            yield number, kind, game.seed, seat, name, own.score, *ranked[game][seat], fault
