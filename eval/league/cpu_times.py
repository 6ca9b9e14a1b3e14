"""The entrants' CPU time a turn. It differs from run to run, so it has a file apart from the standings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agents.store.atomic import write_atomically
from eval import pages
from eval.league_file.records import CpuTime
from eval.statistics.text import TextTable

FILE = "times.csv"


def write(times: Sequence[CpuTime], folder: Path) -> None:
    """Write a row for each entrant and kind of map."""
    rows = [(pages.csv_text(one.entrant), pages.csv_text(one.kind), one.turns, _mean([one])) for one in times]
    write_atomically(folder / FILE, pages.csv_file(("agent", "kind", "turns", "ms_per_turn"), rows))


def table(times: Sequence[CpuTime], names: Sequence[str]) -> TextTable:
    """Return the mean over all kinds of map, for these entrants in this order."""
    rows = [[name, _mean([one for one in times if one.entrant == name])] for name in names]
    return TextTable(["Entrant", "CPU ms a turn"], rows)


def _mean(times: Sequence[CpuTime]) -> str:
    if not times:
        return "n/a"
    milliseconds = 1000 * sum(one.seconds for one in times) / sum(one.turns for one in times)
    return np.format_float_positional(milliseconds, 3, fractional=False, trim="-")
