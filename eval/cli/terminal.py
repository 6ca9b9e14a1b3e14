"""Make text from files and bots safe to print on a terminal."""

import re
from collections.abc import Iterable

from envs.core.errors import InputError

NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    """Return the text on one line, with its control characters escaped."""
    return NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], text)


def check_utf8(settings: Iterable[object]) -> None:
    """Text settings are stored with the results, so bytes that are not UTF-8 are refused before the work."""
    for value in settings:
        if isinstance(value, tuple):
            check_utf8(value)
        elif isinstance(value, str) and re.search("[\ud800-\udfff]", value):
            raise InputError(f"{value!r} is not UTF-8 text: give it another name")
