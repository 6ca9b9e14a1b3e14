"""Libraries that only some users need."""

import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from envs.core.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    """Refuse `purpose` unless `module`, which the project's `extra` installs, is there."""
    if find_spec(module) is None:
        raise InputError(f"{purpose} needs {module}, of the extra [{extra}]. Run: {_installation(extra)}")


def _installation(extra: str) -> str:
    """The command works in any folder. It never asks an index for this project, which is on none."""
    known = next((found.requires for found in metadata.distributions(name="contestgym")), None) or ()
    wanted = [line.partition(";")[0] for line in known if re.search(f"extra == ['\"]{extra}['\"]", line)]
    wanted = wanted or ["-e", f"{Path(__file__).parents[2]}[{extra}]"]  # a clone, ahead of its installation
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *wanted])
