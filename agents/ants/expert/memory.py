"""What the bot remembers. It knows ants only by cell, as the contest's messages give them no ids."""

from typing import NamedTuple

import numpy as np

from agents.ants.expert.plan import Plan
from envs.ants import bits
from envs.ants.features.distances import cell_at
from envs.ants.state import ENEMIES, FRIENDS, STAY, VISIBLE, Sight
from envs.core.kernel import Array, kernel, rare_kernel, record
from envs.core.stored import stored_as

# The planes of `Memory.cells`. The first two hold the last turn in which a cell was seen and in which an
# enemy was thought to be on it, or NEVER.
SEEN, FOE_SEEN = range(2)
# For how many turns the enemy here has stood still, and a number for the own ants that it faced meanwhile.
STILL, ODDS = range(2, 4)
# The last even and the last odd turn at whose start a scout was expected here.
SCOUTED = 4
# A bit for each orientation in which this cell cannot be a copy of the first own hill, and guessed water.
REFUTED, GUESSED_WATER = range(6, 8)
_PLANES = 8

NEVER = -1
MAX_SYMMETRIES = 12

NOTES = record(
    turn=np.int64,  # the turn in which the memory was last updated
    tried=np.int64,  # how many candidates for a symmetry have been tried
    symmetries=np.int64,  # the number of symmetries that are believed
    copies=(np.int64, MAX_SYMMETRIES),  # for each, the cell to which it carries the first own hill
    orientations=(np.int64, MAX_SYMMETRIES),  # and its orientation
)


@stored_as("notes cells")
class Memory(NamedTuple):
    """The first two axes are the game and the player."""

    notes: Array
    """`NOTES` records."""
    cells: Array
    """The planes that are named above, by cell number."""


def new_memory(games: int, players: int, cells: int) -> Memory:
    memory = Memory(np.zeros((games, players), NOTES), np.zeros((games, players, _PLANES, cells), np.int16))
    memory.notes["turn"] = np.iinfo(np.int64).max  # any turn is earlier, and so begins a new game
    return memory


@kernel
def forget(memory: Memory, game: int, player: int) -> None:
    notes, cells = memory.notes[game, player], memory.cells[game, player]
    notes.turn, notes.tried, notes.symmetries = NEVER, 0, 0
    cells[:] = 0
    cells[SEEN] = cells[FOE_SEEN] = cells[SCOUTED] = cells[SCOUTED + 1] = NEVER


@rare_kernel
def remember(sight: Sight, plan: Plan, cells: Array, game: int, player: int) -> None:
    """Take in a new turn."""
    size, colony, layers = sight.rules[game], sight.colonies[game, player], sight.layers[game, player]
    seen, foe_seen, turn = cells[SEEN], cells[FOE_SEEN], colony.turn
    visible = plan.queue[: bits.list_cells(layers[VISIBLE], size.cols, plan.queue)]
    for cell in visible:
        seen[cell] = turn
    for dead in sight.sightings[game, player, colony.enemies : colony.enemies + colony.dead]:
        for order in range(STAY + 1):
            cell = plan.neighbours[dead.y * size.cols + dead.x, order]
            foe_seen[cell] = NEVER if dead.owner else foe_seen[cell]
    for enemy in sight.sightings[game, player, : colony.enemies]:
        cell, odds = enemy.y * size.cols + enemy.x, 0
        for near in plan.approaches:
            at = cell_at(size.rows, size.cols, enemy.x + near.dx, enemy.y + near.dy)
            odds += bits.has(layers[FRIENDS], at % size.cols, at // size.cols) * (1 if near.moves > 1 else 16)
        is_still = turn > 0 and foe_seen[cell] == turn - 1 and cells[ODDS, cell] == odds
        cells[STILL, cell], cells[ODDS, cell] = cells[STILL, cell] + 1 if is_still else 0, odds
        foe_seen[cell] = turn
    for cell in visible:
        if NEVER < foe_seen[cell] < turn:
            if foe_seen[cell] == turn - 1:
                _follow_into_fog(plan, cells, layers[ENEMIES], size.cols, cell, turn)
            foe_seen[cell] = NEVER


@kernel
def _follow_into_fog(plan: Plan, cells: Array, enemies: Array, columns: int, cell: int, turn: int) -> None:
    """An enemy has left this cell. If it is on none beside it, remember it on one that is out of sight."""
    hidden = NEVER
    for order in range(STAY):
        beside = plan.neighbours[cell, order]
        if bits.has(enemies, beside % columns, beside // columns):
            return
        hidden = beside if cells[SEEN, beside] < turn else hidden
    if hidden != NEVER:
        cells[FOE_SEEN, hidden] = turn - 1
