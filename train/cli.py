"""The command line of the trainers that can be resumed."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from eval import command
from eval.config_file import Settings
from train import recipes
from train.config import NetworkConfig, RunConfig

C = TypeVar("C", bound=RunConfig)

_DECISIVE = ("env", "preset", "init", "teacher")
_DEFAULTS_HELP = "Each scenario changes some defaults. To see its own, add it: --env halite-solo --help."


def run(kind: type[C], trainer: str, description: str | None, train: Callable[[C], object]) -> None:
    """A network's flags are read twice: a few of them decide the defaults of the others."""
    with command.reporting_errors():
        if issubclass(kind, NetworkConfig):
            description = f"{description}\n{_DEFAULTS_HELP}"
        line = command.CommandLine(kind, f"train.{trainer}", description, sys.argv[1:])
        if line.file.is_of_run and issubclass(kind, NetworkConfig):
            line.file = Settings(_chosen(kind, line.file.values))
        has_recipe = issubclass(kind, NetworkConfig) and bool({"env", "preset"} & {*line.named})
        config: Any = line.parse(may_help=not has_recipe or "resume" in line.named)
        if config.resume is not None:
            from train.run import read_config

            config.check_unchanged(read_config(config.resume, trainer, kind), line.named)
        elif isinstance(config, NetworkConfig):
            chosen = {name: value for name, value in vars(config).items() if name in _DECISIVE}
            defaults: Any = recipes.configure(type(config), **chosen)
            config = line.parse(defaults)
            recipes.check_used(config, line.named)
        train(config)


def main(kind: type[C], description: str | None, train: Callable[[C], object]) -> None:
    """`run` one of the trainers that fit a network."""
    run(kind, recipes.TRAINERS[kind], description, train)


def _chosen(kind: type[NetworkConfig], saved: dict[str, Any]) -> dict[str, Any]:
    """Reduce a run's settings to the flags that made it, so that another --preset still has an effect."""
    recipe = {name: saved[name] for name in ("env", "preset") if name in saved}
    defaults = recipes.configure(kind, **recipe)
    return recipe | {name: value for name, value in saved.items() if value != getattr(defaults, name)}
