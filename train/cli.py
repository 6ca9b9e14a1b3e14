"""The command line of the trainers that fit a network."""

import sys
from collections.abc import Callable
from typing import TypeVar

from eval import command
from train.config import NetworkConfig
from train.recipes import TRAINERS, configure

C = TypeVar("C", bound=NetworkConfig)


def main(kind: type[C], description: str | None, train: Callable[[C], object]) -> None:
    """Read the flags twice: `--env` and `--preset` decide the defaults of the others."""
    module = f"train.{TRAINERS[kind]}"
    with command.reporting_errors():
        config = command.parse(kind, module, description, sys.argv[1:])
        if config.resume is None:
            defaults = configure(kind, env=config.env, preset=config.preset)
            config = command.parse(kind, module, description, sys.argv[1:], defaults)
        train(config)
