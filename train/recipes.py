"""Defaults that depend on the scenario and the preset.

A game's package of agents may hold `RECIPES`: by scenario, then by trainer, by preset or by
"preset/trainer", the settings that replace a config's own defaults, in that order.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import envs
from envs.core.errors import InputError, unknown
from envs.core.settings import build, field_names
from train.config import DQNConfig, ImitateConfig, NetworkConfig, PPOConfig

if TYPE_CHECKING:
    from envs.core.scenario import Scenario

C = TypeVar("C", bound=NetworkConfig)

TRAINERS: dict[type, str] = {DQNConfig: "dqn", PPOConfig: "ppo", ImitateConfig: "imitate"}
OPTIONS = frozenset({"view", "reward", "shaping", "bonuses", "gamma"})
"""Settings of a scenario that are flags too."""


def _recipes(scenario: Scenario) -> Any:
    from agents import loading  # --help does without it

    return loading.table("RECIPES", scenario) or {}


def presets(scenario: Scenario) -> set[str]:
    return {name for name in _recipes(scenario) if name not in TRAINERS.values() and "/" not in name}


def configure(kind: type[C], /, **given: Any) -> C:
    """Make the config that a command makes from the same flags."""
    scenario, preset = envs.scenario(given.get("env", kind.env)), given.get("preset")
    if preset is not None and preset not in presets(scenario):
        raise unknown(f"{scenario.name} preset", preset, presets(scenario))
    settings = dict(_recipes(scenario).get(TRAINERS[kind], {}))
    if "view" in settings and _inherits_view(scenario, given):
        del settings["view"]
    for name in (preset, f"{preset}/{TRAINERS[kind]}"):
        settings |= _recipes(scenario).get(name, {})
    # What --env names outranks a default.
    settings |= {name: scenario.settings[name] for name in scenario.given & OPTIONS}
    return build(kind, settings | given)


def _inherits_view(scenario: Scenario, given: Mapping[str, Any]) -> bool:
    """Whether the network to start from, or the teacher, brings a view of its own."""
    from agents import loading

    teacher = given.get("teacher")
    is_harmless = isinstance(teacher, str) and not loading.needs_consent(teacher, scenario)
    return bool(given.get("init") or (is_harmless and loading.load(given["teacher"], scenario).options))


def check_used(config: NetworkConfig, named: Collection[str] = ()) -> None:
    """Refuse a setting that the run would ignore, if it is `named` or is no default."""
    defaults = type(config)(), configure(type(config), env=config.env, preset=config.preset)
    scenario, unused = envs.scenario(config.env), _unused(config, defaults[1])
    for name in field_names(config):
        value, flag = getattr(config, name), name.replace("_", "-")
        if name in named or all(value != getattr(default, name) for default in defaults):
            if name in unused:
                raise InputError(f"--{flag} has no effect {unused[name]}")
            if name == "learning_starts" and value >= config.steps:
                raise InputError(f"--{flag} {value} leaves none of the {config.steps} --steps to learn in")
            if name in scenario.given & OPTIONS and value != scenario.settings[name]:
                raise InputError(f"--{flag} {value} contradicts --env {config.env}")


def _unused(config: NetworkConfig, default: NetworkConfig) -> dict[str, str]:
    """By setting: why it has no effect."""
    unused = {} if "self" in config.opponents else {"pool_size": "without --opponents self"}
    if config.init is not None:
        taken = ["network", "hidden", "follow_advice"] + (
            [] if "augment" in (config.symmetry, default.symmetry) else ["symmetry"]
        )
        unused |= dict.fromkeys(taken, "with --init, whose network is taken over as it is")
    if isinstance(config, ImitateConfig) and config.replays is None:
        unused |= dict.fromkeys(["player", "hold_out", "megabytes"], "without --replays")
    elif isinstance(config, ImitateConfig):
        playing = ["teacher", "teacher_fraction", "games", "rollout", "epochs", "pool_size"]
        valuing = ["reward", "shaping", "bonuses", "gamma", "gae_lambda", "value_weight"]
        unused |= dict.fromkeys(playing + valuing, "with --replays")
    return unused
