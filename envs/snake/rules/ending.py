"""When a game is over, and the players' scores and ranks."""

from envs.core.kernel import kernel
from envs.core.ranks import rank_among
from envs.snake.state import State


@kernel
def is_over(state: State, game: int) -> bool:
    """A game ends at its tick limit, or when no snake is left."""
    return is_time_up(state, game) or state.games[game].length == 0


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].tick >= state.rules[game].turns


@kernel
def score(state: State, game: int, player: int) -> int:
    """A player's score is the total length of its living snakes."""
    return state.players[game, player].score


@kernel
def rank(state: State, game: int, player: int) -> int:
    return rank_among(state.players[game]["score"], player)
