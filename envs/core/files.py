"""Users' text files, such as maps."""

import gzip
import zlib
from pathlib import Path
from typing import Any

from envs.core.errors import InputError


def read_text(path: Path, kind: str, limit: int) -> str:
    """Read UTF-8 with or without a BOM, gzipped if the name ends in .gz. Lines end in a plain newline."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the {kind} is damaged: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read the {kind}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the {kind} is not UTF-8 text") from None
    if len(text) > limit:
        raise InputError(f"{path}: the {kind} is too large: the limit is {limit:,} characters")
    return text
