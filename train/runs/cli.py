"""The command line of the trainers that can be resumed."""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from eval.cli import command
from eval.cli.config_file import Settings
from train import recipes
from train.config import TRAINERS, NetworkConfig, RunConfig

C = TypeVar("C", bound=RunConfig)

_DEFAULTS_HELP = "These defaults change with --env, --reward, --preset and --init: add them to see theirs."


def run(kind: type[C], trainer: str, description: str | None, train: Callable[[C], object]) -> None:
    """A network's flags are read twice: a few of them decide the defaults of the others."""
    with command.reporting_errors():
        if has_recipes := issubclass(kind, NetworkConfig):
            description = f"{description}\n{_DEFAULTS_HELP}"
        line = command.CommandLine(kind, f"train.{trainer}", description, sys.argv[1:])
        config: Any = line.parse(may_help=not has_recipes or "resume" in line.named)
        if config.resume is not None:
            from train.runs.run import resumed_config

            config = resumed_config(trainer, config, config.resume, line.named)
        elif has_recipes:
            config = _configured(line)
        else:
            config.check_used(line.flagged if line.file.is_of_run else line.named)
        train(config)


def main(kind: type[C], description: str | None, train: Callable[[C], object]) -> None:
    """`run` one of the trainers that fit a network."""
    run(kind, TRAINERS[kind], description, train)


def _configured(line: command.CommandLine[Any]) -> NetworkConfig:
    if line.file.is_of_run:  # reduced to the flags that made it, so that another --preset still has an effect
        line.file = Settings(recipes.flags_of(line.kind(**line.file.values)))
    flags = vars(line.parse(may_help=False))
    defaults = recipes.configure(line.kind, **{n: flags[n] for n in recipes.DECISIVE if n in line.named})
    config: NetworkConfig = replace(line.parse(defaults), env=defaults.env)
    recipes.check_used(config, line.named)
    return config
