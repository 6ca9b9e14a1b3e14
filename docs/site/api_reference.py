"""Replaces each name that reference/api.md lists with its documentation from the source."""

import inspect
import re
from pkgutil import resolve_name
from typing import Any

from sphinx.application import Sphinx

PAGE = "reference/api"
LISTED_NAME = re.compile(r"^- `([\w.]+)`$", re.MULTILINE)
ARRAY_TYPE = re.compile(r"(~?numpy\.)?ndarray\[(~?typing\.)?Any, (~?numpy\.)?dtype\[(~?typing\.)?Any\]\]")


def expand_names(app: Sphinx, page: str, source: list[str]) -> None:
    if page == PAGE:
        source[0] = LISTED_NAME.sub(lambda item: directive(item[1]), source[0])


def directive(name: str) -> str:
    target, options = resolve_name(name), [":members:", ":undoc-members:"]
    if inspect.ismodule(target):
        lines = [f".. automodule:: {name}", *options]
    elif inspect.isclass(target):
        lines = [f".. autoclass:: {name}", *options]
        if target.__bases__ != (object,):
            lines.append(":show-inheritance:")
    else:
        lines = [f".. autofunction:: {name}"]
    return "```{eval-rst}\n" + "\n   ".join(lines) + "\n```\n"


def shorten_arrays(app: Sphinx, *details: Any) -> tuple[str | None, ...]:
    """Write the type of an array as `ndarray`. The last two details are the arguments and the result."""
    return tuple(part and ARRAY_TYPE.sub("ndarray", part) for part in details[-2:])


def allow_suffixes(app: Sphinx, kind: str, name: str, target: Any, options: Any, lines: list[str]) -> None:
    """Docstrings may put a letter right after a code span, which reStructuredText needs to have escaped."""

    def escaped(span: re.Match[str]) -> str:
        return f"{span[1]}\\ {span[2]}" if span[2] else span[0]

    lines[:] = [re.sub(r"(`[^`]+`)(\w?)", escaped, line) for line in lines]


def setup(app: Sphinx) -> None:
    app.connect("source-read", expand_names)
    app.connect("autodoc-process-docstring", allow_suffixes, priority=100)  # before napoleon adds its markup
    app.connect("autodoc-process-signature", shorten_arrays)
