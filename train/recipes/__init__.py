"""Defaults that depend on the scenario, the reward schedule, the preset and the run to start from.

Begin with `configure`. A game's own values are not here, but in the table `RECIPES` of
`agents/GAME/__init__.py`, if it has one. Under a scenario's name, that has settings for a trainer, for
"view=NAME" and "view=NAME/trainer", and for a preset and "preset/trainer". They are applied in that order,
over the defaults in `train.config`. "plain/trainer" is for runs without another view, a preset or an `init`.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import envs
from agents import loading
from envs.core.errors import InputError, unknown
from envs.core.scenario import Scenario
from envs.core.settings import as_name, build, field_names, parse_spec, validated
from envs.core.settings.options import Options
from train.config import (
    NETWORK_CONFIGS,
    OPTIONS,
    SCHEDULES,
    SELF,
    DQNConfig,
    ImitateConfig,
    NetworkConfig,
    PPOConfig,
    RunConfig,
    with_bonus_weight,
)
from train.config.stored import resumed_config
from train.recipes.inheritance import inherited_settings

C = TypeVar("C", bound=NetworkConfig)
R = TypeVar("R", bound=RunConfig)

DECISIVE = ("env", "preset", "init", "teacher", "reward", "bonuses", "opponents", "view")
"""The settings that `configure` reads to find the defaults of the others."""

_FIRST_RECIPES = Path(__file__).with_name("first_recipes.json")
"""The `RECIPES` of version 0.2, with which its unfinished sweeps and suites go on."""
_APPLIED = ("preset", "init", "reward")
_SCHEDULE_SETTINGS = ("reward", "shaping", "gamma", "n_steps", "gae_lambda")


class _Applied(str):
    """A value whose effect on the other settings `configure` has filled in. The type survives `replace`."""


def as_applied(config: C) -> C:
    """Mark a config as one whose other settings follow its preset, its `init` and its reward."""
    marked: Any = {name: _Applied(value) for name in _APPLIED if (value := getattr(config, name))}
    return replace(config, **marked)


def configure(kind: type[C], /, **given: Any) -> C:
    """Make the config that a command would make from the same flags.

    From the weakest to the strongest, values come from the config class, the scenario's recipe, the preset
    of a late reward, the run of `init`, the preset that is named, `env`, and `given`.

    Args:
        kind: `PPOConfig`, `DQNConfig`, `ImitateConfig`, or a subclass of one.
        **given: The flags, with underscores for dashes. With `resume`, the rest comes from that run.

    Returns:
        A config for the trainer's `train` function.
    """
    given |= {name: as_name(given[name]) for name in ("init", "teacher") if name in given}
    if given.get("resume"):
        config: Any = build(kind, given)
        return resumed_config(config, config.resume, given)
    inherited = inherited_settings(kind, given)
    known = inherited | given
    env = with_bonus_weight(known.get("env", kind.env), known.get("bonuses"))
    scenario, preset = envs.scenario(env), given.get("preset")
    if preset is not None and preset not in presets(scenario):
        raise unknown(f"{scenario.name} preset", preset, presets(scenario))
    table = _recipes(scenario)
    settings, named = _recipe(kind, scenario, table, given), _options_in(scenario) | given
    if not given.get("init"):
        settings |= _for_view(kind, scenario, (_preset(kind, table, preset) | named).get("view"))

    reward = build(kind, {"reward": named.get("reward")}).reward
    if preset in SCHEDULES:
        preset = reward = reward or preset
    if reward and reward != (inherited.get("reward") or "immediate"):
        inherited = {name: value for name, value in inherited.items() if name not in _SCHEDULE_SETTINGS}
    if (schedule := reward or inherited.get("reward")) not in (None, "immediate"):
        settings |= _preset(kind, table, schedule)
    elif not (preset or given.get("init")) and named.get("view") in (None, Options.view):
        settings |= _preset(kind, table, "plain")
    config = build(kind, settings | inherited | _preset(kind, table, preset) | named | {"env": env})
    return as_applied(config)


def configure_with_first_defaults(kind: type[C], /, **given: Any) -> C:
    """Like `configure`, for the remaining runs of work that `train.config.stored.has_first_defaults`."""
    scenario = envs.scenario(given["env"])
    table = json.loads(_FIRST_RECIPES.read_bytes()).get(scenario.name, _recipes(scenario))
    settings = (
        vars(kind()) | _recipe(kind, scenario, table, given) | _preset(kind, table, given.get("preset"))
    )
    return as_applied(build(kind, settings | _options_in(scenario) | given))


def checked(config: R) -> R:
    """Check a config that a `train` function was given. With `resume`, return that run's own config."""
    given, config = config, validated(config)
    if config.resume:
        return resumed_config(config, config.resume)
    check_used(config)
    for name in _APPLIED if isinstance(config, NetworkConfig) else ():
        value = getattr(given, name) or parse_spec(config.env)[1].get(name)
        if value and not isinstance(value, _Applied) and (name, value) != ("reward", "immediate"):
            call = f"train.recipes.configure({type(config).__name__}, {name}={str(value)!r})"
            raise InputError(f"{name} decides other settings' defaults, so make the config with {call}")
    return config


def flags_of(config: RunConfig) -> dict[str, Any]:
    """Return the fewest settings from which its command makes this config again."""
    if not isinstance(config, NetworkConfig):
        return {name: value for name, value in vars(config).items() if value != getattr(type(config), name)}
    decisive = _decisive(config)
    recipe = configure(type(config), **decisive)
    needless = {"resume", *_unused(config, recipe)}
    return {
        name: value
        for name, value in vars(config).items()
        if name in decisive or (value != getattr(recipe, name) and name not in needless)
    }


def check_used(config: RunConfig, named: Collection[str] = ()) -> None:
    """Refuse a setting that the run would ignore, if it is among `named` or differs from its default."""
    config.check_used(named)
    if not isinstance(config, NetworkConfig):
        return
    plain, recipe = type(config)(), configure(type(config), **_decisive(config))
    scenario, unused = envs.scenario(config.env), _unused(config, recipe)
    for name in field_names(config):
        value, flag = getattr(config, name), name.replace("_", "-")
        if name in named or value not in (getattr(plain, name), getattr(recipe, name)):
            if name in unused:
                raise InputError(f"--{'no-' * (value is False)}{flag} has no effect {unused[name]}")
            if value != _options_in(scenario).get(name, value):
                raise InputError(f"--{flag} {value} contradicts --env {config.env}")
    if isinstance(config, DQNConfig) and (first := config.learning_starts) >= config.steps:
        raise InputError(f"--learning-starts {first} leaves none of the {config.steps} --steps to learn in")
    if "env" in named and "interval" in scenario.given and config.reward != "interval":
        raise InputError("interval= in --env has no effect without --reward interval")


def presets(scenario: Scenario) -> set[str]:
    """Return the names that `--preset` takes in this scenario."""
    return {
        name for name in (*SCHEDULES, *_recipes(scenario)) if not {"/", "="} & set(name)
    } - NETWORK_CONFIGS.keys()


def _recipes(scenario: Scenario) -> Any:
    return loading.scenario_entry("RECIPES", scenario) or {}


def _recipe(
    kind: type[C], scenario: Scenario, table: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The scenario's settings for a trainer, without its view if another agent brings one."""
    settings = dict(table.get(kind.TRAINER, {}))
    if "view" in settings and (given.get("init") or _teachers_view(scenario, given.get("teacher"))):
        del settings["view"]
    return settings


def _preset(kind: type[C], table: Mapping[str, Any], preset: str | None) -> dict[str, Any]:
    names = (preset, f"{preset}/{kind.TRAINER}") if preset else ()
    parts = [source.get(name, {}) for source in (SCHEDULES, table) for name in names]
    return {name: value for part in parts for name, value in part.items()}


def _for_view(kind: type[C], scenario: Scenario, view: object) -> dict[str, Any]:
    """The settings that suit a view which was asked for, beginning with those that its layout suggests."""
    if not isinstance(view, str):
        return {}
    layout = scenario.replace(view=view).layout
    settings: dict[str, Any] = {"scale_planes": True} if layout.ranges else {}
    if view == "grid" and layout.uniform:
        settings["network"] = "centred"
    return settings | _preset(kind, _recipes(scenario), f"view={view}")


def _options_in(scenario: Scenario) -> dict[str, Any]:
    return {name: scenario.settings[name] for name in scenario.given & OPTIONS}


def _teachers_view(scenario: Scenario, teacher: object) -> Mapping[str, Any]:
    """The view that a teacher passes on to its clone, unless loading the teacher would run a user's code."""
    if not isinstance(teacher, str) or loading.needs_consent(teacher, scenario):
        return {}
    return loading.load(teacher, scenario).options


def _decisive(config: NetworkConfig) -> dict[str, Any]:
    """Those of its settings that changed the defaults of the others."""
    flags = {name: value for name in ("preset", "init") if (value := getattr(config, name))}
    if config.init or config.env != type(config).env:
        flags["env"] = config.env
    if inherited_settings(type(config), flags | {"opponents": ()}).get("opponents"):
        flags["opponents"] = config.opponents
    if configure(type(config), **flags).reward != config.reward:
        flags["reward"] = config.reward
    if configure(type(config), **flags).view != config.view:
        flags["view"] = config.view
    return flags


def _unused(config: NetworkConfig, default: NetworkConfig) -> dict[str, str]:
    """For each setting that has no effect, the reason."""
    from envs.core.defaults import potential  # it loads Numba, which --help does without

    scenario = envs.scenario(config.env)
    unused = {} if SELF in config.opponents else {"pool_size": "without --opponents self"}
    if "bonus" in scenario.given or not config.bonuses:
        unused["bonus"] = "beside a bonus in --env" if config.bonuses else "without --bonuses"
    if config.init is None and config.network != "gru":
        unused["sequence_length"] = "without --network gru"
    if isinstance(config, PPOConfig) and config.critic != "central":
        unused["team_weight"] = "without --critic central"
    if isinstance(config, ImitateConfig):
        unused["mix"] = "in train.imitate, whose teacher plays one scenario"
    if config.shaping and scenario.engine.potential is potential:
        unused["shaping"] = f"in {scenario.name}, which has no potential"
    if config.init is None:
        unused |= _unused_on_the_view(config, scenario)
    else:
        taken = ["network", "scale_planes", "hidden", "follow_advice"]
        taken += [] if "augment" in (config.symmetry, default.symmetry) else ["symmetry"]
        unused |= dict.fromkeys(taken, "with --init, whose network is taken over as it is")
    if isinstance(config, ImitateConfig) and config.replays is None:
        unused |= dict.fromkeys(["player", "hold_out", "megabytes"], "without --replays")
    elif isinstance(config, ImitateConfig):
        playing = ["teacher", "teacher_fraction", "games", "rollout", "epochs", "pool_size"]
        valuing = ["reward", "shaping", "bonuses", "bonus", "gamma", "gae_lambda", "value_weight"]
        unused |= dict.fromkeys(playing + valuing, "with --replays")
    return unused


def _unused_on_the_view(config: NetworkConfig, scenario: Scenario) -> dict[str, str]:
    teacher = config.teacher if isinstance(config, ImitateConfig) and config.replays is None else None
    view = config.view or _teachers_view(scenario, teacher).get("view", scenario.options.view)
    layout, unused = scenario.replace(view=view).layout, {}
    if layout.symmetries is None and config.symmetry != "none":
        unused["symmetry"] = f"on the view {view}, which has no symmetries"
    if not layout.ranges:
        unused["scale_planes"] = f"on the view {view}, whose planes need no scales of their own"
    if not layout.advice:
        unused["follow_advice"] = f"on the view {view}, which gives no advice"
    return unused
