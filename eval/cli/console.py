"""Where commands print, and their progress bars."""

from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, ProgressColumn

from eval.cli.streams import Guarded


class _GuardedConsole(Console):
    """Rich's own console ends the process when its reader has gone, even a program that calls a trainer."""

    @property
    def file(self) -> Any:
        return Guarded(super().file)

    @file.setter
    def file(self, file: Any) -> None:
        self._file = file


def plain_console(quiet: bool = False) -> Console:
    """Return a console that prints text as it is, so that a user's names are never read as markup."""
    plain: Any = {"highlight": False, "markup": False, "emoji": False, "soft_wrap": True}
    if Console().is_jupyter:  # there a progress bar would need widgets, and each line would be an HTML block
        plain |= {"force_jupyter": False, "force_terminal": False}
    return _GuardedConsole(quiet=quiet, **plain)


def progress_bar(console: Console, *columns: ProgressColumn) -> Progress:
    """Return a progress bar that shows only on a terminal, and is erased when it ends."""
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def counting_bar(console: Console) -> Progress:
    """Return a `progress_bar` that also shows how many items are done, and of how many."""
    return progress_bar(console, *Progress.get_default_columns(), MofNCompleteColumn())
