"""The command line of the training commands, on top of `eval.cli.command`."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from eval.cli import command
from eval.cli.config_file import Settings
from train.config import NetworkConfig, RunConfig

C = TypeVar("C", bound=RunConfig)

_OUR_TRAINERS = Path(__file__).resolve().parents[1]
_DEFAULTS_HELP = "These defaults change with --env, --reward, --preset and --init: add them to see theirs."


def parse(kind: type[C], description: str | None) -> C:
    """Return the config that `sys.argv` describes, or print the help or one line on an error and exit.

    A network's flags are parsed twice, because a few of them decide the defaults of the others.
    """
    with command.reporting_errors():
        if has_recipes := issubclass(kind, NetworkConfig):
            description = f"{description}\n{_DEFAULTS_HELP}"
        args = _with_mix(sys.argv[1:]) if has_recipes else sys.argv[1:]
        line = command.CommandLine[Any](kind, f"train.{kind.TRAINER}", description, args)
        line.program = shlex.join(program_words(kind, users_copy(kind, sys.argv[0])))
        config = line.parse(may_help=not has_recipes or "resume" in line.named)

        from train import recipes  # only now, so that a misspelt flag is answered at once
        from train.config.stored import resumed_config

        if config.resume is not None:
            return resumed_config(config, config.resume, line.named)
        is_of_run = line.file.is_of_run
        if has_recipes:
            # Of a run's file, keep only the flags that made it, so that another --preset has an effect.
            if is_of_run:
                line.file = Settings(recipes.flags_of(kind(**line.file.values)))
                config = line.parse(may_help=False)
            decisive = {name: getattr(config, name) for name in recipes.DECISIVE if name in line.named}
            defaults = recipes.configure(line.kind, **decisive)
            config = recipes.as_applied(
                replace(line.parse(defaults), env=defaults.env, preset=defaults.preset)
            )
        recipes.check_used(config, line.flagged if is_of_run else line.named)
        return config


def _with_mix(args: list[str]) -> list[str]:
    """Read `--env A B` as `--env A --mix B`."""
    for at, (flag, _, third) in enumerate(zip(args, args[1:], args[2:], strict=False)):
        if flag == "--env" and not third.startswith("-"):
            return [*args[: at + 2], "--mix", *args[at + 2 :]]
    return args


def run(config: C, train: Callable[[C], object]) -> None:
    """Call `train`, and turn bad input and Ctrl-C into one line and an exit status."""
    with command.reporting_errors():
        train(config)


def main(kind: type[C], description: str | None, train: Callable[[C], object]) -> None:
    run(parse(kind, description), train)


def users_copy(kind: type[RunConfig], script: str | None) -> Path | None:
    """Return the shortest path to a trainer's file, unless that file is our own."""
    if not script or (path := Path(script)).resolve() == _OUR_TRAINERS / f"{kind.TRAINER}.py":
        return None
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def program_words(kind: type[RunConfig], copy: Path | None) -> list[str]:
    """Return the words that start a trainer, or a user's copy of it."""
    return ["python", str(copy)] if copy else ["python", "-m", f"train.{kind.TRAINER}"]
