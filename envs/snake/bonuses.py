"""Training bonuses: they pay a snake for what its player gains and it does not."""

from envs.core.kernel import Record, kernel, rare_kernel
from envs.snake.config import FIT_TO_SPLIT
from envs.snake.state import ALIVE, ATE, HALVED, State


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    rules, snake = state.rules[game], state.snakes[game, player, slot]
    if snake.deed == HALVED and snake.length >= FIT_TO_SPLIT // 2:
        return float(rules.split_bonus)
    if snake.deed == ATE and _is_among_foes(state, game, player, snake):
        return float(rules.raid_bonus)
    return 0.0


@rare_kernel
def _is_among_foes(state: State, game: int, player: int, snake: Record) -> bool:
    """Whether another player's head is nearer than any other of its own player's, walls aside."""
    stride = state.rules[game].stride
    y, x = divmod(snake.cell, stride)
    own = foe = state.board.shape[1]
    for owner in range(state.players.shape[1]):
        for slot in range(state.players[game, owner].slots):
            other = state.snakes[game, owner, slot]
            if other.status == ALIVE and other.id != snake.id:
                other_y, other_x = divmod(other.cell, stride)
                distance = abs(other_x - x) + abs(other_y - y)
                own, foe = (min(own, distance), foe) if owner == player else (own, min(foe, distance))
    return foe < own
