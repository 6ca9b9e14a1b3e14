"""Hand the `max_episode_steps` of `gym.make` to the game.

Gymnasium keeps that keyword for its `TimeLimit` wrapper, which can neither pay a pending reward nor report a
result, and whose count no snapshot holds.
"""

from typing import Any

import gymnasium
from gymnasium.envs.registration import WrapperSpec


class _NoWrappers(tuple[WrapperSpec, ...]):
    """Entries that `gym.make` calls and that wrap nothing.

    They count as none, because `gym.make_vec` refuses a native vector environment to a spec with wrappers.
    """

    def __len__(self) -> int:
        return 0


AFTER_MAKE = _NoWrappers([WrapperSpec("take_over", f"{__name__}:take_over", {})])
"""A spec's `additional_wrappers`, which `gym.make` applies after `TimeLimit`."""


def take_over(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """Return the environment without its `TimeLimit`, and with that limit as its own setting."""
    game: Any = env.unwrapped
    game.spec.additional_wrappers = AFTER_MAKE  # for environments that are made from this one's spec
    if not isinstance(env, gymnasium.wrappers.TimeLimit):
        return env
    game.spec.max_episode_steps = env._max_episode_steps
    game.limit_steps(env._max_episode_steps)
    return env.env
