"""The scratch space in which one colony's turn is worked out. Cells are numbers, and an ant is its cell."""

from typing import NamedTuple, get_type_hints

import numpy as np

from agents.ants.colony.parameters import FieldParameters, RuleParameters
from envs.ants import bits, state
from envs.ants.features.distances import DistanceMaps
from envs.ants.state import STAY
from envs.core.kernel import Array, kernel, record

TACTICS = record(
    **get_type_hints(RuleParameters) | get_type_hints(FieldParameters), fights=bool, follows_fields=bool
)
"""The parameters of all the bots in one record, so that they share one compilation."""

TASKS = (
    "explore",
    "fetch food",
    "raid a hill",
    "cut off an intruder",
    "join a fight",
    "go to the frontier",
    "climb the field",
    "stand sentry",
)
EXPLORE, FETCH, RAID, GUARD, HUNT, ADVANCE, CLIMB, SENTRY = range(8)
BACKWARDS = -0.3
"""The worth of a step that does not lead to the goal."""

UNDECIDED = -1
HYPOTHESES = STAY + 1
"""All enemies move the same way, or all stay."""
BLOCK, BLOCK_ANTS = 5, 5
MAX_FOES, MAX_HELPERS = 64, 24

CELL = record(
    goal=np.int32,  # of the ant here, if it has one cell for a goal
    task=np.int8,
    order=np.int8,
    fought=np.bool_,  # the minimax gave the order
    has_friend=np.bool_,  # now
    taken=np.bool_,  # by an order
    blocked=np.bool_,  # by water or food
)
CONTACT = record(foes=np.uint64, enemies=np.int64)


class Scratch(NamedTuple):
    cells: Array
    """By cell."""
    values: Array
    """By ant and order: the worth of the move, battles apart."""
    field: Array
    """By cell: the sum of the targets' values."""
    attackers: Array
    """By hypothesis and cell: the enemies in battle range."""
    enemy_cells: Array
    """By hypothesis and enemy: its cell."""
    fighters: Array
    """Ants in the order of their blocks."""
    contacts: Array
    """By hypothesis, for each move of a block's ants and then for each helper: whom it would fight."""
    opponents: Array
    """By hypothesis and foe of the block: the own ants in its range."""
    kill_values: Array
    """By hypothesis and foe, and last for all foes together."""
    indices: Array
    """Rows of small numbers for the search."""


def new_scratch(cells: int) -> Scratch:
    return Scratch(
        np.zeros(cells, CELL),
        np.zeros((cells, STAY + 1)),
        np.zeros(cells),
        np.zeros((HYPOTHESES, cells), np.int16),
        np.zeros((HYPOTHESES, cells), np.int64),
        np.zeros(cells, np.int64),
        np.zeros((HYPOTHESES, BLOCK_ANTS * (STAY + 1) + MAX_HELPERS), CONTACT),
        np.zeros((HYPOTHESES, MAX_FOES), np.int64),
        np.zeros((HYPOTHESES, MAX_FOES + 2)),
        np.zeros((5, MAX_FOES), np.int64),
    )


@kernel
def destination(maps: DistanceMaps, ant: int, order: int) -> int:
    return ant if order == STAY else maps.neighbours[ant, order]


@kernel
def decide(scratch: Scratch, maps: DistanceMaps, ant: int, order: int) -> None:
    scratch.cells[ant].order = order
    scratch.cells[destination(maps, ant, order)].taken = True


@kernel
def clear(scratch: Scratch, maps: DistanceMaps, layers: Array, columns: int, ants: Array) -> None:
    """Prepare the cells that these ants can reach. No other cell's spot is read."""
    for ant in ants:
        for order in range(STAY + 1):
            cell = destination(maps, ant, order)
            entry, x, y = scratch.cells[cell], cell % columns, cell // columns
            entry.blocked = bits.has(layers[state.WATER], x, y) | bits.has(layers[state.FOOD], x, y)
            entry.has_friend, entry.taken = bits.has(layers[state.FRIENDS], x, y), False
        scratch.cells[ant].order, scratch.cells[ant].goal, scratch.cells[ant].fought = UNDECIDED, -1, False
