"""The names under which snapshots, checkpoints and replays hold arrays.

They are part of the file formats, so they are declared apart from the code's names, which may change.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from envs.core.kernel import Array

T = TypeVar("T", bound=type)


def stored_as(names: str) -> Callable[[T], T]:
    """Declare the stored names of a NamedTuple's arrays, in the order of its fields and separated by spaces.

    A NamedTuple without this decorator is stored under the names of its fields. The fields of a record need
    no declaration, because they are matched by position.
    """

    def declare(kind: Any) -> Any:
        kind._stored_names = tuple(name for name, _ in zip(names.split(), kind._fields, strict=True))
        return kind

    return declare


def stored_arrays(group: Any) -> dict[str, Array]:
    """Return the arrays of a NamedTuple by their stored names."""
    return dict(zip(getattr(group, "_stored_names", group._fields), group, strict=True))
