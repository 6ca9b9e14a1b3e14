"""The single games of a native vector environment, as `call`, `get_attr` and `set_attr` reach them."""

from dataclasses import replace
from typing import Any

import gymnasium

from envs.core.errors import InputError
from envs.core.kernel import Array

_VECTOR_KEYWORDS = ("num_envs", "vectorization_mode", "autoreset_mode", "threads", "max_episode_steps")
_FOR_ALL_GAMES = ("reset", "step", "close", "snapshot", "restore", "batch")


class SingleGame(gymnasium.Env[Array, Any]):
    """One of the games of a `GymVectorEnv`."""

    def __init__(self, games: Any, index: int) -> None:
        self._games, self._index = games, index
        self.observation_space, self.action_space = games.single_observation_space, games.single_action_space
        self.metadata, self.render_mode = games.metadata, games.render_mode
        if games.spec is not None:
            own = games.spec.kwargs
            self.spec = replace(
                games.spec,
                max_episode_steps=own.get("max_episode_steps"),
                kwargs={name: value for name, value in own.items() if name not in _VECTOR_KEYWORDS},
            )

    def action_masks(self) -> Array:
        return self._games.action_masks()[self._index]

    def render(self) -> Any:
        return self._games.adapter.render(self._index, self.render_mode)

    def get_wrapper_attr(self, name: str) -> Any:
        if name in _FOR_ALL_GAMES:
            raise InputError(f"{name!r} concerns all games at once: use the vector environment's own")
        return super().get_wrapper_attr(name)
