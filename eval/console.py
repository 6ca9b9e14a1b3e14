"""Where commands print, and their progress bars."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, ProgressColumn


def plain_console(quiet: bool = False) -> Console:
    """It prints text as it is, so a user's names are never read as markup."""
    return Console(quiet=quiet, highlight=False, markup=False, emoji=False, soft_wrap=True)


def progress_bar(console: Console, *columns: ProgressColumn) -> Progress:
    """It shows only on a terminal, and leaves nothing behind."""
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def counting_bar(console: Console) -> Progress:
    return progress_bar(console, *Progress.get_default_columns(), MofNCompleteColumn())
