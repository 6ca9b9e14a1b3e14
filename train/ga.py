"""Tune a scripted bot's parameters with a genetic algorithm.

Examples:
    python -m train.ga
    python -m train.ga --bot rule --generations 50
    python -m train.ga --bot genetic:scan_radius=8 --env halite-solo:turns=200
    python -m train.ga --env halite --opponents rule --generations 30 --jobs 4
    python -m train.ga --resume runs/my-run
"""

from pathlib import Path

from train.config import OnLog
from train.config.ga import GAConfig
from train.runs import cli


def train(config: GAConfig, on_log: OnLog | None = None) -> Path:
    """Evolve a bot's parameters, or resume `config.resume`, and return the run's folder."""
    from train.evolution.tuning import tune  # only now, so that --help is quick

    return tune(config, on_log)


if __name__ == "__main__":
    cli.main(GAConfig, __doc__, train)
