"""Output folders. No command writes into a folder that holds anything else, or that another process holds."""

import itertools
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from agents.store.atomic import DRAFT
from envs.core.errors import InputError
from eval.cli.terminal import NOT_TEXT

RUNS = Path("runs")

_LOCK = ".lock"


class InUseError(InputError):
    """The folder is another run's or another process's."""


@contextmanager
def held(folder: Path) -> Iterator[Path]:
    """Keep other processes out of a folder, until the block ends or this one dies."""
    lock = filelock.FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InUseError(f"{folder} is in use by another process") from None
    try:
        for draft in folder.glob(f".*{DRAFT}"):
            draft.unlink()
        yield folder
    finally:
        with suppress(OSError):  # Windows removes no open file, and there the release does it
            (folder / _LOCK).unlink()
        lock.release()


@contextmanager
def claim(out: Path | None, label: str, *, has_agents: bool = True) -> Iterator[Path]:
    """Hold an empty folder for a block. If it was made here and the block leaves it empty, it is removed.

    Args:
        out: The folder, or `None` for a new one under `runs/`.
        label: How the name of such a folder begins. The date and time follow.
        has_agents: Whether the folder's path will be an agent's name, and so must be printable.
    """
    if out and has_agents:
        check_run_name(out)
    name = f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"
    numbered = (RUNS / (f"{name}-{number}" if number > 1 else name) for number in itertools.count(1))
    for folder in filter(_is_vacant, numbered if out is None else [out]):
        with ExitStack() as stack:
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                stack.callback(_remove_if_empty, folder)
            try:
                stack.enter_context(held(folder))
            except InUseError:
                stack.pop_all()
                continue
            if _is_vacant(folder):  # another process may have come and gone since the first look
                yield folder
                return
    raise InUseError(
        f"{out} is already in use: choose a new or empty folder for --out, or go on with it by --resume"
    )


def check_run_name(folder: Path) -> None:
    """Refuse a path that cannot name an agent in reports. A one-word path is made absolute there."""
    if NOT_TEXT.search(name := str(folder.absolute() if len(folder.parts) == 1 else folder)):
        raise InputError(f"the name of a run's folder must be printable UTF-8 text, got {name!r}")


def check_new_file(path: Path | None) -> None:
    """Refuse a file for results that exists or has no folder. Call it before the work begins."""
    if path and (path.exists() or not path.parent.is_dir()):
        raise InputError(f"{path} must be a new file in a folder that exists")


def _is_vacant(folder: Path) -> bool:
    """Whether a folder is missing, or holds only what a process leaves if it is killed before writing."""
    try:
        return all(
            path.name == _LOCK or path.suffix == DRAFT or (path.is_file() and not path.stat().st_size)
            for path in folder.iterdir()
        )
    except FileNotFoundError:
        return True
    except NotADirectoryError:
        return not folder.exists()  # a file higher up is for `mkdir` to report


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
