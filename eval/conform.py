"""Run the conformance tests on a scenario, such as a game or a view of your own.

They play it through the packed batch, Gymnasium, PettingZoo, Stable-Baselines3 and the viewer's files.
Exit status: 0 all pass; 1 some fail; 2 bad input.

Examples:
    python -m eval.conform --env snake
    python -m eval.conform --env halite:players=4 --only 'gymnasium and checker'
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from envs.core.errors import InputError
from envs.core.settings import field_names
from eval.cli import command, extras

if TYPE_CHECKING:
    from envs.core.scenario import Scenario

TURNS, MOST_STEPS = 24, 30
_TRIAL_GAMES = 16


@dataclass(frozen=True)
class ConformConfig:
    env: str = "halite-solo"
    """The scenario, with settings that end its games within 30 steps. A setting `turns` is by default 24."""
    only: str = ""
    """Run the tests whose names match this expression, as pytest's -k takes it."""


def conforms(spec: str, only: str = "") -> bool:
    """Run the tests, which print as pytest does, and return whether all pass."""
    for module in "pytest", "sb3_contrib":
        extras.require(module, "conform", "eval.conform")
    import pytest

    from eval import conformance

    short = _shortened(spec).spec

    class Subject:
        @pytest.fixture
        def spec(self) -> str:
            return short

    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # one test opens a window
    folder = str(Path(conformance.__file__).parent)
    isolated = ["-c", os.devnull, "--rootdir", folder, "-p", "no:cacheprovider"]
    status = pytest.main(
        [folder, *isolated, "-q", "--tb=short", "--disable-warnings", "-k", only], plugins=[Subject()]
    )
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise InputError(f"--only {only!r} matches no test")
    return status == pytest.ExitCode.OK


def _shortened(spec: str) -> "Scenario":
    """The first step also compiles the game, so a fault in a kernel is told once and not by every test."""
    import envs
    from eval.conformance.random_play import play_randomly

    scenario = envs.scenario(spec)
    if "turns" in field_names(scenario.config) and "turns" not in scenario.given:
        scenario = scenario.replace(turns=TURNS)
    batch = envs.batch(scenario.spec, _TRIAL_GAMES, seed=0, autoreset=False)
    play_randomly(batch, MOST_STEPS)
    if batch.live.any():
        raise InputError(f"games of {scenario.spec} last over {MOST_STEPS} steps: shorten them in --env")
    return scenario


def main(config: ConformConfig) -> None:
    if not conforms(config.env, config.only):
        sys.exit(1)


if __name__ == "__main__":
    command.run(ConformConfig, "eval.conform", __doc__, main)
