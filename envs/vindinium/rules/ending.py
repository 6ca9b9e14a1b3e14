"""When a game ends, and who wins it."""

from envs.core.kernel import kernel
from envs.core.ranks import rank_among
from envs.vindinium.state import State


@kernel
def is_over(state: State, game: int) -> bool:
    return state.games[game].finished


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].turn >= state.games[game].limit


@kernel
def score(state: State, game: int, player: int) -> int:
    return state.heroes[game, player].gold


@kernel
def rank(state: State, game: int, player: int) -> int:
    return rank_among(state.heroes[game]["gold"], player)
