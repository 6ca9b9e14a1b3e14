"""Our trainers in a race. They make their usual runs, with logs and checkpoints."""

from pathlib import Path
from tempfile import TemporaryDirectory

from train import dqn, ppo
from train.learners.loop import TrainingLoop
from train.racing.clock import RaceClock
from train.studies import trainers


def run(algorithm: str, seed: int, clock: RaceClock) -> None:
    def tick(loop: TrainingLoop) -> None:
        clock.tick(loop.steps, loop.learner.scenario, loop.learner.agent, last=loop.is_finished)

    with TemporaryDirectory() as folder:
        # The clock's validations take the place of the run's own.
        config = trainers.configure(
            algorithm, env=clock.config.env, seed=seed, out=Path(folder), device="cpu", validations=1
        )
        (dqn.train if algorithm == "dqn" else ppo.train)(config, tick)
