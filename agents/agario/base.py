"""The base class of Agario's bots."""

from agents.scripted import CompiledBot
from envs.agario.state import Sight
from envs.core.errors import InputError


class AgarioBot(CompiledBot):
    def check(self, sight: Sight) -> None:
        super().check(sight)
        if (players := sight.counts.shape[1]) != self.scenario.seats:
            raise InputError(f"the bot was made for {self.scenario.spec} and is shown {players} players")
