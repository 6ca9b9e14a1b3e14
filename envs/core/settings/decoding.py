"""JSON and MessagePack from files and from the wire."""

from collections.abc import Callable
from typing import Any

import msgspec

from envs.core.errors import InputError, check_format


class _Version(msgspec.Struct):
    format: int


def decoded(content: Any, kind: Any, what: str, decode: Callable[..., Any] = msgspec.json.decode) -> Any:
    """Read text or bytes as the type `kind`, or refuse them as not being `what`."""
    try:
        return decode(content, type=kind)
    except msgspec.ValidationError as error:
        raise InputError(f"not {what}: {error}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"truncated or damaged, or not {what}: {error}") from None
    except RecursionError:
        raise InputError(f"truncated or damaged, or not {what}: it is nested too deeply") from None


def versioned(content: Any, kind: Any, what: str, known: int) -> Any:
    """Read JSON that we stored. Its format is checked first, since another one may have other fields."""
    check_format("it", decoded(content, _Version, what).format, known)
    return decoded(content, kind, what)
