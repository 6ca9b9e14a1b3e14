"""What the bot remembers. It knows ants only by cell, as the contest's messages give them no ids."""

from typing import NamedTuple

import numpy as np

from agents.ants.expert.plan import Plan
from envs.ants import bits
from envs.ants.state import ENEMIES, STAY, VISIBLE, Sight
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.stored import stored_as

# The planes of `Memory.cells`. The first two hold the last turn in which a cell was seen and in which an
# enemy was thought to be on it, or NEVER.
SEEN, FOE_SEEN = range(2)
# Two planes: the last even and the last odd turn at whose start a scout was expected here.
SCOUTED = 2
_PLANES = 4

NEVER = -1


@stored_as("turns cells")
class Memory(NamedTuple):
    """The first two axes are the game and the player."""

    turns: Array
    """The turn in which the memory was last updated, or `NEVER`."""
    cells: Array
    """The planes that are named above, by cell number."""


def new_memory(games: int, players: int, cells: int) -> Memory:
    return Memory(
        np.full((games, players), NEVER), np.full((games, players, _PLANES, cells), NEVER, np.int16)
    )


@kernel
def forget(memory: Memory, game: int, player: int) -> None:
    memory.turns[game, player] = NEVER
    memory.cells[game, player] = NEVER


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
        foe_seen[enemy.y * size.cols + enemy.x] = turn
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
