"""The base class of Halite's bots."""

from agents.scripted import CompiledBot
from envs.core.errors import InputError
from envs.core.scenario import Scenario
from envs.halite.state import State


class HaliteBot(CompiledBot):
    def check(self, sight: State) -> None:
        super().check(sight)
        check_map(sight, self.scenario)


def check_map(sight: State, scenario: Scenario) -> None:
    """Refuse games of another size or number of players than a bot was made for."""
    (_, height, width), players, config = sight.cells.shape, sight.players.shape[1], scenario.config
    if (width, height, players) != (config.width, config.height, scenario.seats):
        raise InputError(
            f"the bot was made for {scenario.spec} and is shown {width}x{height} with {players} players"
        )
