"""Programming-contest games as reinforcement-learning environments.

Importing this package registers the Gymnasium ids, and loads neither torch nor Numba. Begin with `registry`,
which names the scenarios. `core` is what all games share, `api` adapts it to other libraries, and each other
folder is one game.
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
    from envs.core.simulator import Simulator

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
    "simulator",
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
    position: Any = None,
    **settings: Any,
) -> Batch:
    """Start some games and return them as a packed batch, which is the fastest interface.

    Args:
        name: A scenario's name, which may carry settings, as in "halite:players=4".
        games: How many games to play side by side.
        seed: Game i gets the seed `seed + i`. By default the seeds are random training seeds.
        opponents: An agent or its name for all other seats, or a list with one for each seat after the
            learner's.
        seat: The learner's seat. By default each game's seed draws it.
        threads: The most threads that a step may use. By default it is the number of available cores.
        autoreset: Whether a game that ends is replaced within the same step.
        position: Where the first games start, as for `reset`.
        **settings: The scenario's settings, such as `view` or the fields of the game's config.

    Returns:
        A `Batch` whose rows are every player's or, if `opponents` or `seat` is given, a `Match` whose rows
            are only the learner's. It has already been reset.
    """
    from envs.core.match import new_batch

    started = new_batch(
        scenario(name, **settings), games, opponents, seat, threads=threads, autoreset=autoreset
    )
    started.reset(seed, position=position)
    return started


def simulator(name: str = "halite-solo", games: int = 1, **settings: Any) -> Simulator:
    """Return empty games for a search to play in.

    Args:
        name: A scenario's name, which may carry settings.
        games: How many games it holds.
        **settings: The fields of the game's config.
    """
    from envs.core.simulator import Simulator

    return Simulator(scenario(name, **settings), games)


def sb3_vec_env(name: str = "halite-solo", num_envs: int = 1, **settings: Any) -> SB3VecEnv:
    """Return a Stable-Baselines3 `VecEnv` that plays training seeds only.

    Args:
        name: A scenario's name, which may carry settings.
        num_envs: How many games to play side by side.
        **settings: The keywords of `SB3VecEnv`, `opponents`, `seat` and the scenario's settings.
    """
    from envs.api.sb3 import SB3VecEnv

    return SB3VecEnv(name, num_envs, **settings)


def parallel_env(name: str, **settings: Any) -> ParallelGame:
    """Return a PettingZoo `ParallelEnv` whose agents are the game's units, or fixed places for them.

    Args:
        name: A scenario's name, which may carry settings.
        **settings: `max_units`, the other keywords of `ParallelGame`, and the scenario's settings.
    """
    from envs.api.parallel import ParallelGame

    return ParallelGame(name, **settings)


def aec_env(name: str, **settings: Any) -> AECGame:
    """Return a PettingZoo `AECEnv` whose agents are the game's units, or fixed places for them.

    Args:
        name: A scenario's name, which may carry settings.
        **settings: `max_units`, the other keywords of `ParallelGame`, and the scenario's settings.
    """
    from envs.api.aec import AECGame

    return AECGame(name, **settings)
