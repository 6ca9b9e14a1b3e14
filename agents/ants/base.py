"""The base class of Ants' bots, which plan the turn of one player at a time."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from agents.scripted import CompiledBot
from envs.ants.state import Sight
from envs.core.agent import Explanation
from envs.core.kernel import Array
from envs.core.rows import Rows


class Size(NamedTuple):
    """What decides the shapes of a bot's arrays."""

    players: int
    rows: int
    columns: int
    attackradius2: int


class AntsBot(CompiledBot):
    """Makes its arrays anew if it is shown games of another size than its scenario's, as in a live game."""

    def start(self, games: int) -> None:
        super().start(games)
        config = self.scenario.config
        self._size = Size(config.players, config.shape[0], config.shape[1], config.attackradius2)
        self._allocate()

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        rules = sight.rules[0]
        if (size := Size(sight.colonies.shape[1], rules.rows, rules.cols, rules.attackradius2)) != self._size:
            self._size = size
            self._allocate()
        self._decide(sight, rows, actions)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        explanations = []
        for game, player in dict.fromkeys(zip(rows.game.tolist(), rows.player.tolist(), strict=True)):
            own = rows[(rows.game == game) & (rows.player == player)]
            self.act(sight, own)  # the scratch space holds one player's plan at a time
            explanations += self._reasons(game, player, sight.ants[game, player, own.slot])
        return explanations

    @abstractmethod
    def _allocate(self) -> None:
        """Make an empty memory and the scratch space, for games of `_size`."""

    @abstractmethod
    def _decide(self, sight: Sight, rows: Rows, actions: Array) -> None:
        """Plan for each player in `rows`, and write each row's order into `actions`."""

    @abstractmethod
    def _reasons(self, game: int, player: int, ants: Array) -> list[Explanation]:
        """Explain the orders of some ants, given by the sight's records, in the plan that was made last."""
