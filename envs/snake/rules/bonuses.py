"""Training bonuses: they pay a snake for what its player gains and it does not."""

from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.snake.config import FIT_TO_SPLIT, MAX_SIDE
from envs.snake.state import ALIVE, ATE, HALVED, State


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    rules, snake = state.rules[game], state.snakes[game, player, slot]
    if snake.deed == HALVED and snake.length >= FIT_TO_SPLIT // 2:
        return float(rules.split_bonus)
    if snake.deed == ATE and _is_among_foes(
        state.players[game], state.snakes[game], rules.stride, player, snake
    ):
        return float(rules.raid_bonus)
    return 0.0


@rare_kernel
def _is_among_foes(players: Array, snakes: Array, stride: int, player: int, snake: Record) -> bool:
    """Whether another player's head is nearer than any other of its own player's, walls aside."""
    y, x = divmod(snake.cell, stride)
    own = foe = 2 * MAX_SIDE
    for owner in range(len(players)):
        for slot in range(players[owner].slots):
            other = snakes[owner, slot]
            if other.status == ALIVE and other.id != snake.id:
                other_y, other_x = divmod(other.cell, stride)
                distance = abs(other_x - x) + abs(other_y - y)
                own, foe = (min(own, distance), foe) if owner == player else (own, min(foe, distance))
    return foe < own
