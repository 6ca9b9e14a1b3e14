"""A comparison as tables of text, for the terminal and for the report."""

import itertools
import textwrap
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from envs.core.kernel import Array
from envs.core.seeds import FIRST_VALIDATION_SEED
from eval.comparison.results import Comparison, EntryStanding, Pair
from eval.games import faults
from eval.games.agent_specs import sampling_notes
from eval.statistics.text import (
    INTERVAL,
    TextTable,
    decimals,
    format_difference,
    format_estimate,
    print_table,
)

MOST_PAIRS_SHOWN = 15


def best_first(result: Comparison) -> list[EntryStanding]:
    """Return the standings, the highest score first."""
    return sorted(result.standings, key=lambda standing: -standing.score.value)


def pairs_best_first(result: Comparison) -> list[Pair]:
    """Every pair, with the higher score on the left."""
    pairs = {(way.agent, way.against): way for pair in result.pairs for way in (pair, pair.reversed())}
    names = [standing.entry.name for standing in best_first(result)]
    return [pairs[two] for two in itertools.combinations(names, 2)]


def score_table(result: Comparison) -> TextTable:
    """Return each entry's score, and in a game of several seats its rank and win rate."""
    standings = best_first(result)
    digits = decimals([standing.score for standing in standings])
    has_groups = any(entry.is_group for entry in result.entries)
    header = ["Agent", "Score" if has_groups else "Mean score", INTERVAL]
    rows = []
    for standing in standings:
        entry = standing.entry
        row = [f"{entry.name} ({len(entry.origins)} runs)" if entry.is_group else entry.name]
        row += format_estimate(standing.score, f"z,.{digits}f")
        if standing.rank and standing.win_rate:
            row += [f"{standing.rank.value:.2f}", *format_estimate(standing.win_rate, ".1%")]
        rows.append(row)
    return TextTable(header + (["Rank", "Won", INTERVAL] if result.scenario.seats > 1 else []), rows)


def pair_table(pairs: Sequence[Pair]) -> TextTable:
    """Return each pair's difference, and its wins, ties and losses."""
    rows = [
        [
            f"{pair.agent} vs {pair.against}",
            *format_difference(pair.difference),
            f"{pair.wins:,}/{pair.ties:,}/{pair.losses:,}",
        ]
        for pair in pairs
    ]
    return TextTable(["Paired by seed", "Difference", INTERVAL, "Win/tie/loss"], rows)


def title(result: Comparison) -> str:
    """Name the scenario, the opponents and the seeds."""
    games = result.scenario.spec
    if result.opponents:
        games += f" against {' and '.join(name for name, _ in result.named_opponents)}"
    if len(result.seeds) == 1:
        return f"{games}, seed {result.seed_list}"
    if "," in result.seed_list:
        return f"{games}, {len(result.seeds):,} seeds"
    return f"{games}, seeds {result.seed_list}"


def notes(result: Comparison) -> list[str]:
    """Return the sentences that a reader needs in order to interpret the numbers."""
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
    agents = [
        (one.agent if entry.is_group else entry.name, one)
        for entry in result.entries
        for one in entry.origins
    ]
    lines += sampling_notes(agents + result.named_opponents)
    return lines + seed_notes(result.seeds) + faults.notes(result.failures)


def seed_notes(seeds: Array) -> list[str]:
    """Return a warning if any seed lies outside the range that is kept for evaluation."""
    note = f"Agents may have been tuned or trained on seeds from {FIRST_VALIDATION_SEED:,} up."
    return [note] if seeds.max() >= FIRST_VALIDATION_SEED else []


def show(result: Comparison, console: Console) -> None:
    """Print the scores and the paired differences."""
    pairs, remarks = pairs_best_first(result), notes(result)
    if len(pairs) > MOST_PAIRS_SHOWN:
        pairs = pairs[: len(result.entries) - 1]
        remarks.append("Only the best agent's pairs are shown here.")
    console.print(Text(f"\n{title(result)}", "bold"))
    print_table(score_table(result), console)
    if pairs:
        print_table(pair_table(pairs), console)
    if remarks:
        console.print(Text("\n" + "\n".join(textwrap.fill(remark, console.width) for remark in remarks)))
