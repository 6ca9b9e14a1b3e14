"""Snake Master as an `envs.core.game.Engine`. A unit is a snake, and the rules are in `rules/`."""

from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.snake import hidden
from envs.snake import state as arrays
from envs.snake.config import FIT_TO_SPLIT, MAX_SIDE
from envs.snake.rules import ending, opening, turn
from envs.snake.state import ALIVE, ATE, HALVED, SPLIT, Sight, State

HIDES_TIME = True


seats, must_act = defaults.seats, defaults.must_act
new_state, sight = arrays.new_state, arrays.sight
reset, play = opening.new_game, turn.play_turn
is_over, is_time_up, score, rank = ending.is_over, ending.is_time_up, ending.score, ending.rank
determinize = hidden.determinize


@kernel
def slots_needed(state: State, game: int) -> int:
    return state.games[game].slots_needed


@kernel
def first_slot(state: State, game: int, player: int) -> int:
    return state.players[game, player].lowest


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    return state.players[game, player].slots


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    snake = state.snakes[game, player, slot]
    return snake.id if snake.status == ALIVE else NO_UNIT


@kernel
def mask(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    """Every action is legal, as on the server. A snake stands still by a blocked move or a failed split."""
    for action in range(SPLIT + 1):
        out[action] = True


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    state.snakes[game, player, slot].command = action


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    """The bonuses pay a snake for what helps its player but not itself: a split, or taking a foe's food."""
    rules, players, snakes = state.rules[game], state.players[game], state.snakes[game]
    snake = snakes[player, slot]
    if snake.event == HALVED and snake.length >= FIT_TO_SPLIT // 2:
        return float(rules.split_bonus)
    if snake.event == ATE and _is_among_foes(players, snakes, rules.stride, player, snake):
        return float(rules.raid_bonus)
    return 0.0


@rare_kernel
def _is_among_foes(players: Array, snakes: Array, stride: int, player: int, snake: Record) -> bool:
    """Return whether another player's head is nearer than any other own head, ignoring walls."""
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


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    """A snake earns 1 for a food, and -1 for a segment that it loses to hunger."""
    return float(state.snakes[game, player, slot].gain)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """A snake's potential is the part of a segment that hunger has not yet taken."""
    return state.snakes[game, player, slot].energy / state.rules[game].energy


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    total = 0.0
    for slot in range(state.players[game, player].slots):
        if state.snakes[game, player, slot].status == ALIVE:
            total += potential(state, game, player, slot)
    return total


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].tick
