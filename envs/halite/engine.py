"""`halite`: whole fleets, as an `envs.core.game.Engine`.

A player's unit 0 is its shipyard, and the ship in slot s of the state is its unit s + 1.
"""

from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, kernel
from envs.core.wire import NO_ANSWER
from envs.halite import solo_engine
from envs.halite import state as arrays
from envs.halite.config import FleetConfig
from envs.halite.features import units
from envs.halite.rules import ending, orders
from envs.halite.rules import turn as rules
from envs.halite.state import AFLOAT, CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State


def seats(config: FleetConfig) -> int:
    return config.players


new_state = arrays.new_state
reset = rules.new_game


def sight(state: State) -> State:
    return state._replace(ships=state.ships.view(units.Ships))


@kernel
def slots_needed(state: State, game: int) -> int:
    return FIRST_SHIP + rules.slots_needed(state, game)


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    return FIRST_SHIP + state.players[game, player].slots


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    if slot == SHIPYARD:
        return player
    ship = state.ships[game, player, slot - FIRST_SHIP]
    return state.players.shape[1] + ship.id if ship.status == AFLOAT else NO_UNIT


must_act = defaults.must_act


@kernel
def mask(sight: State, game: int, player: int, slot: int, out: Array) -> None:
    moves = constructs = spawns = False
    if slot == SHIPYARD:
        spawns = sight.players[game, player].spawns or orders.can_spawn(sight, game, player)
    else:
        ship = sight.ships[game, player, slot - FIRST_SHIP]
        moves = orders.can_move(sight, game, ship)
        constructs = ship.order == CONSTRUCT or orders.can_construct(sight, game, player, ship)
    for direction in range(STAY):
        out[direction] = moves
    out[STAY], out[CONSTRUCT], out[SPAWN] = True, constructs, spawns


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].at_fault = not state.players[game, player].terminated
    elif slot == SHIPYARD:
        orders.order_shipyard(state, game, player, action)
    else:
        orders.order_ship(state, game, player, state.ships[game, player, slot - FIRST_SHIP], action)


play = rules.play_turn


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    if slot != SHIPYARD:
        return float(state.ships[game, player, slot - FIRST_SHIP].delivered)
    turn, owner = state.games[game].turn, state.players[game, player]
    was_out = owner.out and owner.last_turn_alive < turn
    return 0.0 if was_out else float(score(state, game, player) - owner.before)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    if slot != SHIPYARD:
        return float(state.ships[game, player, slot - FIRST_SHIP].cargo)
    cargo = 0.0
    for index in range(state.players[game, player].slots):
        cargo += state.ships[game, player, index].cargo
    return cargo


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    return potential(state, game, player, SHIPYARD)


is_over = solo_engine.is_over
is_time_up = solo_engine.is_time_up
turns = solo_engine.turns
score = ending.score
rank = ending.rank
