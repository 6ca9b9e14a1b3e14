"""Output folders. No command writes into a folder that holds anything else."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from envs.core.errors import InputError

RUNS = Path("runs")


def claim(out: Path | None, label: str, marker: str) -> Path:
    """Return `out`, or a new folder under `runs/`, after creating the empty file `marker` in it.

    Creating that file is atomic, so of two commands that start together only one gets a folder.
    """
    if out is not None:
        if not _take(out, marker):
            raise InputError(f"{out} is already in use: choose a new or empty folder for --out")
        return out
    name = f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"
    folders = (RUNS / (f"{name}-{number}" if number > 1 else name) for number in itertools.count(1))
    return next(folder for folder in folders if _take(folder, marker))


@contextlib.contextmanager
def reserved(out: Path | None, label: str, marker: str) -> Iterator[Path]:
    """`claim` a folder for a block, and give it up again if the block fails before it has written."""
    is_new = out is None or not out.exists()
    folder = claim(out, label, marker)
    try:
        yield folder
    except BaseException:
        with contextlib.suppress(OSError):
            if not (folder / marker).stat().st_size:
                (folder / marker).unlink()
                if is_new:
                    folder.rmdir()
        raise


def _take(folder: Path, marker: str) -> bool:
    if folder.exists() and not folder.is_dir():
        return False
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if any(folder.iterdir()):
            return False
        (folder / marker).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
