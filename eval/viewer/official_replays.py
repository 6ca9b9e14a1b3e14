"""Open a replay that a contest's own engine wrote, in any game."""

from pathlib import Path

import envs
from envs.core.errors import InputError
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from eval.viewer.replay import SUFFIX


def read(path: Path, spec: str | None = None) -> tuple[Scenario, Recording]:
    """Read a contest's replay.

    Args:
        path: The file.
        spec: The scenario whose format the file is in. By default the file's suffix decides.

    Returns:
        The scenario with the recorded game's settings, and the recording.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such replay file")
    scenario = envs.scenario(spec) if spec else _by_suffix(path)
    if scenario.game.replays is None:
        raise InputError(f"{scenario.name} has no replay format of its own")
    if scenario.game.lone_unit:
        raise InputError(f"{scenario.name} has one unit, and cannot show a contest's game: leave out --env")
    recording = scenario.game.replays.read(path)
    return scenario.with_config(recording.config), recording


def _by_suffix(path: Path) -> Scenario:
    suffixes = [SUFFIX]
    for scenario in map(envs.scenario, envs.registry.names()):
        if (replays := scenario.game.replays) and not scenario.game.lone_unit:
            if replays.suffix in map(str.lower, path.suffixes):
                return scenario
            suffixes.append(replays.suffix)
    raise InputError(
        f"{path} does not end in {', '.join(suffixes)}: rename it, or in eval.watch name its game with --env"
    )
