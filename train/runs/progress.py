"""A run's progress.csv, which has a row for each step that was logged and a column for each metric."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from agents.store.atomic import append, write_atomically
from envs.core.errors import InputError

PROGRESS, STEP = "progress.csv", "step"


class ProgressFile:
    def __init__(self, folder: Path, first_step: int | None) -> None:
        """The rows that an earlier process wrote from `first_step` on are dropped, as in TensorBoard."""
        self._path = folder / PROGRESS
        self._columns = [STEP]
        self._last: dict[str, object] = {}
        self._last_begins_at = 0
        self._rewrite((), first_step)

    def add(self, step: int, metrics: Mapping[str, float]) -> None:
        """Metrics of the same step as the last ones join their row."""
        row: dict[str, object] = {STEP: step, **{tag: float(value) for tag, value in metrics.items()}}
        if self._last.get(STEP) == step:
            row = self._last | row
            os.truncate(self._path, self._last_begins_at)
        if row.keys() - self._columns:
            self._rewrite(row)
        self._last, self._last_begins_at = row, self._path.stat().st_size
        append(self._path, self._encoded([row]))

    def _rewrite(self, new_columns: Iterable[str], before: int | None = None) -> None:
        rows = [row for row in self._read() if before is None or int(row[STEP]) < before]
        self._columns = [STEP, *sorted(set(new_columns).union(*rows) - {STEP})]
        header = {column: column for column in self._columns}
        write_atomically(self._path, self._encoded([header, *rows]))

    def _read(self) -> list[dict[str, str]]:
        """Leave out a row that a crash cut short."""
        if not self._path.exists():
            return []
        with self._path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [row for row in csv.DictReader(file) if None not in row.values()]
        if any(None in row or not row.get(STEP, "").isdecimal() for row in rows):
            raise InputError(f"{self._path} is damaged; delete it to go on without its rows")
        return rows

    def _encoded(self, rows: Iterable[Mapping[str, object]]) -> bytes:
        text = io.StringIO()
        csv.DictWriter(text, self._columns, lineterminator="\n").writerows(rows)
        return text.getvalue().encode()
