"""The tables of the manual, and values as the manual writes them."""

import re
from dataclasses import asdict
from pathlib import Path

_ROWS = r"^\|-[^\n]*\n((?:\|[^\n]*\n)+)"


class Page:
    """A page of docs/. A table is a list of rows without their backticks, less the header."""

    def __init__(self, name):
        self.text = (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text(encoding="utf-8")

    def table(self, heading):
        """The first table under a heading."""
        return self._rows_after(f"^#+ {heading}\n")

    def table_of(self, first_column):
        return self._rows_after(rf"^\| {first_column} \|")

    def _rows_after(self, pattern):
        rows = re.search(f"{pattern}.*?{_ROWS}", self.text.replace("`", ""), re.M | re.S)[1]
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in rows.splitlines()]


def written_defaults(config):
    return {name: str(value) for name, value in asdict(config).items()}


def written_shape(array):
    return "x".join(map(str, array.shape))


def written_scale(layout):
    return f"1/{1 / layout.scale:.0f}"
