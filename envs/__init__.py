"""Programming-contest games as reinforcement-learning environments.

Importing this package registers the Gymnasium ids. It loads neither torch nor Numba.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from envs.core.errors import InputError
from envs.core.process import forks, packages
from envs.registry import register, register_bonus, register_view, scenario

if TYPE_CHECKING:
    from envs.api.aec import AECGame
    from envs.api.parallel import ParallelGame
    from envs.api.sb3 import SB3VecEnv
    from envs.core.batch import Batch
    from envs.core.match.opponents import Opponents

__all__ = [
    "InputError",
    "aec_env",
    "batch",
    "parallel_env",
    "register",
    "register_bonus",
    "register_view",
    "sb3_vec_env",
    "scenario",
]

packages.explain_failures()
forks.protect()


def batch(
    name: str = "halite-solo",
    games: int = 1,
    seed: int | None = None,
    *,
    opponents: Opponents | None = None,
    seat: Any = None,
    threads: int | None = None,
    autoreset: bool = True,
    **settings: Any,
) -> Batch:
    """Start `games` games on the seeds `seed`, `seed + 1`, ... and return them as a packed batch.

    The rows are every player's, or with `opponents` or a `seat` the learner's alone.
    """
    from envs.core.match import new_batch

    started = new_batch(
        scenario(name, **settings), games, opponents, seat, threads=threads, autoreset=autoreset
    )
    started.reset(seed)
    return started


def sb3_vec_env(name: str = "halite-solo", num_envs: int = 1, **settings: Any) -> SB3VecEnv:
    """Return a Stable-Baselines3 `VecEnv` that plays training seeds only."""
    from envs.api.sb3 import SB3VecEnv

    return SB3VecEnv(name, num_envs, **settings)


def parallel_env(name: str, **settings: Any) -> ParallelGame:
    """Return a PettingZoo `ParallelEnv` whose agents are the game's units."""
    from envs.api.parallel import ParallelGame

    return ParallelGame(name, **settings)


def aec_env(name: str, **settings: Any) -> AECGame:
    """Return a PettingZoo `AECEnv` whose agents are the game's units."""
    from envs.api.aec import AECGame

    return AECGame(name, **settings)
