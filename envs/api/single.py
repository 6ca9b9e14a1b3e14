"""The single games of a native vector environment, as `call`, `get_attr` and `set_attr` reach them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gymnasium

from envs.core.errors import InputError
from envs.core.kernel import Array

if TYPE_CHECKING:
    from envs.api.vector import GymVectorEnv

_VECTOR_KEYWORDS = ("num_envs", "vectorization_mode", "autoreset_mode", "threads", "max_episode_steps")
_FOR_ALL_GAMES = ("reset", "step", "close", "snapshot", "restore", "batch")


class Single(gymnasium.Env[Array, Any]):
    def __init__(self, games: "GymVectorEnv", index: int) -> None:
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
        return self._games.action_mask_of(self._index)

    def render(self) -> Any:
        return self._games.presenter.render(self._index, self.render_mode)

    def get_wrapper_attr(self, name: str) -> Any:
        if name in _FOR_ALL_GAMES:
            raise InputError(f"{name!r} concerns all games at once: use the vector environment's own")
        return super().get_wrapper_attr(name)
