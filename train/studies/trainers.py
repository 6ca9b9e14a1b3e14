"""The trainers by name, for commands that make many runs."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from envs.core.settings import build
from train import dqn, ga, imitate, ppo, recipes, svm
from train.config import DQNConfig, ImitateConfig, NetworkConfig, PPOConfig
from train.runs.run import CONFIG

TRAINERS: dict[str, tuple[Any, Callable[[Any], Path]]] = {
    "ga": (ga.GAConfig, ga.train),
    "svm": (svm.SvmConfig, svm.train),
    "dqn": (DQNConfig, dqn.train),
    "ppo": (PPOConfig, ppo.train),
    "imitate": (ImitateConfig, imitate.train),
}


def configure(trainer: str, /, **settings: Any) -> Any:
    """The config of a silent run with these flags, which plays no evaluation seed."""
    kind, settings = TRAINERS[trainer][0], settings | {"final_games": 0, "quiet": True}
    if settings.get("selection") == "truncation":  # a search may draw a tournament's size beside it
        settings.pop("tournament", None)
    return recipes.configure(kind, **settings) if issubclass(kind, NetworkConfig) else build(kind, settings)


def complete(trainer: str, config: Any, folder: Path) -> None:
    """Make a run or go on with it, so it may be called again.

    The command has made the folder above. A worker without it would write where nobody reads.
    """
    if not folder.parent.is_dir():
        raise FileNotFoundError(f"a worker cannot see {folder.parent.absolute()}: all nodes must share it")
    kind, train = TRAINERS[trainer]
    if (folder / CONFIG).exists() and (folder / CONFIG).stat().st_size:
        agents = {name: getattr(config, name) for name in kind.AGENTS if hasattr(config, name)}
        train(kind(resume=folder, quiet=True, **agents))
    else:
        train(replace(config, out=folder))
