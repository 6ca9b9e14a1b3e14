"""The check that Agario's bots make before their kernels, which test no bounds."""

from agents.scripted import check_started
from envs.agario.state import Sight
from envs.core.errors import InputError
from envs.core.scenario import Scenario


def check_sight(sight: Sight, scenario: Scenario, games: int) -> None:
    """Raise `InputError` for a sight with more games or other players than the bot has memory for."""
    count, players = sight.counts.shape
    check_started(count, games)
    if players != scenario.seats:
        raise InputError(f"the bot was made for {scenario.spec} and is shown {players} players")
