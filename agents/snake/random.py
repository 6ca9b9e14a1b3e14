"""The bot `random`, which is the original's random policy."""

from dataclasses import dataclass
from typing import Annotated

from agents.snake.base import SnakeBot
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled
from envs.core.rng import below
from envs.core.rows import Rows
from envs.core.settings import between
from envs.snake.state import MOVES, SPLIT, Sight


class RandomBot(SnakeBot):
    """Splits a long snake, and gives any other snake a random move, whether or not it is blocked."""

    @dataclass(frozen=True)
    class Parameters:
        split_above: Annotated[int, between(1, 100_000)] = 8
        """A snake with more segments than this splits."""

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        _decide(sight.snakes, rows.info, self.parameters, actions)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        split, move = Explanation("split: too long"), Explanation("a random move, blocked or not")
        return [split if action == SPLIT else move for action in actions]


@Compiled
def _decide(snakes: Array, rows: Array, parameters: Array, actions: Array) -> None:
    for index, row in enumerate(rows):
        is_long = snakes[row.game, row.player, row.slot].length > parameters[row.game].split_above
        actions[index] = SPLIT if is_long else below(row.dice, MOVES)
