"""The scratch space in which one player's turn is planned. An ant is named by the number of its cell."""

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
"""The parameters of all three bots in one record, so that the bots share one compiled function."""

EXPLORE, FETCH, RAID, GUARD, HUNT, ADVANCE, CLIMB, SENTRY = range(8)
BACKWARDS = -0.3
"""The value of a step that does not lead to the ant's goal. A step that does has the value 1."""

UNDECIDED = -1
HYPOTHESES = STAY + 1
"""The number of guesses about the enemies: all move in the same one of four directions, or all stay."""
BLOCK, BLOCK_ANTS = 5, 5
MAX_FOES, MAX_HELPERS = 64, 24

CELL = record(
    goal=np.int32,  # the cell that the ant here is heading for, or -1 if its goal is no single cell
    task=np.int8,  # its task, from EXPLORE to SENTRY
    order=np.int8,  # its order, or UNDECIDED
    fought=np.bool_,  # whether the minimax search gives it its order
    has_friend=np.bool_,  # whether an own ant stands here now
    taken=np.bool_,  # whether an order already leads here
    blocked=np.bool_,  # whether water or food is here
)
CONTACT = record(
    foes=np.uint64,  # a bit for each of the group's foes that would be in battle range
    enemies=np.int64,  # the number of all enemies that would be in battle range
)


class Scratch(NamedTuple):
    """The arrays of the planner. `minimax.py` explains groups, foes and helpers."""

    cells: Array
    """A `CELL` record for each cell."""
    values: Array
    """By ant and order, the value of the move if there were no battles."""
    wishes: Array
    """By ant and order, the value of the move for the ant's task alone, which the explanations need."""
    field: Array
    """By cell, the value field of the bot `field`."""
    attackers: Array
    """By hypothesis and cell, the number of enemies in battle range."""
    enemy_cells: Array
    """By hypothesis and enemy, the cell that the enemy moves to."""
    fighters: Array
    """The ants that could come under attack, sorted by block."""
    contacts: Array
    """By hypothesis, a `CONTACT` record for each move of the group's ants, and then for each helper."""
    opponents: Array
    """By hypothesis and foe, the number of own ants in the foe's range."""
    kill_values: Array
    """By hypothesis, the value of killing each foe, followed by two sums over the foes."""
    indices: Array
    """Five short lists of indices for the search."""


def new_scratch(cells: int) -> Scratch:
    return Scratch(
        np.zeros(cells, CELL),
        np.zeros((cells, STAY + 1)),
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
    """Return the cell that an order takes an ant to."""
    return ant if order == STAY else maps.neighbours[ant, order]


@kernel
def decide(scratch: Scratch, maps: DistanceMaps, ant: int, order: int) -> None:
    """Give an ant its order, and reserve the cell that it leads to."""
    scratch.cells[ant].order = order
    scratch.cells[destination(maps, ant, order)].taken = True


@kernel
def clear(scratch: Scratch, maps: DistanceMaps, layers: Array, columns: int, ants: Array) -> None:
    """Reset the records of the cells that these ants can reach. The planner reads no other cell's record."""
    for ant in ants:
        for order in range(STAY + 1):
            cell = destination(maps, ant, order)
            entry, x, y = scratch.cells[cell], cell % columns, cell // columns
            entry.blocked = bits.has(layers[state.WATER], x, y) | bits.has(layers[state.FOOD], x, y)
            entry.has_friend, entry.taken = bits.has(layers[state.FRIENDS], x, y), False
        scratch.cells[ant].order, scratch.cells[ant].goal, scratch.cells[ant].fought = UNDECIDED, -1, False
