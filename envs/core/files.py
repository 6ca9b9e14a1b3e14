"""Users' text files, such as maps."""

from pathlib import Path

from envs.core.errors import InputError


def read_text(path: Path, kind: str, limit: int) -> str:
    """Read UTF-8 with or without a BOM. Lines end in a plain newline, however they were saved."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the {kind}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the {kind} is not UTF-8 text") from None
    if len(text) > limit:
        raise InputError(f"{path}: the {kind} is too large: the limit is {limit:,} characters")
    return text
