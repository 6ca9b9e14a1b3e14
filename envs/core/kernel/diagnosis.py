"""Turns Numba's error about a kernel, which can run to a hundred lines, into one line."""

import linecache
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

import numba
from numba.core.errors import NumbaError

from envs.core.errors import InputError

_NUMBA = Path(numba.__file__).parent
_LOCATION = re.compile(r'File "([^"]+)", line (\d+):')
_CAUSES = {
    r"NRT required|Only accept returning of array": (
        "it allocates or returns an array, which a @kernel may not: write a loop, or use @allocating_kernel"
    ),
    r"Untyped global name '(\w+)'": r"\1 must be a @kernel, or a number, a tuple or an array",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": r"\2.\1 must be a @kernel",
    r"(NameError: .*|Unknown attribute '\w+'|Cannot unify .*)": r"\1",
    r">>> \w+\(.*\bnone\b": "a kernel that it calls returns nothing",
    r"(?s).*>>> (\w+)\(": r"\1 cannot take these arguments",  # the last call named is the innermost
}
"""Our own words for each pattern in Numba's message. The first pattern that matches is used."""


@contextmanager
def diagnosed() -> Iterator[None]:
    """Compile within the block. A traceback still shows Numba's own message, as the error's cause."""
    try:
        yield
    except NumbaError as error:
        raise InputError(_summary(str(error))) from error
    except KeyError as error:
        if extract_tb(error.__traceback__)[-1].name != "typeof":  # of a record's field
            raise
        raise InputError(f"a kernel cannot be compiled: its record has no field {error}") from error


def _summary(message: str) -> str:
    causes = (
        found.expand(cause) for pattern, cause in _CAUSES.items() if (found := re.search(pattern, message))
    )
    cause = next(causes, None) or re.sub(r"^Failed in .*\n", "", message).partition("\n")[0]
    for file, line in _LOCATION.findall(message):  # from the innermost call outwards
        if not (path := Path(file).resolve()).is_relative_to(_NUMBA.resolve()):
            code = linecache.getline(str(path), int(line)).strip()
            return f"{path}, line {line}: cannot compile `{code}`: {cause}"
    return f"a kernel cannot be compiled: {cause}"
