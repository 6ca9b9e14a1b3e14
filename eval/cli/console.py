"""Where commands print, and their progress bars."""

from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, ProgressColumn

from eval.cli.streams import Guarded


class _GuardedConsole(Console):
    """Rich's own ends the process when its reader has gone, also in a program that calls a trainer."""

    @property
    def file(self) -> Any:
        return Guarded(super().file)

    @file.setter
    def file(self, file: Any) -> None:
        self._file = file


def plain_console(quiet: bool = False) -> Console:
    """It prints text as it is, so a user's names are never read as markup."""
    return _GuardedConsole(quiet=quiet, highlight=False, markup=False, emoji=False, soft_wrap=True)


def progress_bar(console: Console, *columns: ProgressColumn) -> Progress:
    """It shows only on a terminal, and leaves nothing behind."""
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def counting_bar(console: Console) -> Progress:
    return progress_bar(console, *Progress.get_default_columns(), MofNCompleteColumn())
