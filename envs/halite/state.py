"""The arrays that hold a batch of Halite games, and the constants that they contain."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.arrays import copy_into
from envs.core.kernel.indices import as_index
from envs.core.stored import stored_as
from envs.halite.config import Config

STAY, CONSTRUCT, SPAWN = 4, 5, 6
"""The actions after the four directions of `envs.core.grid`. A ship's `order` is any action but `SPAWN`."""

SHIPYARD, FIRST_SHIP = range(2)
"""The slots of a player's units in `halite`. The unit in slot s is the ship at index `s - FIRST_SHIP`."""

FREE, AFLOAT, SUNK, CONVERTED, FORFEITED = range(5)
"""A ship's `status`. The last three say how a ship ended, and become `FREE` when the next turn begins."""

NOBODY = -1
"""Stands for no player or no ship."""

WORD = 64
"""The number of cells in one word of `State.rivalry`."""

RULES = record(
    width=np.int32,  # the number of columns of the map
    height=np.int32,  # the number of rows of the map
    turn_limit=np.int32,  # the number of turns after which the game ends
    max_cargo=np.int32,  # the halite that a full ship carries
    move_cost_ratio=np.int32,  # a move costs the cell's halite divided by this, rounded down
    extract_ratio=np.int32,  # mining takes the cell's halite divided by this, rounded up
    ship_cost=np.int32,  # the price of a ship
    dropoff_cost=np.int32,  # the price of a dropoff
    inspired_move_cost_ratio=np.int32,  # the `move_cost_ratio` of an inspired ship
    inspired_extract_ratio=np.int32,  # the `extract_ratio` of an inspired ship
    inspiration_radius=np.int32,  # the Manhattan distance within which rival ships inspire
    inspiration_ships=np.int32,  # the number of rival ships that it takes to inspire a ship
    inspiration=np.bool_,  # whether ships can be inspired
    inspired_bonus=np.float64,  # the extra cargo for each halite that an inspired ship mines
    starting_bank=np.int32,  # the halite that each player starts with
    tile_columns=np.int32,  # the number of mirrored tiles across the map
    tile_rows=np.int32,  # the number of mirrored tiles down the map
    min_peak=np.int32,  # the richest cell of a new map holds at least this much
    max_peak=np.int32,  # the richest cell of a new map holds at most this much
    persistence=np.float64,  # the weight of each finer layer of the map's noise
    noise_power=np.float64,  # the power that the map's noise is raised to
    field_power=np.float64,  # the power that the sum of the noise's layers is raised to
)
GAME = record(
    halite=np.int64,  # the halite in all cells of the map
    turn=np.int32,  # the number of turns played
    ships=np.int32,  # the number of ships afloat, of all players
    next_ship=np.int32,  # the id that the next ship will get
    dropoffs=np.int32,  # the number of entries of `dropoffs` that are in use
    touched=np.int32,  # the number of entries of `touched` that are in use
    finished=np.bool_,  # whether the game has ended
)
CELL = record(
    halite=np.int32,  # the halite in the cell
    ships=np.int8,  # the number of ships on the cell, which is 0 or 1 between turns
    ship_owner=np.int8,  # the player that owns that ship; only meaningful while `ships` is 1
    owner=np.int8,  # the player that has a shipyard or a dropoff here, or -1
)
PLAYER = record(
    bank=np.int64,  # the halite that the player can spend
    deposited=np.int64,  # all the halite that has gone into its bank
    recorded=np.int64,  # its score after the last turn
    before=np.int64,  # its score before the last turn
    tie_break=np.int64,  # a number drawn from the seed; the higher one wins a complete tie
    x=np.int32,  # the column of its shipyard
    y=np.int32,  # the row of its shipyard
    ships=np.int32,  # the number of its ships that are afloat
    slots=np.int32,  # the number of its entries of `ships` that may be in use; all later ones are free
    last_turn_alive=np.int32,  # the last turn in which it was in the game
    lead=np.int8,  # the number of players that it leads, going by the latest scores that differ
    next_lead=np.int8,  # scratch for updating `lead`
    last_lead=np.int8,  # its `lead` in its last turn alive
    constructs=np.int32,  # the number of dropoffs that it has ordered for this turn
    spawns=np.bool_,  # whether it has ordered a ship for this turn
    has_ordered=np.bool_,  # whether any of its units has an order for this turn yet
    at_fault=np.bool_,  # whether its contest bot has given a faulty answer for this turn
    terminated=np.bool_,  # whether it was removed from the game for a fault
    out=np.bool_,  # whether it has been left with no ship and too little halite to buy one
)
SHIP = record(
    id=np.int32,  # the ship's number, which is never reused in a game
    x=np.int32,  # its column
    y=np.int32,  # its row
    cargo=np.int32,  # the halite that it carries
    delivered=np.int32,  # what it paid into its own bank in the last turn, less a dropoff's price
    sequence=np.int32,  # how many construct orders its player gave before this ship's in this turn
    status=np.int8,  # 0 free, 1 afloat, 2 sunk, 3 converted to a dropoff, 4 forfeited by a fault
    order=np.int8,  # its action for this turn, which is 4 (stay) until it gets one
    inspired=np.bool_,  # whether it is inspired in the next turn
    busy=np.bool_,  # whether it moved or was spawned in the last turn, and so did not mine
)
POSITION = record(
    x=np.int16,  # the column
    y=np.int16,  # the row
)


@stored_as("rules games cells players ships dropoffs touched rivalry")
class State(NamedTuple):
    """A batch of Halite games. Halite hides nothing, so this is also every player's sight."""

    rules: Array
    """`RULES` records of shape (games,): the settings of each game."""
    games: Array
    """`GAME` records of shape (games,): the turn and the totals of each game."""
    cells: Array
    """`CELL` records of shape (games, height, width): the map."""
    players: Array
    """`PLAYER` records of shape (games, players): each player's bank, shipyard and standing."""
    ships: Array
    """`SHIP` records of shape (games, players, slots). Only those whose `status` is 1 are on the map."""
    dropoffs: Array
    """`POSITION` records of shape (games, players * slots): the dropoffs of all players, by their ids."""
    touched: Array
    """`POSITION` records of shape (games, players * slots): the cells where a ship mined, built, sank or
    unloaded in the last turn. A cell may be listed more than once."""
    rivalry: Array
    """uint64 of shape (games, players, height, words, levels): where a player's ships would be inspired.
    Bit b of `rivalry[game, player, y, word, n]` is set if more than n rival ships are within the inspiration
    radius of the cell in row y and column `64 * word + b`. The last level is the one that inspires."""


def new_state(config: Config, games: int, slots: int) -> State:
    """Allocate `games` empty games, with room for `slots` ships for each player."""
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
        dropoffs=np.zeros((games, config.players * slots), POSITION),
        touched=np.zeros((games, config.players * slots), POSITION),
        rivalry=np.zeros((games, config.players, config.height, -(-config.width // WORD), depth), np.uint64),
    )


def with_slots(state: State, config: Config, slots: int) -> State:
    """Return `state` if it has room for `slots` ships for each player, and otherwise a larger copy."""
    if slots <= state.ships.shape[2]:
        return state
    return copy_into(new_state(config, len(state.games), 2 * slots), state)


@kernel
def cell_of(state: State, game: int, ship: Record) -> Record:
    """Return the cell that a ship is on."""
    return state.cells[game, as_index(ship.y), as_index(ship.x)]


def afloat(state: State, game: int, owner: int) -> Array:
    """Return a copy of the records of a player's ships that are afloat."""
    ships = state.ships[game, owner, : state.players[game, owner].slots]
    return ships[ships["status"] == AFLOAT]


def touched_cells(state: State, game: int) -> list[tuple[int, int, int]]:
    """Return the x, y and halite of each cell that the last turn touched, once each."""
    halite = state.cells["halite"][game]
    positions = dict.fromkeys(state.touched[game, : state.games["touched"][game]].tolist())
    return [(x, y, int(halite[y, x])) for x, y in positions]
