"""The base class of Snake Master's bots."""

from agents.scripted import CompiledBot
from envs.core.errors import InputError
from envs.snake.state import Sight, board_cells


class SnakeBot(CompiledBot):
    def check(self, sight: Sight) -> None:
        super().check(sight)
        config = self.scenario.config
        fits = (
            isinstance(sight, Sight)
            and sight.board.shape[1] == board_cells(config)
            and sight.players.shape[1] <= config.players
        )
        if not fits:
            raise InputError(f"the bot was made for {self.scenario.spec}, and not for these games")
