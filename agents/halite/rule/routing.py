"""Which step a ship takes. It keeps to the right of way, so it never meets a friend."""

import numpy as np

from envs.core.grid import DX, DY
from envs.core.kernel import Record, kernel
from envs.core.kernel.indices import around, signed
from envs.halite.features.surroundings import EMPTY_LOAD, FULL_LOAD, Survey, load, own, rivals
from envs.halite.state import NOBODY, STAY, State

MINE, SEEK, RETURN = range(3)
"""A ship's tasks."""

_DANGER = 10.0


@kernel
def step(
    sight: State,
    survey: Survey,
    game: int,
    player: int,
    ship: Record,
    course: Record,
    aim: Record,
    bot: Record,
) -> int:
    """The cleared move that suits the ship's task best. Appeal runs from -1 to 2, less any danger."""
    _, height, width = survey.spots.shape
    cargo = load(sight.rules[game], ship.cargo)
    scores = (aim.north, aim.south, aim.east, aim.west)
    top = max(max(aim.north, aim.south), max(aim.east, aim.west)) + 1e-6
    choice, best = STAY, -np.inf
    for move in range(STAY + 1):
        if not course.cleared >> move & 1:
            continue
        dx, dy = (0, 0) if move == STAY else (DX[move], DY[move])
        x, y = around(ship.x + dx, width), around(ship.y + dy, height)
        halite = survey.spots[game, y, x].halite
        richness = halite / (halite + 200.0)
        if move == STAY:
            appeal = 2.0 if aim.task == MINE else 0.0 if aim.task == RETURN else 0.6 * (course.homeward > 0)
        elif aim.task == RETURN:
            appeal = 1.0 - 0.5 * richness if course.homeward >> move & 1 else -0.5 - 0.5 * richness
        elif aim.task == SEEK:
            appeal = scores[move] / top + 0.01 * richness
        else:
            appeal = 0.5 * richness
        if survey.threats[game, player, y, x] and sight.cells[game, y, x].owner != player:
            appeal -= _DANGER * _is_dangerous(survey, game, player, cargo, signed(x), signed(y), move, bot)
        aim.appeals[move] = appeal
        if appeal > best:
            choice, best = move, appeal
    return choice


@kernel
def _is_dangerous(
    survey: Survey, game: int, player: int, cargo: int, x: int, y: int, move: int, bot: Record
) -> bool:
    threat, spot = 255 - signed(survey.threats[game, player, y, x]), survey.spots[game, y, x]
    stake = (cargo - threat) / (FULL_LOAD - EMPTY_LOAD)
    limit = bot.caution if survey.slots.shape[1] == 2 else bot.melee_caution
    limit += bot.outnumbering * (own(spot.block_ships, player) - rivals(spot.block_ships, player))
    if move == STAY:
        return stake > limit + bot.flee
    return (spot.owner != NOBODY and spot.owner != player) or stake > limit
