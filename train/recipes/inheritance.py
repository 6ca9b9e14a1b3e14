"""The task that a run takes over from the run of its `--init`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import envs
from agents import loading, store
from envs.core.errors import InputError
from envs.core.settings import parse_spec
from envs.core.settings.files import read_stored
from eval.cli import config_file
from train.config import OPTIONS, TRAINERS, NetworkConfig
from train.runs.run import CONFIG, read_config

_TASK = ("reward", "shaping", "bonuses", "gamma", "opponents")
_METHOD = ("n_steps", "gae_lambda", "pool_size", "symmetry")
"""These pass only between runs of one trainer."""


def task(trainer: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that fit the scenario in `given`. Weights that lie in no run have none."""
    if (source := _config_of(given.get("init"), given.get("env"))) is None:
        return {}
    name, own = parse_spec(source.env)
    played = envs.scenario(source.env)
    names = _TASK + (_METHOD if TRAINERS[type(source)] == trainer else ())
    settings = {key: value for key, value in vars(source).items() if key in names}
    if source.symmetry != "augment":  # the network brings its own pose
        settings.pop("symmetry", None)
    if source.reward is None and "reward" in own:
        settings["reward"] = played.options.reward
    kept = ",".join(f"{key}={value}" for key, value in own.items() if key not in OPTIONS)
    settings["env"] = f"{name}:{kept}" if kept else name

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
    folder = _maker(path if path.is_dir() else path.parent)
    if not (folder / CONFIG).is_file():
        return None
    trainer = read_stored(folder / CONFIG, config_file.RunFile, "a run's config", config_file.FORMAT).trainer
    return next((read_config(folder, name, kind) for kind, name in TRAINERS.items() if name == trainer), None)


def _maker(folder: Path) -> Path:
    """A sweep's agent is a copy of that of one of its runs."""
    own = folder / store.BEST
    copies = sorted(folder.glob(f"runs/*/{store.BEST}")) if own.is_file() else []
    return next((copy.parent for copy in copies if copy.read_bytes() == own.read_bytes()), folder)
