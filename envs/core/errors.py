"""The one exception for bad input."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A value from the user was refused. The message is one line that names the cause."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `known`."""
    choices = sorted(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    listing = f"choose from: {', '.join(choices)}" if choices else "there are none"
    return InputError(f"unknown {kind} {name!r}; {hint}{listing}")
