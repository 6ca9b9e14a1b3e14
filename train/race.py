"""Time our DQN and PPO, and those of Stable-Baselines3, to a validation score. It takes 20 minutes.

Examples:
    python -m train.race --json race.json
    python -m train.race --entrants ppo sb3-ppo --seeds 0
"""

from eval.cli import command
from train.config.studies import RaceConfig


def main(config: RaceConfig) -> None:
    from train.racing.run import run_race  # only now, so that --help is quick

    run_race(config)


if __name__ == "__main__":
    command.run(RaceConfig, "train.race", __doc__, main)
