"""The functions of `envs.core.game.Engine` for Snake Master. A unit is a snake, and the rules are in
`rules/`.
"""

from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, kernel
from envs.snake import state
from envs.snake.config import Config
from envs.snake.rules import ending, opening, rewards, turn
from envs.snake.state import ALIVE, SPLIT, Sight, State

HIDES_TIME = True


def seats(config: Config) -> int:
    return config.players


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
def turns(state: State, game: int) -> int:
    return state.games[game].tick


new_state, sight, must_act = state.new_state, state.sight, defaults.must_act
reset, play = opening.new_game, turn.play_turn
gain, bonus = rewards.gain, rewards.bonus
potential, player_potential = rewards.potential, rewards.player_potential
is_over, is_time_up, score, rank = ending.is_over, ending.is_time_up, ending.score, ending.rank
