"""Appends to reference/sights.md the tables of each game's sight and state(), read from the source.

An array of a sight is described by the docstring beneath its field, and a field of a record by the comment at
the end of its line. A missing description is a warning, which fails a strict build.
"""

import ast
import inspect
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer
from sphinx.util import logging

import envs
from envs.core.scenario import Scenario

PAGE = "reference/sights"

logger = logging.getLogger(__name__)


def append_tables(app: Sphinx, page: str, source: list[str]) -> None:
    if page != PAGE:
        return
    first_with_sight: dict[type, str] = {}
    for name in envs.registry.names():
        scenario = envs.scenario(name)
        first = first_with_sight.setdefault(type(new_sight(scenario, 1)), name)
        blocks = (
            sight_blocks(scenario) if first == name else [f"The sight has the same fields as in `{first}`."]
        )
        source[0] += "\n" + "\n\n".join([f"## `{name}`", *blocks, *state_blocks(scenario)]) + "\n"


def new_sight(scenario: Scenario, slots: int) -> Any:
    return scenario.engine.sight(scenario.engine.new_state(scenario.config, 1, slots))


def sight_blocks(scenario: Scenario) -> Iterator[str]:
    """The table of a sight's arrays, and then a table for each array of records."""
    sight, larger = new_sight(scenario, 1), new_sight(scenario, 2)
    module = inspect.getmodule(type(sight))
    assert module
    docstrings = ModuleAnalyzer.for_module(module.__name__).find_attr_docs()
    rows = []
    for name, array in sight._asdict().items():
        meaning = " ".join(docstrings.get((type(sight).__name__, name), []))
        shape = written_shape(array.shape, getattr(larger, name).shape)
        dtype = "record" if array.dtype.names else array.dtype.name
        rows.append([f"`{name}`", shape, dtype, required(meaning, f"{scenario.name}: sight.{name}")])
    yield table(["array", "shape", "dtype", "meaning"], rows)

    for name, array in sight._asdict().items():
        if array.dtype.names:
            comments = record_comments(module, array.dtype)
            rows = []
            for field in array.dtype.names:
                meaning = required(comments.get(field, ""), f"{scenario.name}: sight.{name}[{field!r}]")
                rows.append([f"`{field}`", array.dtype[field].name, meaning])
            yield f"### `sight.{name}`"
            yield table(["field", "dtype", "meaning"], rows)


def state_blocks(scenario: Scenario) -> Iterator[str]:
    """The docstring of a game's `overview`, with its list of "- plane: content" as a table."""
    overview = scenario.game.overview
    state = scenario.engine.new_state(scenario.config, 1, 1)
    yield "### `state()`"
    yield f"With the default settings, its shape is `{overview(state, 0).shape}`."
    docstring = required(inspect.getdoc(overview) or "", f"{scenario.name}: overview")
    for paragraph in docstring.split("\n\n"):
        items = [" ".join(item.split()).split(": ", 1) for item in f"\n{paragraph}".split("\n- ")[1:]]
        is_table = paragraph.startswith("- ") and all(len(item) == 2 for item in items)
        yield table(["plane", "content"], items) if is_table else paragraph


def written_shape(one_slot: Sequence[int], two_slots: Sequence[int]) -> str:
    """Name the axis of games, and write an axis that grows as a function of the number of slots."""
    axes = ["games"]
    for size, larger in zip(one_slot[1:], two_slots[1:], strict=True):
        factor = larger - size
        terms = [f"{factor} * slots".removeprefix("1 * ")] if factor else []
        axes.append(" + ".join(terms if factor and factor == size else [*terms, str(size - factor)]))
    shape = ", ".join(axes) if len(axes) > 1 else "games,"
    return f"`({shape})`".replace(" ", "\N{NO-BREAK SPACE}")


def record_comments(module: ModuleType, dtype: np.dtype[Any]) -> dict[str, str]:
    """The comment after each keyword of the `record(...)` call that declares this dtype."""
    lines = inspect.getsource(module).splitlines()
    for node in ast.parse("\n".join(lines)).body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(keywords=fields)) if getattr(module, name) is dtype:
                return {field.arg: lines[field.lineno - 1].partition("#")[2] for field in fields if field.arg}
    return {}


def required(description: str, subject: str) -> str:
    if not description.strip():
        logger.warning("%s has no description in the source", subject)
    return description.strip()


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def setup(app: Sphinx) -> None:
    app.connect("source-read", append_tables)
