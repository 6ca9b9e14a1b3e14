"""The one exception for bad input."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

MAX_MESSAGE = 2000
"""Characters. A message may quote input of any length."""


class InputError(ValueError):
    """A value from the user was refused. The message is one line that names the cause."""

    def __str__(self) -> str:
        text, end = super().__str__(), MAX_MESSAGE // 2 - 3
        if len(text) > MAX_MESSAGE:
            text = f"{text[:end]} ... {text[-end:]}"
        return " ".join(text.splitlines())


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put a source, such as a file's path, before the message of an `InputError` in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def check_format(source: object, found: int, known: int) -> None:
    """Refuse a stored file of a format that this version cannot read."""
    if found != known:
        raise InputError(f"{source} has format {found}, and this version reads format {known}")


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `known`."""
    choices = sorted(known)
    return InputError(f"unknown {kind} {name!r}; {offer(name, choices) if choices else 'there are none'}")


def offer(wrong: object, choices: Sequence[str]) -> str:
    """Return the text that lists the choices, and suggests the one that is nearest to a wrong value."""
    nearest = get_close_matches(str(wrong).lower(), choices, n=1)
    return (f"did you mean {nearest[0]!r}? " if nearest else "") + f"choose from: {', '.join(choices)}"
