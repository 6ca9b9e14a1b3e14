"""The check before a bot's kernels, which index its memory by what the sight holds."""

from agents.sights import check_started
from envs.agario.state import Sight
from envs.core.errors import InputError
from envs.core.scenario import Scenario


def check_sight(sight: Sight, scenario: Scenario, games: int) -> None:
    """Refuse games other than those that a bot was made and started for."""
    count, players = sight.counts.shape
    check_started(count, games)
    if players != scenario.seats:
        raise InputError(f"the bot was made for {scenario.spec} and is shown {players} players")
