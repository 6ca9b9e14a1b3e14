"""The scenarios by name. A game's code is imported when it is first used."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import gymnasium

from envs.core.errors import InputError, naming, unknown
from envs.core.settings import parse_spec
from envs.time_limit import AFTER_MAKE

if TYPE_CHECKING:
    from types import ModuleType

    from envs.core.game import Game
    from envs.core.scenario import Scenario

SOURCES: dict[str, str] = {}
"""The "module:attribute" of each scenario's `Game`, by the scenario's name."""
PLUGINS = "CONTESTGYM_PLUGINS"
"""The environment variable that lists the user's own modules. Worker processes inherit it."""


def register(name: str, source: str, gym_id: str) -> None:
    """Register a game as a scenario and as a Gymnasium environment.

    Args:
        name: The scenario's name, such as "coin-race".
        source: Where its `Game` is, as "module:attribute". The module is imported at the first use.
        gym_id: Its id for `gym.make` and `gym.make_vec`.
    """
    SOURCES[name] = source
    gymnasium.register(
        gym_id,
        entry_point="envs.api.gym:GymEnv",
        vector_entry_point="envs.api.vector:GymVectorEnv",
        kwargs={"scenario": name},
        additional_wrappers=AFTER_MAKE,
        # The environment makes these checks itself, at a fraction of the wrappers' cost.
        order_enforce=False,
        disable_env_checker=True,
    )


def register_view(scenario: str, name: str, view: ModuleType) -> None:
    """Add a view to a scenario.

    Args:
        scenario: The scenario's name.
        name: The value of the setting `view` that chooses the new view.
        view: A module that fulfils `envs.core.game.View`.
    """
    from envs.game_checks import check_view

    check_view(name, view)
    _add(_game(scenario).views, "view", name, view)


def register_bonus(scenario: str, name: str, bonus: ModuleType) -> None:
    """Add a rule for training bonuses to a scenario.

    Args:
        scenario: The scenario's name.
        name: The value of the setting `bonus` that chooses the new rule.
        bonus: A module with a `bonus` kernel like that of an `Engine`.
    """
    from envs.game_checks import check_bonus

    check_bonus(name, bonus)
    _add(_game(scenario).bonuses, "bonus", name, bonus)


def names() -> list[str]:
    """Return the names of all scenarios, including those that plugins register."""
    load_plugins()
    return list(SOURCES)


def gym_id(name: str) -> str:
    """Return the Gymnasium id of a registered scenario."""
    return next(key for key, entry in gymnasium.registry.items() if entry.kwargs.get("scenario") == name)


def scenario(spec: str, /, **settings: Any) -> Scenario:
    """Return a game together with its checked settings.

    Args:
        spec: "name" or "name:key=value,key=value".
        **settings: More settings, which override those in `spec`.
    """
    from envs.core.scenario import Scenario

    name, given = parse_spec(spec)
    load_plugins()
    _game(name)
    return Scenario.create(name, SOURCES[name], given | settings)


@cache
def load_plugins() -> None:
    """Import the modules that the environment variable `CONTESTGYM_PLUGINS` lists."""
    for module in os.environ.get(PLUGINS, "").replace(",", " ").split():
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(f"{PLUGINS} names {module!r}, which cannot be imported: {error}") from None


def _game(scenario: str) -> Game:
    if scenario not in SOURCES:
        raise unknown("scenario", scenario, SOURCES)
    return _checked(SOURCES[scenario])


@cache
def _checked(source: str) -> Game:
    from envs.game_checks import check_game

    with naming(f"the game {source}"):
        try:
            game = resolve_name(source)
        except (ImportError, AttributeError) as error:
            raise InputError(str(error)) from error
        check_game(game)
    return game


def _add(table: dict[str, ModuleType], kind: str, name: str, module: ModuleType) -> None:
    if table.setdefault(name, module) is not module:
        raise InputError(f"there is a {kind} {name!r} already")


register("halite-solo", "envs.halite.game:SOLO_GAME", "contestgym/HaliteSolo-v0")
register("halite", "envs.halite.game:GAME", "contestgym/Halite-v0")
register("snake", "envs.snake.game:GAME", "contestgym/Snake-v0")
register("vindinium", "envs.vindinium.game:GAME", "contestgym/Vindinium-v0")
register("agario", "envs.agario.game:GAME", "contestgym/Agario-v0")
register("ants", "envs.ants.game:GAME", "contestgym/Ants-v0")
