"""A run's config.json: writing it, reading it back, and resuming from it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import envs
from agents.store.atomic import write_json
from envs.core.errors import InputError
from envs.core.settings import Overridden, build, parse_spec
from envs.core.settings.files import read_stored, read_text
from eval.cli import config_file
from train.config import OPTIONS, NetworkConfig, RunConfig, format_spec, with_bonus_weight

CONFIG = "config.json"
DEFAULTS_VERSION = 2

C = TypeVar("C", bound=RunConfig)


class ConfigFile(config_file.RunFile, omit_defaults=True):
    defaults: int = 1
    """The version of the rules by which a sweep or a suite fills in the settings of its runs."""
    script: str | None = None
    """The file name of a user's copy of the trainer, if one made the run."""


def write_config(folder: Path, config: RunConfig, script: str | None = None) -> None:
    left_out = {"out"} | ({"jobs", "ray"} & set(config.FREE))
    settings = {name: value for name, value in vars(config).items() if name not in left_out}
    # `configure` gives some strings a type of their own, which msgspec would not encode.
    settings |= {name: str(value) for name, value in settings.items() if isinstance(value, str)}
    file = ConfigFile(config_file.FORMAT, config.TRAINER, settings, DEFAULTS_VERSION, script)
    write_json(folder / CONFIG, file)


def read_file(folder: Path) -> ConfigFile:
    return read_stored(folder / CONFIG, ConfigFile, "a run's config", config_file.FORMAT)


def has_first_defaults(config: RunConfig) -> bool:
    """Whether it resumes work that began before a late reward and `init` changed other settings' defaults."""
    return config.resume is not None and read_file(config.resume).defaults == 1


def read_config(folder: Path, kind: type[C]) -> C:
    """Read back the config of a run, which must be one of this kind."""
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is no run directory: it has no {CONFIG}")
    text = read_text(path, "config", config_file.MAX_BYTES)
    config = build(kind, config_file.read_run(path, text, f"train.{kind.TRAINER}") | {"out": folder})
    return replace(config, env=_as_played(config.env))


def resumed_config(given: C, folder: Path, named: Collection[str] = ()) -> C:
    """Return a run's own config with the settings that `given` adjusts, and refuse any other change.

    A setting counts as given if it is among `named` or differs from its default. If `given` is a copy of the
    run's config, then all its adjustable settings count.
    """
    kind, values = type(given), vars(given)
    saved = read_config(folder, kind)
    fixed = values.keys() - {*kind.ADJUSTABLE, *kind.FREE}
    is_copy = not named and all(values[name] == vars(saved)[name] for name in fixed)
    changes = {
        name: values[name]
        for name in kind.ADJUSTABLE
        if is_copy or name in named or values[name] != getattr(kind, name)
    }
    if (length := kind.LENGTH) in changes and changes[length] < (before := getattr(saved, length)):
        raise InputError(f"--{length} cannot change to less than the run's {before}: it is the whole length")
    saved = replace(saved, **changes)
    if isinstance(given, NetworkConfig) and isinstance(saved, NetworkConfig):
        given = replace(given, **_equivalents(given, saved))
    given.check_unchanged(saved, named)
    return given.resuming(saved, folder)


def _equivalents(given: NetworkConfig, saved: NetworkConfig) -> dict[str, Any]:
    """The saved values of the settings for which `given` says the same in another way."""
    played = envs.scenario(saved.env).settings
    same = {"env": saved.env} if with_bonus_weight(given.env, saved.bonuses) == saved.env else {}
    implied = {"reward"} if saved.init else OPTIONS
    return same | {n: None for n in implied if getattr(saved, n) is None and getattr(given, n) == played[n]}


def _as_played(spec: str) -> str:
    """Drop any setting that another one overrode. Version 0.1 accepted those, and played without them."""
    name, settings = parse_spec(spec)
    try:
        if settings:
            envs.scenario(spec)
    except Overridden as error:
        del settings[error.setting]
        return _as_played(format_spec(name, settings))
    return spec
