"""The trainers by name, for the commands that make many runs."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from envs.core.settings import build
from eval.cli import folders
from train import recipes
from train.config import NETWORK_CONFIGS, NetworkConfig, RunConfig
from train.config.ga import GAConfig
from train.config.stored import CONFIG, write_config
from train.config.svm import SvmConfig

CONFIGS: dict[str, Any] = {"ga": GAConfig, "svm": SvmConfig, **NETWORK_CONFIGS}


def configure(trainer: str, /, *, first_defaults: bool = False, **settings: Any) -> Any:
    """Return the config of a quiet run with these flags, which plays no evaluation seed."""
    kind, settings = CONFIGS[trainer], settings | {"final_games": 0, "quiet": True}
    if settings.get("selection") == "truncation":  # a search may draw a tournament's size beside it
        settings.pop("tournament", None)
    if not issubclass(kind, NetworkConfig):
        return build(kind, settings)
    return (recipes.configure_with_first_defaults if first_defaults else recipes.configure)(kind, **settings)


def begin_unchecked(config: RunConfig, folder: Path) -> None:
    """Store a run's config, so that `complete` resumes it even if a new run would be refused its settings."""
    if not _has_begun(folder):
        with folders.claim(folder, config.TRAINER):
            write_config(folder, config)


def complete(config: Any, folder: Path) -> None:
    """Start or resume the run in `folder`, and train it to its end. The parent folder must exist."""
    if not folder.parent.is_dir():  # this worker would write where nobody reads
        raise FileNotFoundError(f"a worker cannot see {folder.parent.absolute()}: all nodes must share it")
    train = import_module(f"train.{config.TRAINER}").train  # a worker that tunes a bot needs no torch
    if _has_begun(folder):
        agents = {name: getattr(config, name) for name in config.AGENTS if hasattr(config, name)}
        train(type(config)(resume=folder, quiet=True, **agents))
    else:
        train(replace(config, out=folder))


def _has_begun(folder: Path) -> bool:
    return (folder / CONFIG).exists() and (folder / CONFIG).stat().st_size > 0
