"""A command's settings from a file: TOML, or the config.json of a run."""

import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import msgspec

from envs.core.errors import InputError, naming, unknown
from envs.core.settings import check, field_names
from envs.core.settings.decoding import versioned
from envs.core.settings.files import read_text

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_DEPTH = 32

_KEY = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+(?:{_KEY})[ \t]*+){{{MAX_DEPTH}}}")


class RunFile(msgspec.Struct):
    """The content of a run's config.json."""

    format: int
    trainer: str
    config: dict[str, Any]


class Settings(NamedTuple):
    """The settings in a config file, by the names of their fields."""

    values: dict[str, Any]
    is_of_run: bool = False
    """A run's file lists every setting, not only those that were chosen."""


def read(path: Path, kind: type, module: str) -> Settings:
    """Read and check the values for some fields of `kind`, the config of the command `module`."""
    text = read_text(path, "config file", MAX_BYTES)
    if not text.strip():
        raise InputError(f"{path}: the config file is empty")
    is_of_run = text.lstrip().startswith("{")  # no TOML starts so
    stored = read_run(path, text, module) if is_of_run else _read_toml(path, text)
    hints, names = get_type_hints(kind, include_extras=True), field_names(kind)
    values: dict[str, Any] = {}
    with naming(path):
        for key, value in stored.items():
            name = key.lower().lstrip("-").replace("-", "_")
            if name not in names:
                raise unknown("setting", key, names)
            if name in values:
                raise InputError(f"{name} is set twice")
            values[name] = check(name, _as_typed(name, value, _bare(hints[name])), hints[name])
    return Settings(values, is_of_run)


def read_run(path: Path, text: str, module: str) -> dict[str, Any]:
    """Return the settings in a run's config.json, and refuse the file of another trainer than `module`."""
    with naming(path):
        run = versioned(text, RunFile, "a run's config", FORMAT)
    if f"train.{run.trainer}" != module:
        raise InputError(f"{path} belongs to a run of train.{run.trainer}, not of {module}")
    return run.config


def code_named(values: Iterable[Any]) -> list[str]:
    """Find the agents in these settings that run code, even after "NAME="."""
    from agents import loading

    found = []
    for value in values:
        for text in value if isinstance(value, tuple) else [value]:
            if isinstance(text, str):
                labelled = loading.LABELLED.fullmatch(text)
                names = [labelled[2], *re.split(r"[,\s]", labelled[2])] if labelled else [text]
                found += [name for name in names if loading.runs_code(name)]
    return found


def _read_toml(path: Path, text: str) -> dict[str, Any]:
    too_deep = InputError(f"{path} is nested too deeply: the limit is {MAX_DEPTH} levels")
    if _DEEP_KEY.search(text):  # tomllib's time and memory grow with the square of a dotted key's parts
        raise too_deep
    try:
        level: list[Any] = [table := tomllib.loads(text)]
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except RecursionError:
        raise too_deep from None
    for _ in range(MAX_DEPTH + 1):
        if any(isinstance(value, int) and value.bit_length() > 64 for value in level):
            raise InputError(f"{path} is not valid TOML: it has an integer of more than 64 bits")
        nests = [value for value in level if isinstance(value, dict | list)]
        level = [item for nest in nests for item in (nest.values() if isinstance(nest, dict) else nest)]
    if level:
        raise too_deep
    return table


def _bare(hint: Any) -> Any:
    """Strip `Annotated` and `| None` from a type."""
    if get_origin(hint) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(hint) if part is not NoneType))
    return hint


def _as_typed(name: str, value: Any, kind: Any) -> Any:
    """Accept what a flag would accept.

    One item stands for a list of it and a number for its text. A choice may be in any case, and
    ~ is the home folder.
    """
    if value is None:
        return None
    if get_origin(kind) is tuple:
        if isinstance(value, dict):
            value = [f"{key}={_text(name, item)}" for key, item in value.items()]
        items = value if isinstance(value, list) else [value]
        return [_as_typed(name, item, _bare(get_args(kind)[0])) for item in items]
    if get_origin(kind) is Literal and isinstance(value, str):
        return next((choice for choice in get_args(kind) if str(choice).lower() == value.lower()), value)
    if kind is Path and isinstance(value, str):
        return os.path.expanduser(_text(name, value))  # noqa: PTH111 (the method raises for an unknown user)
    return _text(name, value) if kind is str and not isinstance(value, bool) else value


def _text(name: str, value: Any, separators: str = ", ") -> str:
    """A list is joined by commas, and a list inside it by spaces."""
    if isinstance(value, list) and separators:
        return separators[0].join(_text(name, item, separators[1:]) for item in value)
    if not isinstance(value, str | int | float) or "\0" in str(value):
        raise InputError(f"{name} must hold text or numbers")
    return str(value)
