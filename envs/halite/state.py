"""The arrays that hold Halite games."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, record
from envs.core.stored import stored_as
from envs.halite.config import Config

# A ship's orders. The first four are the directions of `envs.core.grid`.
STAY, CONSTRUCT, SPAWN = 4, 5, 6
SHIPYARD, FIRST_SHIP = range(2)

# A ship slot. The last three last until the next turn begins, then the slot is free.
FREE, AFLOAT, SUNK, CONVERTED, FORFEITED = range(5)

NOBODY = -1

WORD = 64
"""Cells in a word of bits."""

RULES = record(
    width=np.int32,
    height=np.int32,
    turn_limit=np.int32,
    max_cargo=np.int32,
    move_cost_ratio=np.int32,
    extract_ratio=np.int32,
    ship_cost=np.int32,
    dropoff_cost=np.int32,
    inspired_move_cost_ratio=np.int32,
    inspired_extract_ratio=np.int32,
    inspiration_radius=np.int32,
    inspiration_ships=np.int32,
    inspiration=np.bool_,
    inspired_bonus=np.float64,
    starting_bank=np.int32,
    tile_columns=np.int32,
    tile_rows=np.int32,
    min_peak=np.int32,
    max_peak=np.int32,
    persistence=np.float64,
    noise_power=np.float64,
    field_power=np.float64,
)
GAME = record(
    halite=np.int64,  # on the whole map
    turn=np.int32,  # turns played
    ships=np.int32,  # afloat
    next_ship=np.int32,
    dropoffs=np.int32,
    touched=np.int32,
    finished=np.bool_,
)
CELL = record(
    halite=np.int32,
    ships=np.int8,  # more than one only between moves and collisions
    ship_owner=np.int8,  # meaningful while `ships` is 1
    owner=np.int8,  # of the structure
)
PLAYER = record(
    bank=np.int64,
    deposited=np.int64,
    recorded=np.int64,  # the score as last recorded
    before=np.int64,  # the same a turn earlier
    tie_break=np.int64,
    x=np.int32,  # of the shipyard
    y=np.int32,
    ships=np.int32,  # afloat
    slots=np.int32,  # one more than the last slot that is not free
    last_turn_alive=np.int32,
    lead=np.int8,  # how many players it leads, going by the latest recorded scores that differ
    next_lead=np.int8,
    last_lead=np.int8,  # in its last turn alive
    constructs=np.int32,  # ordered for this turn
    spawns=np.bool_,  # ordered for this turn
    has_ordered=np.bool_,  # some of its units have their orders for this turn
    at_fault=np.bool_,  # in this turn
    terminated=np.bool_,
    out=np.bool_,
)
SHIP = record(
    id=np.int32,
    x=np.int32,
    y=np.int32,
    cargo=np.int32,
    delivered=np.int32,  # to its own player in the last turn, less the price if it became a dropoff
    sequence=np.int32,  # the place of a construct order among its player's
    status=np.int8,
    order=np.int8,
    inspired=np.bool_,  # for the next turn
    busy=np.bool_,  # it moved or was spawned in this turn, so it cannot mine
)
PLACE = record(x=np.int16, y=np.int16)


@stored_as("rules games cells players ships dropoffs touched rivalry")
class State(NamedTuple):
    """Each array's first axis is the game. Halite hides nothing, so this is also every player's sight."""

    rules: Array
    games: Array
    cells: Array
    """By y and x."""
    players: Array
    ships: Array
    """By player and slot."""
    dropoffs: Array
    """Places, by dropoff id."""
    touched: Array
    """The places that the last turn mined, built on, crashed on or unloaded at. They may repeat."""
    rivalry: Array
    """See `envs.halite.rules.inspiration`."""


def new_state(config: Config, games: int, slots: int) -> State:
    values = asdict(config) | {"turn_limit": config.turn_limit}
    values["tile_columns"], values["tile_rows"] = config.tiles
    rules = np.array([tuple(values[name] for name in RULES.names or ())], RULES)
    depth = max(1, config.inspiration_ships * config.inspiration)
    return State(
        rules=rules.repeat(games),
        games=np.zeros(games, GAME),
        cells=np.zeros((games, config.height, config.width), CELL),
        players=np.zeros((games, config.players), PLAYER),
        ships=np.zeros((games, config.players, slots), SHIP),
        dropoffs=np.zeros((games, config.players * slots), PLACE),
        touched=np.zeros((games, config.players * slots), PLACE),
        rivalry=np.zeros((games, config.players, config.height, -(-config.width // WORD), depth), np.uint64),
    )


def afloat(state: State, game: int, owner: int) -> Array:
    ships = state.ships[game, owner, : state.players["slots"][game, owner]]
    return ships[ships["status"] == AFLOAT]


def touched_cells(state: State, game: int) -> list[tuple[int, int, int]]:
    """The x, y and halite of the cells that the last turn touched."""
    halite = state.cells["halite"][game]
    places = dict.fromkeys(state.touched[game, : state.games["touched"][game]].tolist())
    return [(x, y, int(halite[y, x])) for x, y in places]
