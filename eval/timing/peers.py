"""The speed of other suites' environments, on uniformly drawn actions, in this process."""

from dataclasses import dataclass

import gymnasium
import numpy as np

from eval.timing.clock import median_seconds
from eval.timing.interfaces import stepper

_MINIGRID_STEPS, _BATTLE_TURNS = 4000, 300


@dataclass(frozen=True)
class PeerTiming:
    """The speed of another suite's environment. The fields are those of `stepping.Timing`."""

    peer: str
    interface: str
    rows: float
    row_bytes: int
    steps_per_second: float


def minigrid(repeats: int) -> PeerTiming:
    """Time Minigrid's smallest empty room through Gymnasium."""
    env = gymnasium.make("minigrid:MiniGrid-Empty-8x8-v0")
    actions = np.random.default_rng(0).integers(7, size=_MINIGRID_STEPS).tolist()

    def step_all() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    seconds, row = median_seconds(step_all, repeats, lambda: env.reset(seed=0)), env.reset()[0]["image"]
    return PeerTiming("Minigrid Empty-8x8", "gym", 1, row.nbytes, len(actions) / seconds)


def magent(repeats: int) -> PeerTiming:
    """Time MAgent2's battle through PettingZoo's Parallel API."""
    from magent2.environments import battle_v4

    env, rng, turns = battle_v4.parallel_env(max_cycles=_BATTLE_TURNS), np.random.default_rng(0), []
    row = next(iter(env.reset(seed=0)[0].values()))
    steps = 0
    while env.agents:
        steps += len(env.agents)
        moves = rng.integers(env.action_space(env.agents[0]).n, size=len(env.possible_agents)).tolist()
        turns.append(dict(zip(env.possible_agents, moves, strict=True)))
        env.step(turns[-1])

    seconds = median_seconds(stepper(env.step, turns), repeats, lambda: env.reset(seed=0))
    return PeerTiming("MAgent2 battle_v4", "parallel", steps / len(turns), row.nbytes, steps / seconds)
