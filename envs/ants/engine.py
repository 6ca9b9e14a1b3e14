"""The functions of `envs.core.game.Engine` for Ants. A unit is an ant, and the rules are in `rules/`."""

from envs.ants import state
from envs.ants.config import Config
from envs.ants.rules import ending, opening, orders, rewards, turn
from envs.ants.state import ALIVE, State
from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import kernel
from envs.core.wire import NO_ANSWER


def seats(config: Config) -> int:
    return config.players


@kernel
def slots_needed(state: State, game: int) -> int:
    return state.games[game].slots_needed


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    return state.colonies[game, player].slots


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    ant = state.ants[game, player, slot]
    return ant.id if ant.status == ALIVE else NO_UNIT


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].silent = True
    else:
        orders.give_order(state, game, player, slot, action)


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].turn


new_state, sight, must_act = state.new_state, state.sight, defaults.must_act
reset, mask, play = opening.new_game, orders.legal_orders, turn.play_turn
gain, bonus = rewards.gain, rewards.bonus
potential, player_potential = rewards.potential, rewards.player_potential
is_over, is_time_up, score, rank = ending.is_over, ending.is_time_up, ending.score, ending.rank
