"""Replaces each name that reference/api.md lists with its documentation from the source."""

import inspect
import re
from pkgutil import resolve_name
from typing import Any

from sphinx.application import Sphinx

PAGE = "reference/api"


def expand_names(app: Sphinx, page: str, source: list[str]) -> None:
    if page == PAGE:
        source[0] = re.sub(r"^- `([\w.]+)`$", lambda item: directive(item[1]), source[0], flags=re.M)


def directive(name: str) -> str:
    target = resolve_name(name)
    if inspect.ismodule(target):
        text = f".. automodule:: {name}\n   :members:\n   :undoc-members:"
    elif inspect.isclass(target):
        text = f".. autoclass:: {name}\n   :members:\n   :undoc-members:"
    else:
        text = f".. autofunction:: {name}"
    return f"```{{eval-rst}}\n{text}\n```\n"


def allow_suffixes(app: Sphinx, kind: str, name: str, target: Any, options: Any, lines: list[str]) -> None:
    """Docstrings may put a letter right after a code span, which reStructuredText needs to have escaped."""

    def escaped(span: re.Match[str]) -> str:
        return f"{span[1]}\\ {span[2]}" if span[2] else span[0]

    lines[:] = [re.sub(r"(`[^`]+`)(\w?)", escaped, line) for line in lines]


def setup(app: Sphinx) -> None:
    app.connect("source-read", expand_names)
    app.connect("autodoc-process-docstring", allow_suffixes, priority=100)  # before napoleon adds its markup
