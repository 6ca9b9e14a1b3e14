"""Our trainers in a race: the commands' own runs, with logs and checkpoints."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from train.learners.dqn import DQN
from train.learners.ppo import PPO
from train.racing.clock import Clock
from train.runs.loop import fit
from train.studies import trainers

LEARNERS: dict[str, Any] = {"dqn": DQN, "ppo": PPO}


def run(algorithm: str, seed: int, clock: Clock) -> None:
    class Timed(LEARNERS[algorithm]):  # type: ignore[misc, valid-type]
        def iterate(self) -> dict[str, float]:
            scalars: dict[str, float] = super().iterate()
            clock.tick(self.steps, self.scenario, self.agent, last=self.progress == 1)
            return scalars

    with TemporaryDirectory() as folder:
        # The clock's validations take the place of the run's own.
        settings = {"env": clock.config.env, "seed": seed, "out": Path(folder), "device": "cpu"}
        fit(Timed, trainers.configure(algorithm, validations=1, **settings))
