"""The check that a bot makes before its kernels, which test no bounds when they index its arrays."""

from agents.scripted import check_started
from envs.core.errors import InputError
from envs.core.scenario import Scenario
from envs.halite.state import State


def check_sight(sight: State, scenario: Scenario, games: int) -> None:
    """Refuse games other than those that a bot was made and started for."""
    count, height, width = sight.cells.shape
    check_started(count, games)
    players, config = sight.players.shape[1], scenario.config
    if (width, height, players) != (config.width, config.height, scenario.seats):
        raise InputError(
            f"the bot was made for {scenario.spec} and is shown {width}x{height} with {players} players"
        )
