"""How fast a scenario's simulator fills, copies and plays games, when it is called from Python."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from envs.core.batch import Batch
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.simulator import Simulator
from eval.timing.clock import median_seconds
from eval.timing.recorded import first_seeds, record

GAMES, STEPS = 1024, 40


@dataclass(frozen=True)
class SimulatorTiming:
    """How many games a second one use of the simulator gets through."""

    scenario: str
    task: str
    games: int
    games_per_second: float


def measure(scenario: Scenario, games: int | None, player: str, repeats: int) -> Iterator[SimulatorTiming]:
    """Yield the rates in CPU time. All games start from the middle of one game of the bot `player`."""
    batch, actions = Batch(scenario, 1, observe=False), record(scenario, 1, player).actions
    batch.reset(first_seeds(1))
    for step in actions[: len(actions) // 2]:
        batch.step(step)
    simulator, seat = Simulator(scenario, games or GAMES), batch.rows.player[0]

    def determinize() -> None:
        simulator.determinize(batch.sight, 0, seat)

    def roll_out() -> Array:
        determinize()
        simulator.rollout(STEPS)
        return simulator.scores

    def step_along() -> Array:
        determinize()
        for _ in range(STEPS):
            simulator.step(_any_actions(simulator.rows))
        return simulator.scores

    tasks = {
        "determinize": determinize,
        "copy": lambda: simulator.copy(0),
        f"determinize, rollout({STEPS}) and scores": roll_out,
        f"determinize, {STEPS} steps with actions from NumPy, and scores": step_along,
    }
    for task, work in tasks.items():
        yield SimulatorTiming(
            scenario.spec, task, simulator.games, simulator.games / median_seconds(work, repeats)
        )


def _any_actions(rows: Rows) -> Array:
    """Random actions, legal or not."""
    return (rows.dice >> np.uint64(32)) * np.uint64(rows.mask.shape[1]) >> np.uint64(32)
