"""Defaults that depend on the scenario and the preset.

A game's package of agents may hold `RECIPES`: by scenario, then by trainer, by preset or by
"preset/trainer", the settings that replace a config's own defaults, in that order.
"""

from pkgutil import resolve_name
from typing import Any, TypeVar

import envs
from envs.core.errors import unknown
from envs.core.settings import build
from train.config import DQNConfig, ImitateConfig, NetworkConfig, PPOConfig

C = TypeVar("C", bound=NetworkConfig)

TRAINERS: dict[type, str] = {DQNConfig: "dqn", PPOConfig: "ppo", ImitateConfig: "imitate"}


def configure(kind: type[C], /, **given: Any) -> C:
    """Make the config that a command makes from the same flags."""
    scenario, preset = envs.scenario(given.get("env", kind.env)), given.get("preset")
    package = resolve_name(scenario.game.agents.partition(":")[0])
    recipes = getattr(package, "RECIPES", {}).get(scenario.name, {})
    presets = {name for name in recipes if name not in TRAINERS.values() and "/" not in name}
    if preset is not None and preset not in presets:
        raise unknown(f"{scenario.name} preset", preset, presets)
    settings: dict[str, Any] = {}
    for name in (TRAINERS[kind], preset, f"{preset}/{TRAINERS[kind]}"):
        settings |= recipes.get(name, {})
    # What --env names outranks a default.
    settings |= {
        name: scenario.settings[name] for name in scenario.given & {"view", "reward", "shaping", "gamma"}
    }
    return build(kind, settings | given)
