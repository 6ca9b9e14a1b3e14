"""Vindinium as an `envs.core.game.Engine`. A player's one unit is its hero, through all its deaths."""

from envs.core import defaults
from envs.core.kernel import Array, kernel
from envs.core.kernel.arrays import prefetch
from envs.core.kernel.indices import as_index, signed
from envs.vindinium import state as arrays
from envs.vindinium.boards import HEROES
from envs.vindinium.config import Config
from envs.vindinium.rules import ending, opening, turn
from envs.vindinium.state import STAY, State, after, mover

SEATS = HEROES

HORIZON = 30
"""The rounds for which a hero may expect to keep a mine."""


def seats(config: Config) -> int:
    return SEATS


new_state = arrays.new_state
sight = defaults.sight
reset = opening.new_game
play = turn.play_turn
is_over, is_time_up, score, rank = ending.is_over, ending.is_time_up, ending.score, ending.rank
slots_needed, slots_used, unit_id = defaults.slots_needed, defaults.slots_used, defaults.unit_id


@kernel
def must_act(state: State, game: int, player: int, slot: int) -> bool:
    return state.games[game].rounds | (player == mover(state, game))


@kernel
def mask(sight: State, game: int, player: int, slot: int, out: Array) -> None:
    bits = 0
    for direction in range(STAY):  # all before the first store, after which the heroes would be read again
        bits |= turn.can_act(sight, game, player, direction) << direction
    for direction in range(STAY):
        out[direction] = bits >> direction & 1
    out[STAY] = True


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    state.heroes[game, player].order = action
    # The boards of a batch do not fit the fastest cache: prefetch the rows that the next game reads.
    following = as_index(min(game + 1, len(state.games) - 1))
    for offset in range(2):
        at = following * state.tiles.shape[1] + signed(state.heroes[following, after(player, offset)].cell)
        prefetch(state.tiles, at - state.games[game].stride)
        prefetch(state.tiles, at + state.games[game].stride)


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    """The hero's change in gold in the last step."""
    return float(state.heroes[game, player].earned)


@kernel
def _worth_of_a_mine(state: State, game: int) -> float:
    return min(HORIZON, (state.games[game].limit - state.games[game].turn) / HEROES)


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    """The worth of the mines that the other heroes lost, less that of those they won, divided by three."""
    heroes = state.heroes[game]
    lost = heroes[player].mines - heroes[player].mines_before
    for index in range(HEROES):
        lost += heroes[index].mines_before - heroes[index].mines
    return lost * _worth_of_a_mine(state, game) / (HEROES - 1) if lost else 0.0


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """The worth of the hero's mines, and of half as many as its life could pay for."""
    hero = state.heroes[game, player]
    return (hero.mines + hero.life * (0.5 / turn.MINE_DAMAGE)) * _worth_of_a_mine(state, game)


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    return potential(state, game, player, 0)


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].turn
