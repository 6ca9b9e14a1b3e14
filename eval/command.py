"""The shell of every command: flags from a config dataclass, and one line for bad input."""

import contextlib
import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import tyro

from envs.core.errors import InputError
from envs.core.settings import validated

T = TypeVar("T")

BAD_INPUT, INTERRUPTED = 2, 130


def parse(kind: type[T], module: str, description: str | None, args: Sequence[str], default: Any = None) -> T:
    """Read `args` as flags for the fields of `kind`, over the values of `default` if there is one."""
    complaint = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaint):
            config = tyro.cli(
                kind,
                prog=f"python -m {module}",
                description=description,
                args=args,
                default=tyro.MISSING_NONPROP if default is None else default,
            )
    except SystemExit as stop:
        if not stop.code:
            raise
        raise InputError(_one_line(complaint.getvalue())) from None
    return validated(config)


def _one_line(box: str) -> str:
    """Keep the cause and any suggested flag from the box that tyro draws."""
    body = re.sub(r"\x1b\[[0-9;]*m", "", box).partition("\n")[2]
    cause = re.split(r"──|Got errors", body)[0]
    suggestion = re.search(r"Perhaps you meant:\W*?(--[\w-]+)", body)
    return " ".join(cause.replace("│", " ").split()) + (
        f"; did you mean {suggestion[1]}?" if suggestion else ""
    )


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn bad input, file errors and Ctrl-C into one line on stderr and an exit status."""
    try:
        yield
    except (InputError, OSError) as error:
        print("error:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)


def run(kind: type[T], module: str, description: str | None, action: Callable[[T], object]) -> None:
    """Parse the command line and hand the config to `action`."""
    with reporting_errors():
        action(parse(kind, module, description, sys.argv[1:]))
