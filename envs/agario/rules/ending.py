"""When a game ends, and who wins it."""

from envs.agario.state import State
from envs.core.kernel import kernel
from envs.core.ranks import rank_among


@kernel
def check_end(state: State, game: int) -> None:
    """End the game at the tick limit, or when the only survivor leads all its opponents.

    A player without opponents plays to the tick limit.
    """
    progress, seats = state.games[game], state.players.shape[1]
    survivor = state.players[game, state.fragments[game, 0].owner]
    beaten = 0
    for other in range(seats if survivor.fragments == progress.fragments else 0):
        beaten += state.players[game, other].score < survivor.score
    progress.over = progress.tick >= state.rules[game].ticks or 0 < beaten == seats - 1


@kernel
def is_over(state: State, game: int) -> bool:
    return state.games[game].over


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].tick >= state.rules[game].ticks


@kernel
def score(state: State, game: int, player: int) -> int:
    return state.players[game, player].score


@kernel
def rank(state: State, game: int, player: int) -> int:
    return rank_among(state.players[game]["score"], player)
