"""The engine of the scenario `halite`. `envs.core.game.Engine` describes each function.

A player's units are its shipyard, in slot 0, and its ships, from slot 1 on.
"""

from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, kernel
from envs.core.wire import NO_ANSWER
from envs.halite.features import units, worth
from envs.halite.rules import ending, opening, orders, turn
from envs.halite.state import AFLOAT, CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State
from envs.halite.state import new_state as new_state

seats = defaults.seats


reset = opening.new_game


def sight(state: State) -> State:
    """Nothing is hidden. The sight differs only in how `rows.slot` indexes its `ships`."""
    return state._replace(ships=state.ships.view(units.Ships))


@kernel
def slots_needed(state: State, game: int) -> int:
    return FIRST_SHIP + turn.slots_needed(state, game)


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
    """A spawn or a construct that is already ordered stays legal, although the bank has paid for it."""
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


play = turn.play_turn


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    """A ship gains what it delivered, and a shipyard gains the change in its player's score."""
    if slot != SHIPYARD:
        return float(state.ships[game, player, slot - FIRST_SHIP].delivered)
    owner = state.players[game, player]
    was_out = owner.out and owner.last_turn_alive < state.games[game].turn
    return 0.0 if was_out else float(score(state, game, player) - owner.before)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """A ship's potential is its cargo, and a shipyard's is that of its whole fleet."""
    if slot == SHIPYARD:
        return player_potential(state, game, player)
    return float(state.ships[game, player, slot - FIRST_SHIP].cargo)


bonus = worth.bonus


@kernel
def own_gain(state: State, game: int, player: int, slot: int) -> float:
    """A shipyard only pays for its ships. The income of a whole fleet would drown that one decision."""
    return -float(worth.spent(state, game, player)) if slot == SHIPYARD else gain(state, game, player, slot)


@kernel
def own_potential(state: State, game: int, player: int, slot: int) -> float:
    return 0.0 if slot == SHIPYARD else float(state.ships[game, player, slot - FIRST_SHIP].cargo)


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    cargo = 0.0
    for ship in state.ships[game, player, : state.players[game, player].slots]:
        cargo += ship.cargo
    return cargo


is_over = ending.is_over
is_time_up = ending.is_time_up
turns = ending.turns
score = ending.score
rank = ending.rank
