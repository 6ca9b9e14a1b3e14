"""Search a trainer's settings with Optuna. A trial trains on several seeds, and plays validation seeds only.

A trial that lags after one training seed gets no more. The sweep's folder loads as its best agent.

Examples:
    python -m train.sweep --steps 1000000 --jobs 4
    python -m train.sweep --trainer dqn --search learning_rate=1e-4..1e-2:log 'hidden=64,128 128'
    python -m train.sweep --trainer ga --search population=10,20,40 --set generations=30
    python -m train.sweep --resume runs/my-sweep
"""

from pathlib import Path

from eval.cli import extras
from train.config.studies import SweepConfig
from train.runs import cli


def train(config: SweepConfig) -> Path:
    """Run the trials that are left, print the best ones, and return the sweep's folder."""
    extras.require("optuna", "sweep", "train.sweep")
    from train.sweeps.run import run_sweep  # only now, so that --help is quick

    return run_sweep(config)


if __name__ == "__main__":
    cli.main(SweepConfig, __doc__, train)
