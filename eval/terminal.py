"""Text from files and bots, as a terminal may be given it."""

import re

NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    """One line, with its control characters spelled out."""
    return NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], text)
