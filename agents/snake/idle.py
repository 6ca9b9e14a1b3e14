"""The bot `idle`, whose snakes never move."""

from dataclasses import dataclass

from agents.snake.base import SnakeBot
from envs.core.agent import Explanation
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.snake.state import SPLIT, Sight


class IdleBot(SnakeBot):
    """Always splits, which is the only action that never moves a snake."""

    @dataclass(frozen=True)
    class Parameters:
        pass

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        actions[:] = SPLIT

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        return [Explanation("split: no other action is sure to stand still")] * len(rows)
