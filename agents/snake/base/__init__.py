"""The base class of Snake Master's bots."""

from agents.scripted import ScriptedBot, check_started
from envs.core.errors import InputError
from envs.snake.state import Sight, board_cells


class SnakeBot(ScriptedBot):
    def check(self, sight: Sight) -> None:
        """Refuse games that do not fit this bot's arrays, because its kernels check no bounds."""
        if not hasattr(self, "parameters"):
            raise InputError("call the bot's start() before act()")
        config = self.scenario.config
        fits = (
            isinstance(sight, Sight)
            and sight.board.shape[1] == board_cells(config)
            and sight.players.shape[1] <= config.players
        )
        if not fits:
            raise InputError(f"the bot was made for {self.scenario.spec}, and not for these games")
        check_started(len(sight.board), len(self.parameters))
