"""The arrays in which the expert plans one fleet's turn. Nothing in them lasts to the next turn.

A cell is named by its index, `y * width + x`.
"""

from typing import NamedTuple

import numpy as np

from agents.halite.expert.matching import Matching, new_matching
from envs.core.grid import DX, DY
from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.indices import as_index, signed
from envs.halite.config import Config
from envs.halite.state import STAY

MINE, SEEK, RETURN, HUNT, BUILD, IDLE = range(6)
"""A ship's tasks. The first two have a cell to mine: its own, or another."""

MOVES = STAY + 1
"""A ship has four steps to choose from, and staying."""

RADIUS = 6
"""The steps within which a ship counts towards the control of a cell."""

BLOCK = 4
"""The side of the squares of cells that the search for a goal can rule out at once."""

LOOKAHEAD = 6
"""The steps along each axis for which a route to a goal is planned."""

_OFFSETS = [*zip(DX, DY, strict=True), (0, 0)] + [
    (dx, dy)
    for steps in range(2, RADIUS + 1)
    for dy in range(-steps, steps + 1)
    for dx in sorted({abs(dy) - steps, steps - abs(dy)})
]
STEPS = np.abs(_OFFSETS).sum(axis=1)
"""The distance of each entry of a row of `Scratch.around`."""

FLEET = record(
    rate=np.float64,  # what one of its ships mines in an average turn
    mean=np.float64,  # the mean halite of a cell
    mean_area=np.float64,  # the mean `area` of a cell
    ship_worth=np.float64,  # what one more ship would add to its lead by the end
    affordable=np.float64,  # the ships that its bank could pay for, beside the planned dropoff
    salvage=np.float64,  # what each halite of a wreck yields to the ships that mine it
    rivalry=np.float64,  # the weight of one rival's gains against its own
    hold=np.float64,  # the cargo of a full ship
    take=np.float64,  # the share of a cell's halite that a turn of mining takes
    burn=np.float64,  # the share of a cell's halite that it costs to leave
    bonus=np.float64,  # the extra cargo for each halite that an inspired ship mines
    player=np.int64,
    width=np.int64,
    height=np.int64,
    turns_left=np.int64,  # including this one
    own=np.int64,  # the number of its ships, which come first in `Scratch.ships`
    ships=np.int64,  # the number of ships of all players
    homes=np.int64,  # the number of its structures, which come first in `Scratch.structures`
    structures=np.int64,  # the number of structures of all players
    site=np.int64,  # the cell of the planned dropoff, or `NOBODY`
    is_funded=np.bool_,  # whether the bank should be able to pay for that dropoff when a ship gets there
    wants_ship=np.bool_,  # whether a ship is worth its price
    saves=np.bool_,  # whether a ship has to wait because of that dropoff
    spawns=np.bool_,  # whether it wants a ship and can pay for it
)
CELL = record(
    halite=np.float64,
    friends=np.float64,  # the own ships and structures nearby, weighted by distance and free room
    rivals=np.float64,  # the same for the other players
    company=np.float64,  # the number of rival ships that are expected within the inspiration radius
    area=np.float64,  # the weighted mean of what the cells around would yield
    now=np.float64,  # what the cell would yield to a ship that is on it
    later=np.float64,  # what it should yield to a ship that comes from afar
    left=np.float64,  # the share of that which no ship has claimed
    gift=np.float64,  # the bonus that rival ships get each turn because of an own ship here
    threat=np.float64,  # how far rival ships outnumber own ones here
    odds=np.float64,  # the chance that a rival ship ends this turn here
    prize=np.float64,  # that ship's cargo, times the odds
    rival_weight=np.float64,  # that ship's part in `rivals`, times the odds
    lightest=np.float64,  # the cargo of the lightest own ship that could end this turn here, or infinity
    home=np.float64,  # the turns to the best structure or the planned dropoff, with their delays
    toll=np.float64,  # what it costs any ship to pass through
    hazard=np.float64,  # what that costs for each halite on board
    way_home=np.float64,  # what the cheapest way home costs a full ship
    steps=np.int16,  # the distance to the nearest own structure
    x=np.int16,
    y=np.int16,
    ship=np.int16,  # the index of the ship on it, or `NOBODY`
    owner=np.int8,  # the player that has a structure here, or `NOBODY`
    is_queued=np.bool_,  # whether it is in `Scratch.queue`
)
SHIP = record(
    cargo=np.float64,
    stake=np.float64,  # its cargo, or 0 if it cannot get home before the end
    weight=np.float64,  # what it adds to the control of its cell
    gain=np.float64,  # what it would mine by staying
    gift=np.float64,  # for a rival ship, the bonus that it can expect in this turn if it is inspired
    need=np.float64,  # what it should still load on this trip
    score=np.float64,  # what its goal yields for each turn that it delays the return
    claimed=np.float64,  # the goal's `left` when the ship chose it
    regrets=(np.float64, MOVES),  # what each move loses against the best way to do its task
    risks=(np.float64, MOVES),  # what each move is expected to gain or lose in a collision
    cell=np.int64,
    goal=np.int64,  # the cell that it heads for
    home=np.int64,  # the nearest structure of its player
    steps=np.int64,  # the distance to that structure
    watchers=np.int64,  # for a rival ship, the own ships within the inspiration radius
    owner=np.int64,
    slot=np.int64,  # its index in `State.ships`
    task=np.int64,
    can_move=np.bool_,
    is_inspired=np.bool_,
    is_settled=np.bool_,  # whether its task is final
)
STRUCTURE = record(
    delay=np.float64,  # the turns that are added to a return there, because its surroundings are poor
    cell=np.int64,
    owner=np.int64,
)
BLOCK_BOUND = record(
    value=np.float64,  # the most that one of its cells yields
    home=np.float64,  # the least `home` of its cells
)
DISTANCE = record(
    control=np.float64,  # the weight of a ship so far away
    company=np.float64,  # the chance that a rival ship so far away will inspire
    present=np.float64,  # the weight of `now` against `later` for a goal so far away
    repeated=np.float64,  # the turns of travel that each further cell is expected to take
    best_rate=np.float64,  # the largest share of a cell that mining there yields for each turn spent
)


class Scratch(NamedTuple):
    fleet: Array
    """One `FLEET` record."""
    cells: Array
    """A `CELL` record for each cell."""
    ships: Array
    """A `SHIP` record for each ship afloat."""
    structures: Array
    """A `STRUCTURE` record for each shipyard and dropoff."""
    blocks: Array
    """`BLOCK_BOUND` records, by row and column."""
    distances: Array
    """A `DISTANCE` record for each number of steps."""
    around: Array
    """uint16 of shape (cells, len(STEPS)): the cells within `RADIUS`. The first five are the moves'."""
    gaps: Array
    """uint8 of shape (2, side, blocks): the steps from each column, and each row, to a block's nearest."""
    planes: Array
    """float64 of shape (2, cells), for sums over the map and for routes."""
    queue: Array
    """uint16 of shape (cells,), for the search of the way home."""
    matching: Matching


def new_scratch(config: Config) -> Scratch:
    width, height = config.width, config.height
    cells = np.zeros(width * height, CELL)
    cells["y"], cells["x"] = y, x = np.divmod(np.arange(len(cells)), width)
    dx, dy = np.array(_OFFSETS).T
    around = (y[:, None] + dy) % height * width + (x[:, None] + dx) % width
    rows, columns, side = -(-height // BLOCK), -(-width // BLOCK), max(width, height)
    gaps = np.zeros((2, side, max(rows, columns)), np.uint8)
    for axis, size in enumerate((width, height)):
        apart = np.abs(np.arange(size)[:, None] - np.arange(size))
        nearest = np.minimum.reduceat(np.minimum(apart, size - apart), np.arange(0, size, BLOCK), axis=1)
        gaps[axis, :size, : nearest.shape[1]] = nearest
    return Scratch(
        fleet=np.zeros(1, FLEET),
        cells=cells,
        ships=np.zeros(len(cells), SHIP),
        structures=np.zeros(len(cells), STRUCTURE),
        blocks=np.zeros((rows, columns), BLOCK_BOUND),
        distances=np.zeros(side + 1, DISTANCE),
        around=around.astype(np.uint16),
        gaps=gaps,
        planes=np.zeros((2, len(cells))),
        queue=np.zeros(len(cells), np.uint16),
        matching=new_matching(len(cells) + 1, MOVES, len(cells)),
    )


@kernel
def apart(fleet: Record, one: Record, other: Record) -> int:
    """Return the steps between two `CELL` records."""
    dx, dy = abs(signed(one.x) - other.x), abs(signed(one.y) - other.y)
    return as_index(min(dx, fleet.width - dx) + min(dy, fleet.height - dy))
