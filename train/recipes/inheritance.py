"""The settings that a run inherits from the run that its `--init` names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import envs
from agents import loading, store
from envs.core.errors import InputError
from envs.core.settings import build, field_names, parse_spec
from eval.cli import config_file
from train.config import NETWORK_CONFIGS, OPTIONS, NetworkConfig, format_spec
from train.config.stored import CONFIG, read_config, read_file

_TASK = ("reward", "shaping", "bonuses", "bonus", "gamma", "opponents")
_METHOD = ("n_steps", "gae_lambda", "pool_size", "symmetry", "keep")
"""These are only inherited from a run of the same trainer."""


def inherited_settings(kind: type[NetworkConfig], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the run's settings that fit the scenario in `given`. A lone weights file has none."""
    if (source := _config_of(given.get("init"), given.get("env"))) is None:
        return {}
    name, own = parse_spec(source.env)
    played = envs.scenario(source.env)
    names = _TASK + (_METHOD if source.TRAINER == kind.TRAINER else ())
    settings = {key: value for key, value in vars(source).items() if key in names}
    if source.symmetry != "augment":  # the network brings its own pose
        settings.pop("symmetry", None)
    if source.reward is None and "reward" in own:
        settings["reward"] = played.options.reward
    settings["env"] = format_spec(name, {key: value for key, value in own.items() if key not in OPTIONS})

    if "env" in given:
        asked_name, asked = parse_spec(given["env"])
        if asked_name != name:
            return {}  # loading the network will say so
        if "bonus" in own and "bonus" not in asked:
            del settings["bonuses"]
        rules = {key: value for key, value in asked.items() if key not in ("bonus", "bonuses")}
        others = envs.scenario(name, **rules).seats - 1
        if not others or len(source.opponents) not in (1, others):
            del settings["opponents"]
    if "opponents" not in given:
        for agent in config_file.code_named([settings.get("opponents")]):
            raise InputError(f"{given['init']} played your own agent {agent}: name its --opponents again")
    return settings


def _config_of(init: object, env: str | None) -> NetworkConfig | None:
    if not isinstance(init, str) or (path := loading.existing_path(init)) is None:
        return None
    if loading.base_name(init) in loading.built_in(envs.scenario(parse_spec(env or NetworkConfig.env)[0])):
        return None
    if not (path.is_dir() or path.name in (store.BEST, store.LAST)):
        return None
    folder = _source_run(path if path.is_dir() else path.parent)
    if not (folder / CONFIG).is_file():
        return None
    file = read_file(folder)
    if (kind := NETWORK_CONFIGS.get(file.trainer)) is None:
        return None
    if file.script:  # a user's copy of a trainer may have settings of its own
        return build(kind, {name: file.config[name] for name in field_names(kind) if name in file.config})
    return read_config(folder, kind)


def _source_run(folder: Path) -> Path:
    """Return the folder itself, or for a sweep the run from which its agent was copied."""
    own = folder / store.BEST
    copies = sorted(folder.glob(f"runs/*/{store.BEST}")) if own.is_file() else []
    return next((copy.parent for copy in copies if copy.read_bytes() == own.read_bytes()), folder)
