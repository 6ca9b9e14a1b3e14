"""The scenarios by name. A game's code is imported when it is first used."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium

from envs.core.errors import unknown
from envs.core.settings import parse_spec

if TYPE_CHECKING:
    from envs.core.scenario import Scenario

SOURCES: dict[str, str] = {}


def register(name: str, source: str, gym_id: str) -> None:
    """Make the `Game` at `source` ("module:attribute") known under a scenario name and a Gymnasium id."""
    SOURCES[name] = source
    gymnasium.register(
        gym_id,
        entry_point="envs.api.gym:GymEnv",
        vector_entry_point="envs.api.vector:GymVectorEnv",
        kwargs={"scenario": name},
        # The environment makes these checks itself, at a fraction of the wrappers' cost.
        order_enforce=False,
        disable_env_checker=True,
    )


def scenario(spec: str, /, **settings: Any) -> Scenario:
    """Resolve "name" or "name:key=value,key=value". Keywords override the text."""
    from envs.core.scenario import Scenario

    name, given = parse_spec(spec)
    if name not in SOURCES:
        raise unknown("scenario", name, SOURCES)
    return Scenario.create(name, SOURCES[name], given | settings)


register("halite-solo", "envs.halite.solo:GAME", "contestgym/HaliteSolo-v0")
register("halite", "envs.halite.fleet:GAME", "contestgym/Halite-v0")
register("snake", "envs.snake.engine:GAME", "contestgym/Snake-v0")
register("vindinium", "envs.vindinium.engine:GAME", "contestgym/Vindinium-v0")
register("agario", "envs.agario.engine:GAME", "contestgym/Agario-v0")
register("ants", "envs.ants.engine:GAME", "contestgym/Ants-v0")
