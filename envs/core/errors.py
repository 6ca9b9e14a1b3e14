"""The one exception for bad input."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """A value from the user was refused. The message is one line that names the cause."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `known`."""
    choices = sorted(known)
    return InputError(f"unknown {kind} {name!r}; {offer(name, choices) if choices else 'there are none'}")


def offer(wrong: object, choices: Sequence[str]) -> str:
    """List the choices, after the one that is nearest to a wrong value."""
    nearest = get_close_matches(str(wrong).lower(), choices, n=1)
    return (f"did you mean {nearest[0]!r}? " if nearest else "") + f"choose from: {', '.join(choices)}"
