"""The step that a ship takes. It keeps to the right of way, so it never collides with its own fleet."""

import numpy as np

from agents.halite.rule.scratch import MINE, RETURN, SEEK, Scratch
from envs.core.grid import DX, DY
from envs.core.kernel import Record, kernel
from envs.core.kernel.indices import around, signed
from envs.halite.features.encoding import EMPTY_LOAD, FULL_LOAD, load_of
from envs.halite.features.summaries import MapSummary, own_ships, rival_ships
from envs.halite.state import FIRST_SHIP, NOBODY, STAY, State

_DANGER = 10.0
SAFE = -_DANGER / 2
"""A move into danger has less appeal than this, and any other move has more."""


@kernel
def step(sight: State, scratch: Scratch, game: int, player: int, slot: int, params: Record) -> int:
    """Return the cleared move with the highest appeal, which runs from -1 to 2 and is less in danger."""
    ship, aim = sight.ships[game, player, slot], scratch.aims[slot]
    course = scratch.traffic.courses[game, player, FIRST_SHIP + slot]
    summary, load = scratch.summary, load_of(sight.rules[game], ship.cargo)
    _, height, width = summary.cells.shape
    scores = (aim.north, aim.south, aim.east, aim.west)
    top = max(max(aim.north, aim.south), max(aim.east, aim.west)) + 1e-6
    choice, best = STAY, -np.inf
    for move in range(STAY + 1):
        if not course.cleared >> move & 1:
            continue
        dx, dy = (0, 0) if move == STAY else (DX[move], DY[move])
        x, y = around(ship.x + dx, width), around(ship.y + dy, height)
        halite = summary.cells[game, y, x].halite
        richness = halite / (halite + 200.0)
        if move == STAY:
            appeal = 2.0 if aim.task == MINE else 0.0 if aim.task == RETURN else 0.6 * (course.homeward > 0)
        elif aim.task == RETURN:
            appeal = 1.0 - 0.5 * richness if course.homeward >> move & 1 else -0.5 - 0.5 * richness
        elif aim.task == SEEK:
            appeal = scores[move] / top + 0.01 * richness
        else:
            appeal = 0.5 * richness
        if summary.threats[game, player, y, x] and sight.cells[game, y, x].owner != player:
            appeal -= _DANGER * _is_dangerous(summary, game, player, load, signed(x), signed(y), move, params)
        aim.appeals[move] = appeal
        if appeal > best:
            choice, best = move, appeal
    return choice


@kernel
def _is_dangerous(
    summary: MapSummary, game: int, player: int, load: int, x: int, y: int, move: int, params: Record
) -> bool:
    """Whether a ship with this load has too much to lose on a cell that a rival ship can reach."""
    threat, cell = 255 - signed(summary.threats[game, player, y, x]), summary.cells[game, y, x]
    stake = (load - threat) / (FULL_LOAD - EMPTY_LOAD)
    limit = params.caution if summary.slots.shape[1] == 2 else params.melee_caution
    superiority = own_ships(cell.block_ships, player) - rival_ships(cell.block_ships, player)
    limit += params.outnumbering * superiority
    if move == STAY:
        return stake > limit + params.flee
    return (cell.owner != NOBODY and cell.owner != player) or stake > limit
