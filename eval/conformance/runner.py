"""Run the conformance tests on one scenario, whatever pytest settings the user's folder has."""

import os
from pathlib import Path

import pytest

import envs
from envs.core.errors import InputError
from envs.core.scenario import Scenario
from envs.core.settings import field_names
from eval.conformance.random_play import play_randomly

TURNS, MAX_STEPS = 24, 30
_TRIAL_GAMES = 16


def conforms(spec: str, only: str = "") -> bool:
    """Run the tests, which print as pytest does, and return whether all pass.

    Args:
        spec: The scenario, with settings that end its games within `MAX_STEPS` steps.
        only: An expression that selects tests by name, as pytest's `-k` takes it.
    """
    short = _shortened(spec).spec

    class Fixtures:
        @pytest.fixture
        def spec(self) -> str:
            return short

    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # one test opens a window
    folder = str(Path(__file__).parent)
    isolated = ["-c", os.devnull, "--rootdir", folder, "-p", "no:cacheprovider"]
    status = pytest.main(
        [folder, *isolated, "-q", "--tb=short", "--disable-warnings", "-k", only], [Fixtures()]
    )
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise InputError(f"--only {only!r} matches no test")
    return status == pytest.ExitCode.OK


def _shortened(spec: str) -> Scenario:
    """Return the scenario with short games. Playing some here reports a kernel's error once, not per test."""
    scenario = envs.scenario(spec)
    if "turns" in field_names(scenario.config) and "turns" not in scenario.given:
        scenario = scenario.replace(turns=TURNS)
    batch = envs.batch(scenario.spec, _TRIAL_GAMES, seed=0, autoreset=False)
    play_randomly(batch, MAX_STEPS)
    if batch.live.any():
        raise InputError(f"games of {scenario.spec} last over {MAX_STEPS} steps: shorten them in --env")
    return scenario
