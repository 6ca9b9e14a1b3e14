"""Defaults that depend on the scenario, the reward schedule, the run to start from and the preset.

A game's package of agents may hold `RECIPES`: by scenario, then by trainer, by preset or by
"preset/trainer", the settings that replace a config's own defaults, in that order.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import envs
from envs.core.errors import InputError, unknown
from envs.core.settings import build, field_names, parse_spec
from train.config import OPTIONS, TRAINERS, DQNConfig, ImitateConfig, NetworkConfig

if TYPE_CHECKING:
    from envs.core.scenario import Scenario

C = TypeVar("C", bound=NetworkConfig)

SCHEDULES: dict[str, dict[str, Any]] = {
    "immediate": {"reward": "immediate", "shaping": 0.0},
    "interval": {"reward": "interval", "shaping": 0.0, "gamma": 0.99},
    "interval/dqn": {"n_steps": 25},
    "interval/ppo": {"gae_lambda": 0.98},
    "delayed": {"reward": "delayed", "shaping": 0.0, "gamma": 1.0},
    "delayed/dqn": {"n_steps": 15},
    "delayed/ppo": {"gae_lambda": 0.98},
}
"""The presets of every scenario, which its `RECIPES` may refine. Shaping would pay at every step whatever
the schedule, and the later the pay, the further a return has to look."""
DECISIVE = ("env", "preset", "init", "teacher", "reward", "bonuses", "opponents")
"""The settings that `configure` reads to find the defaults of the others."""

_OF_A_SCHEDULE = ("reward", "shaping", "gamma", "n_steps", "gae_lambda")


def configure(kind: type[C], /, **given: Any) -> C:
    """Make the config that a command makes from the same flags."""
    from train.recipes import inheritance
    from train.runs import run  # other commands' --help does without them

    trainer = TRAINERS[kind]
    if given.get("resume"):
        config = build(kind, given)
        return run.resumed_config(trainer, config, config.resume, given)  # type: ignore[arg-type]
    task = inheritance.task(trainer, given)
    known = task | given
    env = weighted(known.get("env", kind.env), known.get("bonuses"))
    scenario, preset = envs.scenario(env), given.get("preset")
    if preset is not None and preset not in presets(scenario):
        raise unknown(f"{scenario.name} preset", preset, presets(scenario))
    named = {name: scenario.settings[name] for name in scenario.given & OPTIONS} | given

    settings = dict(_recipes(scenario).get(trainer, {}))
    if "view" in settings and (given.get("init") or _teachers_view(scenario, given.get("teacher"))):
        del settings["view"]
    reward = build(kind, {"reward": named.get("reward")}).reward
    if preset in SCHEDULES:
        preset = reward = reward or preset
    if reward and reward != (task.get("reward") or "immediate"):
        task = {name: value for name, value in task.items() if name not in _OF_A_SCHEDULE}
    if (schedule := reward or task.get("reward")) not in (None, "immediate"):  # that is the recipe itself
        settings |= _preset(scenario, schedule, trainer)
    return build(kind, settings | task | _preset(scenario, preset, trainer) | named | {"env": env})


def flags_of(config: NetworkConfig) -> dict[str, Any]:
    """The settings of which `configure` makes this config again, without any that have no effect."""
    decisive = _decisive(config)
    recipe = configure(type(config), **decisive)
    needless = {"resume", *_unused(config, recipe)}
    return {
        name: value
        for name, value in vars(config).items()
        if name in decisive or (value != getattr(recipe, name) and name not in needless)
    }


def check_used(config: NetworkConfig, named: Collection[str] = ()) -> None:
    """Refuse a setting that the run would ignore, if it is `named` or is no default."""
    plain, recipe = type(config)(), configure(type(config), **_decisive(config))
    scenario, unused = envs.scenario(config.env), _unused(config, recipe)
    for name in field_names(config):
        value, flag = getattr(config, name), name.replace("_", "-")
        if name in named or value not in (getattr(plain, name), getattr(recipe, name)):
            if name in unused:
                raise InputError(f"--{flag} has no effect {unused[name]}")
            if name in scenario.given & OPTIONS and value != scenario.settings[name]:
                raise InputError(f"--{flag} {value} contradicts --env {config.env}")
    if isinstance(config, DQNConfig) and (first := config.learning_starts) >= config.steps:
        raise InputError(f"--learning-starts {first} leaves none of the {config.steps} --steps to learn in")
    if "env" in named and "interval" in scenario.given and config.reward != "interval":
        raise InputError("interval= in --env has no effect without --reward interval")


def presets(scenario: Scenario) -> set[str]:
    names = {*SCHEDULES, *_recipes(scenario)}
    return {name for name in names if name not in TRAINERS.values() and "/" not in name}


def weighted(env: str, bonuses: float | None) -> str:
    """A scenario that names a bonus needs its weight beside it, also where a flag gives that."""
    settings = parse_spec(env)[1]
    return (
        f"{env},bonuses={bonuses}" if bonuses and "bonus" in settings and "bonuses" not in settings else env
    )


def _teachers_view(scenario: Scenario, teacher: object) -> Mapping[str, Any]:
    """The view that a teacher passes on to its clone, unless loading the teacher would run a user's code."""
    from agents import loading

    if not isinstance(teacher, str) or loading.needs_consent(teacher, scenario):
        return {}
    return loading.load(teacher, scenario).options


def _recipes(scenario: Scenario) -> Any:
    from agents import loading

    return loading.scenario_entry("RECIPES", scenario) or {}


def _preset(scenario: Scenario, preset: str | None, trainer: str) -> dict[str, Any]:
    tables, names = (SCHEDULES, _recipes(scenario)), (preset, f"{preset}/{trainer}") if preset else ()
    parts = [table.get(name, {}) for table in tables for name in names]
    return {name: value for part in parts for name, value in part.items()}


def _decisive(config: NetworkConfig) -> dict[str, Any]:
    """Those of its settings that changed the defaults of the others."""
    from train.recipes import inheritance

    flags = {name: value for name in ("preset", "init") if (value := getattr(config, name))}
    if config.init or config.env != type(config).env:
        flags["env"] = config.env
    if inheritance.task(TRAINERS[type(config)], flags | {"opponents": ()}).get("opponents"):
        flags["opponents"] = config.opponents
    if configure(type(config), **flags).reward != config.reward:
        flags["reward"] = config.reward
    return flags


def _unused(config: NetworkConfig, default: NetworkConfig) -> dict[str, str]:
    """By setting: why it has no effect."""
    from envs.core.defaults import potential

    scenario = envs.scenario(config.env)
    unused = {} if "self" in config.opponents else {"pool_size": "without --opponents self"}
    if config.shaping and scenario.engine.potential is potential:
        unused["shaping"] = f"in {scenario.name}, which has no potential"
    if config.init is None:
        unused |= _of_the_view(config, scenario)
    else:
        taken = ["network", "hidden", "follow_advice"]
        taken += [] if "augment" in (config.symmetry, default.symmetry) else ["symmetry"]
        unused |= dict.fromkeys(taken, "with --init, whose network is taken over as it is")
    if isinstance(config, ImitateConfig) and config.replays is None:
        unused |= dict.fromkeys(["player", "hold_out", "megabytes"], "without --replays")
    elif isinstance(config, ImitateConfig):
        playing = ["teacher", "teacher_fraction", "games", "rollout", "epochs", "pool_size"]
        valuing = ["reward", "shaping", "bonuses", "gamma", "gae_lambda", "value_weight"]
        unused |= dict.fromkeys(playing + valuing, "with --replays")
    return unused


def _of_the_view(config: NetworkConfig, scenario: Scenario) -> dict[str, str]:
    teacher = config.teacher if isinstance(config, ImitateConfig) and config.replays is None else None
    view = config.view or _teachers_view(scenario, teacher).get("view", scenario.options.view)
    layout, unused = scenario.replace(view=view).layout, {}
    if layout.symmetries is None and config.symmetry != "none":
        unused["symmetry"] = f"on the view {view}, which has no symmetries"
    if not layout.advice:
        unused["follow_advice"] = f"on the view {view}, which gives no advice"
    return unused
