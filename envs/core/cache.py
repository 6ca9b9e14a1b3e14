"""Where compiled code is kept when neither the package nor the home folder can be written."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba


def enable_caching(dispatcher: Any) -> None:
    """Use one of Numba's own folders, or else a temporary one. Raises `RuntimeError` or `OSError`."""
    # For a user who has no home at all, Numba would make a folder named ~ in the working directory.
    if numba.config.CACHE_DIR or os.path.expanduser("~") != "~":  # noqa: PTH111 (the method raises)
        with suppress(RuntimeError):
            dispatcher.enable_caching()
            return
    chosen, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_private_folder())
    try:
        dispatcher.enable_caching()
    finally:
        numba.config.CACHE_DIR = chosen


def _private_folder() -> Path:
    """Loading compiled code runs it, so nobody else may be able to write there."""
    if not hasattr(os, "getuid"):  # on Windows each user has a temporary folder
        return Path(tempfile.gettempdir(), "contestgym")
    folder = Path(tempfile.gettempdir(), f"contestgym-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder
