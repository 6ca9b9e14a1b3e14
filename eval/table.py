"""A comparison as tables of text, for the terminal and for the report."""

import itertools
import textwrap
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from envs.core.seeds import FIRST_VALIDATION_SEED
from eval import faults
from eval.comparison import Comparison, Pair, Standing
from eval.statistics import CONFIDENCE, Estimate

INTERVAL = f"{CONFIDENCE:.0%} interval"
MOST_PAIRS_SHOWN = 15

_COLUMN_GAP, _NARROWEST_NAME = 3, 12


@dataclass(frozen=True)
class Cells:
    """A table whose first column holds names, and the others numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def best_first(result: Comparison) -> list[Standing]:
    return sorted(result.standings, key=lambda standing: -standing.score.value)


def pairs_best_first(result: Comparison) -> list[Pair]:
    """Every pair, with the higher score on the left."""
    pairs = {(way.agent, way.against): way for pair in result.pairs for way in (pair, pair.reversed())}
    names = [standing.entry.name for standing in best_first(result)]
    return [pairs[two] for two in itertools.combinations(names, 2)]


def score_cells(result: Comparison) -> Cells:
    standings = best_first(result)
    digits = decimals([standing.score for standing in standings])
    has_groups = any(entry.is_group for entry in result.entries)
    header = ["Agent", "Score" if has_groups else "Mean score", INTERVAL]
    rows = []
    for standing in standings:
        entry = standing.entry
        row = [f"{entry.name} ({len(entry.origins)} runs)" if entry.is_group else entry.name]
        row += written(standing.score, f"z,.{digits}f")
        if standing.rank and standing.win_rate:
            row += [f"{standing.rank.value:.2f}", *written(standing.win_rate, ".1%")]
        rows.append(row)
    return Cells(header + (["Rank", "Won", INTERVAL] if result.scenario.seats > 1 else []), rows)


def pair_cells(pairs: Sequence[Pair]) -> Cells:
    rows = [
        [
            f"{pair.agent} vs {pair.against}",
            *written(pair.difference, f"+z,.{decimals([pair.difference])}f"),
            f"{pair.wins:,}/{pair.ties:,}/{pair.losses:,}",
        ]
        for pair in pairs
    ]
    return Cells(["Paired by seed", "Difference", INTERVAL, "Win/tie/loss"], rows)


def title(result: Comparison) -> str:
    games = result.scenario.spec
    if result.opponents:
        games += f" against {' and '.join(origin.agent for origin in result.opponents)}"
    if len(result.seeds) == 1:
        return f"{games}, seed {result.seed_list}"
    if "," in result.seed_list:
        return f"{games}, {len(result.seeds):,} seeds"
    return f"{games}, seeds {result.seed_list}"


def notes(result: Comparison) -> list[str]:
    """What a reader must know to take the numbers rightly."""
    lines = []
    if any(entry.is_group for entry in result.entries):
        lines.append(
            "A group's score is the interquartile mean of its runs' mean scores."
            " Its intervals come from a bootstrap of runs and seeds."
        )
    if result.opponents:
        lines.append(
            "Every seed was played from every seat. Pairs compare scores against the same opponents."
        )
    if len(result.seeds) == 1:
        lines.append("One seed cannot show how scores vary between games.")
    if result.seeds.max() >= FIRST_VALIDATION_SEED:
        lines.append(f"Agents may have been tuned or trained on seeds from {FIRST_VALIDATION_SEED:,} up.")
    return lines + faults.notes(result.failures)


def show(result: Comparison, console: Console) -> None:
    """Print the scores and the paired differences."""
    pairs, remarks = pairs_best_first(result), notes(result)
    if len(pairs) > MOST_PAIRS_SHOWN:
        pairs = pairs[: len(result.entries) - 1]
        remarks.append("Only the best agent's pairs are shown here.")
    console.print(Text(f"\n{title(result)}", "bold"))
    print_cells(score_cells(result), console)
    if pairs:
        print_cells(pair_cells(pairs), console)
    if remarks:
        console.print(Text("\n" + "\n".join(textwrap.fill(remark, console.width) for remark in remarks)))


def print_cells(cells: Cells, console: Console) -> None:
    """Names fold to fit. Numbers are never cut: on a very narrow terminal the lines run over instead."""
    rows = [[str(cell) for cell in row] for row in cells.rows]
    name, *numbers = (max(map(cell_len, column)) for column in zip(cells.header, *rows, strict=True))
    taken = sum(numbers) + _COLUMN_GAP * len(numbers)
    name = min(name, max(console.width - taken, _NARROWEST_NAME))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, width=name + taken)
    table.add_column(cells.header[0], overflow="fold")
    for heading in cells.header[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    console.print()
    console.print(table, crop=False)


def decimals(estimates: Sequence[Estimate]) -> int:
    """Enough decimals for three figures of the largest number."""
    largest = max(abs(number or 0) for estimate in estimates for number in astuple(estimate))
    return 0 if largest >= 100 else 1 if largest >= 10 else 2


def written(estimate: Estimate, spec: str) -> list[str]:
    interval = "n/a" if estimate.low is None else f"{estimate.low:{spec}} to {estimate.high:{spec}}"
    return [format(estimate.value, spec), interval]
