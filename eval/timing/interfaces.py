"""Set up each interface to step through recorded games."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

import envs
from envs.api.roster import Info, name_of
from envs.core.batch import Batch
from envs.core.scenario import Scenario
from envs.registry import gym_id
from eval.timing.clock import Work
from eval.timing.recorded import OPPONENTS, STREAM, ActionLog, first_seeds

_SINGLE_STEPS = 4000  # a single environment replays its game until it has made about this many


@dataclass(frozen=True)
class Workload:
    """Recorded games in one interface, ready to be timed."""

    reset: Work
    """Starts the games. It is not timed."""
    run: Work
    """Steps through them."""
    calls: int
    """The calls of the interface's `step` that `run` makes."""
    steps: int
    """The decisions in those calls."""
    row_bytes: int
    """The size of one observation."""

    def run_once(self) -> int:
        """Start the games, step through them, and return the number of decisions."""
        self.reset()
        self.run()
        return self.steps


def batch(
    scenario: Scenario, log: ActionLog, games: int, threads: int, observe: bool = True, copies: int = 1
) -> Workload:
    """The packed batch, with each of the `games` held `copies` times."""
    env = Batch(scenario, games * copies, threads=threads, observe=observe)
    seeds = np.tile(first_seeds(games), copies)
    row_bytes = scenario.layout.size * np.dtype(scenario.layout.dtype).itemsize if observe else 0
    run = stepper(env.step, log.actions)
    return Workload(lambda: env.reset(seeds), run, len(log.actions), log.steps, row_bytes)


def vector(scenario: Scenario, log: ActionLog, games: int, threads: int) -> Workload:
    """Gymnasium's vector environment."""
    env = gymnasium.make_vec(
        gym_id(scenario.name),
        games,
        threads=threads,
        autoreset_mode="SameStep",
        **gym_keywords(scenario, log.opponents),
    )
    actions, seeds = log.by_decision(games), first_seeds(games)
    run, row_bytes = stepper(env.step, list(actions)), env.single_observation_space.sample().nbytes
    return Workload(lambda: env.reset(seed=seeds), run, len(actions), actions.size, row_bytes)  # type: ignore[arg-type]


def sb3(scenario: Scenario, log: ActionLog, games: int, threads: int) -> Workload:
    """Stable-Baselines3's vector environment."""
    keywords = gym_keywords(scenario, log.opponents)
    env = envs.sb3_vec_env(keywords.pop("scenario"), games, threads=threads, **keywords)
    actions = log.by_decision(games)
    run, row_bytes = stepper(env.step, list(actions)), env.observation_space.sample().nbytes
    return Workload(lambda: (env.seed(STREAM), env.reset()), run, len(actions), actions.size, row_bytes)


def single(scenario: Scenario, log: ActionLog) -> Workload:
    """Gymnasium's single environment."""
    env, seed = (
        gymnasium.make(gym_id(scenario.name), **gym_keywords(scenario, log.opponents)),
        int(first_seeds(1)[0]),
    )
    actions = log.by_decision(1)[:, 0].tolist()
    step_through, steps = stepper(env.step, actions), len(actions)
    return _repeated(lambda: (env.reset(seed=seed), step_through()), steps, steps, env.observation_space)


def parallel(scenario: Scenario, log: ActionLog, max_units: int | None = None) -> Workload:
    """PettingZoo's Parallel API."""
    env, seed = envs.parallel_env(scenario.spec, max_units=max_units), int(first_seeds(1)[0])
    action_of, turns, infos = _recorded_agents(log), [], env.reset(seed)[1]
    space = env.observation_space(env.agents[0])
    while env.agents:
        turns.append({name: action_of(name, infos[name]) for name in env.agents})
        infos = env.step(turns[-1])[4]
    step_through = stepper(env.step, turns)
    return _repeated(lambda: (env.reset(seed), step_through()), len(turns), log.steps, space)


def aec(scenario: Scenario, log: ActionLog, max_units: int | None = None) -> Workload:
    """PettingZoo's AEC API."""
    env, seed = envs.aec_env(scenario.spec, max_units=max_units), int(first_seeds(1)[0])
    action_of, actions = _recorded_agents(log), []
    env.reset(seed)
    space = env.observation_space(env.agents[0])
    for name in env.agent_iter():
        _, _, terminated, truncated, info = env.last()
        actions.append(None if terminated or truncated else action_of(name, info))
        env.step(actions[-1])

    def run() -> None:
        env.reset(seed)
        for _, action in zip(env.agent_iter(), actions, strict=True):
            env.last()
            env.step(action)

    return _repeated(run, log.steps, log.steps, space)


def _recorded_agents(log: ActionLog) -> Callable[[str, Info], int]:
    """Return a function that takes a PettingZoo agent and its info, and gives its next recorded action."""
    waiting = {name: iter(actions) for name, actions in log.by_agent().items()}

    def action_of(name: str, info: Info) -> int:
        unit = name_of(info["player"], info["unit"]) if "unit" in info else name
        # In a game played in turn, a unit's last round may end before its move.
        return next(waiting.get(unit, iter(())), 0) if info["decides"] else 0

    return action_of


def _repeated(play_game: Work, calls: int, steps: int, space: gymnasium.Space[Any]) -> Workload:
    times = max(1, _SINGLE_STEPS // steps)
    run = stepper(lambda _: play_game(), [None] * times)
    return Workload(lambda: None, run, times * calls, times * steps, space.sample().nbytes)


def stepper(step: Callable[[Any], object], actions: list[Any]) -> Work:
    """Return a function that calls `step` with each of the actions."""

    def run() -> None:
        for action in actions:
            step(action)

    return run


def gym_keywords(scenario: Scenario, opponents: str = OPPONENTS) -> dict[str, Any]:
    """Return the keywords that make this scenario in the interfaces that play one seat."""
    return {"scenario": scenario.spec} | ({"opponents": opponents} if scenario.seats > 1 else {})
