"""The single games of a native vector environment, as `call`, `get_attr` and `set_attr` reach them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gymnasium
from gymnasium.vector import VectorEnv

from envs.api.adapter import Adapter
from envs.core.errors import InputError
from envs.core.kernel import Array

_VECTOR_KEYWORDS = ("num_envs", "vectorization_mode", "autoreset_mode", "threads", "max_episode_steps")
_FOR_ALL_GAMES = ("reset", "step", "close", "snapshot", "restore", "batch")


class SingleGame(gymnasium.Env[Array, Any]):
    def __init__(
        self,
        games: VectorEnv[Array, Array, Array],
        index: int,
        adapter: Adapter,
        mask_of: Callable[[int], Array],
    ) -> None:
        self._index, self._adapter, self._mask_of = index, adapter, mask_of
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
        return self._mask_of(self._index)

    def render(self) -> Any:
        return self._adapter.render(self._index, self.render_mode)

    def get_wrapper_attr(self, name: str) -> Any:
        if name in _FOR_ALL_GAMES:
            raise InputError(f"{name!r} concerns all games at once: use the vector environment's own")
        return super().get_wrapper_attr(name)
