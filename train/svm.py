"""Fit a support vector machine to a teacher's decisions, or to a player's in official replays.

Examples:
    python -m train.svm
    python -m train.svm --teacher rule --rows 500
    python -m train.svm --replays replays/ --player teccles --rows 2500 --penalty 10
"""

from pathlib import Path

from train.config import OnLog
from train.config.svm import SvmConfig
from train.runs import cli


def train(config: SvmConfig, on_log: OnLog | None = None) -> Path:
    """Fit the classifier and measure it, or resume `config.resume`, and return the run's folder."""
    from train.imitation.svm_fitting import fit_svm  # only now, so that --help is quick

    return fit_svm(config, on_log)


if __name__ == "__main__":
    cli.main(SvmConfig, __doc__, train)
