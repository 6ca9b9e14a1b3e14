"""Estimates as text, and tables of them on a terminal."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from eval.statistics import CONFIDENCE, Estimate

INTERVAL = f"{CONFIDENCE:.0%} interval"
_COLUMN_GAP, _NARROWEST_NAME = 3, 12


@dataclass(frozen=True)
class TextTable:
    """A table whose first column holds names, and the others numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def print_table(content: TextTable, console: Console) -> None:
    """Print a table. Names wrap to fit, but numbers are never cut, even if the lines then run over."""
    rows = [[str(cell) for cell in row] for row in content.rows]
    name, *numbers = (max(map(cell_len, column)) for column in zip(content.header, *rows, strict=True))
    taken = sum(numbers) + _COLUMN_GAP * len(numbers)
    name = min(name, max(console.width - taken, _NARROWEST_NAME))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, width=name + taken)
    table.add_column(content.header[0], overflow="fold")
    for heading in content.header[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    console.print()
    console.print(table, crop=False)


def decimals(estimates: Sequence[Estimate]) -> int:
    """Return enough decimals to show three significant digits of the largest number."""
    largest = max(abs(number or 0) for estimate in estimates for number in astuple(estimate))
    return 0 if largest >= 100 else 1 if largest >= 10 else 2


def format_estimate(estimate: Estimate, spec: str) -> list[str]:
    """Return the value and the interval as text. `spec` is a format specification, such as ".1%"."""
    interval = "n/a" if estimate.low is None else f"{estimate.low:{spec}} to {estimate.high:{spec}}"
    return [format(estimate.value, spec), interval]


def format_difference(difference: Estimate) -> list[str]:
    """Return the value and the interval as text, with their signs."""
    return format_estimate(difference, f"+z,.{decimals([difference])}f")
