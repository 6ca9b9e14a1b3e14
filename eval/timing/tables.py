"""Format measurements as tables for the terminal."""

from collections.abc import Callable, Sequence
from typing import Any

from rich import box
from rich.table import Column, Table

_WORDS = ("peer", "task", "agent", "view", "interface")
_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    **{name: (name.capitalize(), str) for name in _WORDS},
    "games": ("Games", "{:,}".format),
    "threads": ("Cores", str),
    "rows": ("Rows", "{:,.0f}".format),
    "row_bytes": ("Bytes", "{:,}".format),
    "steps_per_second": ("Steps/s", "{:,.0f}".format),
    "games_per_second": ("Games/s", "{:,.0f}".format),
    "times_copy": ("x copy", lambda ratio: "" if ratio is None else f"{ratio:.1f}"),
    "work": ("x work", "{:.1f}".format),
    "time_over_work": ("Time / work", "{:.2f}".format),
    "memory_over_work": ("Memory / work", "{:.2f}".format),
    "steps": ("Steps", "{:,}".format),
    "resident_bytes": ("Resident MB", lambda size: f"{size / 1e6:,.0f}"),
    "gained_bytes": ("Gained MB", lambda size: f"{size / 1e6:+z,.2f}"),
    "peak_bytes": ("MB", lambda size: f"{size / 1e6:,.1f}"),
    "seconds": ("Milliseconds", lambda seconds: f"{1000 * seconds:,.{3 if seconds < 0.1 else 0}f}"),
}


def table(title: str, rows: Sequence[Any]) -> Table:
    """Return a table with a column for each field of these dataclasses that has a heading here."""
    names = [name for name in _COLUMNS if hasattr(rows[0], name)]
    columns = [Column(_COLUMNS[name][0], justify="left" if name in _WORDS else "right") for name in names]
    shown = Table(*columns, title=title, box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for row in rows:
        shown.add_row(*(_COLUMNS[name][1](getattr(row, name)) for name in names))
    return shown
