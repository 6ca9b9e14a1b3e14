"""`halite`: whole fleets, as an `envs.core.game.Engine`.

A player's unit 0 is its shipyard, and the ship in slot s of the state is its unit s + 1.
"""

import sys

from envs.core import defaults
from envs.core.game import NO_UNIT, Game
from envs.core.kernel import Array, kernel
from envs.core.wire import NO_ANSWER
from envs.halite import export, orders, render, replay, solo_engine, units, wire
from envs.halite import state as arrays
from envs.halite.config import FleetConfig
from envs.halite.orders import FIRST_SHIP, SHIPYARD, SPAWN
from envs.halite.rules import ending
from envs.halite.rules import turn as rules
from envs.halite.state import AFLOAT, CONSTRUCT, STAY, State
from envs.halite.views import compact, overview, planes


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

GAME = Game(
    config=FleetConfig,
    engine=sys.modules[__name__],
    views={"compact": compact, "planes": planes},
    actions=("north", "south", "east", "west", "stay", "construct", "spawn"),
    scene=render.fleet_scene,
    describe=render.describe_fleets,
    agents="agents.halite:FLEET",
    overview=overview.planes,
    units=units.of_rows,
    score_unit=1000.0,
    map_measure=solo_engine.GAME.map_measure,
    large={"size": 64, "players": 4},
    map_kinds={f"{n}x{n}": {"size": n, "width": n, "height": n} for n in range(32, 65, 8)},
    replays=replay.FORMAT,
    export=export.FLEET,
    wire=wire.FLEET,
)
