"""The command line of the trainers that can be resumed."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from envs.core.settings import field_names
from eval import command
from train import recipes
from train.config import NetworkConfig, RunConfig

C = TypeVar("C", bound=RunConfig)


def run(kind: type[C], trainer: str, description: str | None, train: Callable[[C], object]) -> None:
    """A network's flags are read twice: `--env` and `--preset` decide the defaults of the others."""
    module, args = f"train.{trainer}", sys.argv[1:]
    with command.reporting_errors():
        config: Any = command.parse(kind, module, description, args)
        if config.resume is not None:
            from train.run import check_unchanged, read_config

            check_unchanged(config, read_config(config.resume, trainer, kind), _named(kind, args))
        elif isinstance(config, NetworkConfig):
            defaults = recipes.configure(type(config), env=config.env, preset=config.preset)
            config = command.parse(kind, module, description, args, defaults)
            recipes.check_used(config, _named(kind, args))
        train(config)


def main(kind: type[C], description: str | None, train: Callable[[C], object]) -> None:
    """`run` one of the trainers that fit a network."""
    run(kind, recipes.TRAINERS[kind], description, train)


def _named(kind: type, args: Sequence[str]) -> list[str]:
    """The settings that have a flag. A config cannot tell one that was set to its default."""
    flags = {arg.partition("=")[0].replace("-", "_") for arg in args}
    return [name for name in field_names(kind) if flags & {f"__{name}", f"__no_{name}"}]
