"""The bonus `split_cost`: the game's own bonuses, and a charge for splitting too early.

Only the new half bears the loss of such a split, so a learner without advice needs the charge to avoid it.
"""

from envs.core.kernel import Array, Record, kernel
from envs.snake import engine
from envs.snake.config import FIT_TO_SPLIT
from envs.snake.state import HALVED, State


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    rules, snake = state.rules[game], state.snakes[game, player, slot]
    if snake.event != HALVED:
        return engine.bonus(state, game, player, slot)
    if snake.length - snake.gain >= FIT_TO_SPLIT // 2:  # its length before it hungered
        return float(rules.split_bonus)
    return -float(rules.split_bonus) if _can_move(rules, state.board[game], snake.cell) else 0.0


@kernel
def _can_move(rules: Record, board: Array, cell: int) -> bool:
    return max(board[cell - 1], board[cell + 1], board[cell - rules.stride], board[cell + rules.stride]) > 0
