"""Turns users' keywords and "name:key=value" text into checked, frozen dataclasses.

Begin with `build` here. `options` has the settings that every scenario shares, and `files` and `decoding`
read users' files within limits.
"""

import dataclasses
import inspect
import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from envs.core.errors import InputError, offer, unknown

T = TypeVar("T")

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Widths = Annotated[tuple[Annotated[int, msgspec.Meta(ge=1, le=4096)], ...], msgspec.Meta(max_length=100)]
"""The widths of a network's dense layers."""

_QUOTER = reprlib.Repr()  # unlike `repr`, it takes values of any depth
_QUOTER.maxstring = _QUOTER.maxother = 200


def between(low: float, high: float) -> msgspec.Meta:
    """Bound a field, both ends included: `Annotated[int, between(1, 64)]`."""
    return msgspec.Meta(ge=low, le=high)


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """Split "name:key=value,key=value" into the name and its settings, still as text."""
    if not isinstance(spec, str):
        raise InputError(f"expected a name, got {spec!r}")
    name, _, rest = spec.partition(":")
    settings: dict[str, Any] = {}
    for item in filter(str.strip, rest.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"expected key=value in {spec!r}, got {item!r}")
        if key in settings:
            raise InputError(f"{key!r} is given twice in {spec!r}")
        settings[key] = re.sub(r"^(-?)(?=\.\d)", r"\g<1>0", value)  # msgspec wants the 0 of 0.5
    return name.strip(), settings


def field_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def build(kind: type[T], values: Mapping[str, Any]) -> T:
    """Make a dataclass from `values`, checking every name, type and bound."""
    hints = _hints(kind)
    names = field_names(kind)
    checked = {}
    for name, value in values.items():
        if name not in names:
            raise unknown("setting", name, names)
        checked[name] = check(name, value, hints[name])
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.default is parameter.empty and name not in values:
            raise InputError(f"the setting {name} is missing")
    return kind(**checked)


class Overridden(InputError):
    """A setting was given its default value, and another setting then replaced that value."""

    setting: str
    """The name of the setting whose value was replaced."""


def check_kept(settings: Any, given: Mapping[str, Any]) -> None:
    """Refuse a setting that was explicitly given its default value, if another setting replaced that value.

    The dataclass cannot do this itself, because it cannot tell whether a default was given or left out.
    """
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if field.name in given and field.default not in (None, dataclasses.MISSING, value):
            named = check(field.name, given[field.name], _hints(type(settings))[field.name])
            if named == field.default:
                error = Overridden(
                    f"{field.name}={named} contradicts another setting, which makes it {value}"
                )
                error.setting = field.name
                raise error


def validated(settings: T) -> T:
    """Check a dataclass that was made by its own constructor."""
    return build(type(settings), {name: getattr(settings, name) for name in field_names(settings)})


def check(name: str, value: Any, hint: Any) -> Any:
    """Convert one value, which may be text, a path or a NumPy scalar, to its declared type."""
    plain = value.item() if isinstance(value, np.generic) else _paths_as_text(value)
    try:
        return msgspec.convert(plain, hint, strict=False, dec_hook=_path)
    except msgspec.ValidationError as error:
        cause = _expectation(plain, hint, error)
    except UnicodeError:
        cause = "it is not valid text"
    raise InputError(f"{name}={_QUOTER.repr(plain)} is not allowed: {cause}")


def as_name(agent: Any) -> Any:
    """Turn a path into an agent's name that cannot be mistaken for a built-in one. Leave anything else."""
    if not isinstance(agent, os.PathLike):
        return agent
    text = os.fsdecode(agent)
    is_plain = Path(text).is_absolute() or re.match(r"[\w.~-]+[/\\]", text)
    return text if is_plain else f"./{text}"


def _paths_as_text(value: Any) -> Any:
    if isinstance(value, list | tuple) and any(isinstance(part, os.PathLike) for part in value):
        return [os.fsdecode(part) if isinstance(part, os.PathLike) else part for part in value]
    return os.fsdecode(value) if isinstance(value, os.PathLike) else value


def flat_array(name: str, values: Any) -> np.ndarray[Any, Any]:
    """Return the values as an array. `name` is what to call them if they are ragged."""
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must be a flat list") from None


def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _path(kind: type, value: Any) -> Path:
    return Path(value)


def _expectation(value: Any, hint: Any, error: msgspec.ValidationError) -> str:
    if get_args(hint)[1:] == (type(None),):
        hint = get_args(hint)[0]
    base, *metadata = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    for meta in metadata:
        if isinstance(meta, msgspec.Meta) and meta.ge is not None and meta.le is not None:
            return f"expected {'a whole' if base is int else 'a'} number from {meta.ge:,} to {meta.le:,}"
    choices = get_args(base)
    if choices and all(isinstance(choice, str | int) for choice in choices):
        return offer(value if isinstance(value, str | int) else "", list(map(str, choices)))
    return re.sub("^Expected", "expected", str(error)).replace("`", "")
