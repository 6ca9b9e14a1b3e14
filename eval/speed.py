"""How fast a scenario steps: whole games with their resets, in CPU time, on actions that are ready."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

import agents
import envs
from envs.core.batch import Batch
from envs.core.kernel import Array
from envs.core.opponents import DEFAULT
from envs.core.scenario import Scenario
from envs.core.seeds import FIRST_TRAINING_SEED as SEED


@dataclass(frozen=True)
class Timing:
    scenario: str
    view: str
    interface: str
    games: int
    row_bytes: int
    steps_per_second: float
    """A step is one unit's decision."""
    turns_per_second: float
    times_copy: float | None
    """Its time over that of copying its observations once."""


def measure(scenario: Scenario, games: int | None, repeats: int) -> Iterator[Timing]:
    """Time the rules alone, then each view through the packed batch and, for lone units, the adapters."""
    lone = scenario.game.lone_unit and scenario.seats == 1
    games = games or (256 if lone else 16)
    script = _script(scenario, games, at_random=lone)

    def timing(view: str, interface: str, env: Any, actions: list[Any], sample: Array, width: int) -> Timing:
        def play() -> None:
            step = env.step
            for action in actions:
                step(action)

        # A pass ends by starting each game anew, so it includes one reset a game.
        seconds = _median_seconds(play, lambda: reset(env), repeats)
        steps = sum(map(np.size, actions))
        source = np.ones((max(1, steps // len(actions)), sample[0].nbytes), np.uint8)
        target = source.copy()

        def copy() -> None:
            for _ in actions:
                np.copyto(target, source)

        copying = _median_seconds(copy, lambda: None, repeats)
        rates = steps / seconds, width * len(actions) / seconds
        return Timing(
            scenario.spec,
            view,
            interface,
            width,
            sample[0].nbytes,
            *rates,
            seconds / copying if source.size else None,
        )

    def reset(env: Any) -> Any:
        return env.reset() if hasattr(env, "step_wait") else env.reset(seed=SEED)

    blind = Batch(scenario, games, threads=1, observe=False)
    yield timing("none", "batch", blind, script, np.zeros((1, 0)), games)
    for view in [scenario.options.view] if "view" in scenario.given else scenario.game.views:
        viewed = scenario.replace(view=view)
        batch = Batch(viewed, games, threads=1)
        yield timing(view, "batch", batch, script, reset(batch)[0].observation, games)
        if lone:
            spec = next(
                each for each in gymnasium.registry.values() if each.kwargs.get("scenario") == scenario.name
            )
            vector = gymnasium.make_vec(spec.id, games, scenario=viewed.spec, threads=1)
            sample = reset(vector)[0]
            yield timing(view, "make_vec", vector, script, sample, games)
            yield timing(view, "SB3", envs.sb3_vec_env(viewed.spec, games, threads=1), script, sample, games)
            single = _Restarting(gymnasium.make(spec.id, scenario=viewed.spec))
            yield timing(view, "gym.make", single, [int(actions[0]) for actions in script] * 8, sample, 1)


class _Restarting(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        _, _, terminated, truncated, _ = self.env.step(action)
        if terminated or truncated:
            self.env.reset()


def _script(scenario: Scenario, games: int, at_random: bool) -> list[Array]:
    """The actions of every step until each game has ended once: uniform draws, or those of `rule`."""
    batch, bot = Batch(scenario, games, threads=1, observe=False), agents.load(DEFAULT, scenario)
    rng, script, ended = np.random.default_rng(0), [], np.zeros(games, np.bool_)
    rows = batch.reset(SEED)[0]
    bot.start(games)
    while not ended.all():
        drawn = rng.integers(len(scenario.game.actions), size=len(rows))
        script.append(drawn if at_random else bot.act(batch.sight, rows))
        rows, _, finished = batch.step(script[-1])
        ended[finished.game] = True
    return script


def _median_seconds(work: Callable[[], object], prepare: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(1 + repeats):
        prepare()
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return max(statistics.median(seconds[1:]), 1e-9)
