"""HTML pages and CSV files in which users' text, such as an agent's name, cannot act as code."""

import csv
import io
from collections.abc import Iterable, Sequence

import jinja2

_FORMULA_SIGNS = ("=", "+", "-", "@")


def templates() -> jinja2.Environment:
    """Return the Jinja environment of the folder `templates`. It escapes every value."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader("eval.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def csv_text(text: str) -> str:
    """Put a quote before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text


def csv_file(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Return the content of a CSV file. Users' text must have passed through `csv_text`."""
    file = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return file.detach().getvalue()
