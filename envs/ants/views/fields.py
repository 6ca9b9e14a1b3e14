"""The view `fields`: `compact`, followed by walking directions to several goals and the odds of a battle."""

from typing import NamedTuple

import numpy as np

from envs.ants import bits, state
from envs.ants.config import Config
from envs.ants.features import distances, flag_plane
from envs.ants.features.distances import DistanceMaps, cell_at
from envs.ants.features.flag_plane import FLAG, FlagPlanes
from envs.ants.state import ALIVE, NOBODY, STAY, STEP_X, STEP_Y, Sight
from envs.ants.views import compact
from envs.ants.views.compact import nearness
from envs.core.grid import wrap
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.stored import stored_as
from envs.core.view import Layout, in_a_row, starts

PARTS: dict[str, tuple[int, ...]] = {
    **compact.PARTS,
    "way home": (4,),
    "way to enemy hill": (4,),
    "way to enemy": (4,),
    "way to unexplored": (4,),
    "way to own food": (5,),
    "pull": (4,),
    "contact": (5,),
    "threat": (5,),
    "support": (5,),
    "reserves": (5,),
    "strongest pull": (),
    "alarm": (),
    "guard": (),
}
_STARTS = starts(in_a_row(PARTS))[len(compact.PARTS) :]
WAYS, _, _, _, FOOD_WAY, PULL, CONTACT, THREAT, SUPPORT, RESERVES, STRONGEST_PULL, ALARM, GUARD = _STARTS

_FOOD_RANGE, _NOVELTY, _ANT = 20, 2.0, 85


@stored_as("flags drawn ages neighbours approaches counts planes lists pulls surveyed nearest_home")
class Canvas(NamedTuple):
    """The arrays of `FlagPlanes`, those of `DistanceMaps` with an entry for each game, and two more."""

    flags: Array
    drawn: Array
    ages: Array
    neighbours: Array
    approaches: Array
    counts: Array
    planes: Array
    lists: Array
    pulls: Array
    measured_for: Array
    """By game, the player whose distances are in the maps now, or `NOBODY`."""
    nearest_home: Array
    """By game, the steps to that player's hills from the nearest enemy and from its own nearest ant."""


def layout(config: Config) -> Layout:
    return compact.layout_of(PARTS, ["way to own food", "way to enemy hill", "pull", "way home"])


def new_canvas(config: Config, games: int) -> Canvas:
    own = np.full(games, NOBODY), np.zeros((games, 2), np.int64)
    maps = distances.new_distance_maps(*config.shape, config.attackradius2, games)
    return Canvas(*compact.new_canvas(config, games), *maps, *own)


@kernel
def refresh(sight: Sight, canvas: Canvas, game: int, new_game: bool) -> None:
    refresh_for(sight, canvas, game, new_game, range(canvas.flags.shape[1]))


@kernel
def refresh_for(sight: Sight, canvas: Canvas, game: int, new_game: bool, players: range) -> None:
    flag_plane.refresh_for(
        sight, FlagPlanes(canvas.flags, canvas.drawn, canvas.ages), game, new_game, players
    )
    canvas.measured_for[game] = NOBODY


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    compact.observe(sight, FlagPlanes(canvas.flags, canvas.drawn, canvas.ages), game, player, slot, out)
    out[WAYS:] = 0
    ant = sight.ants[game, player, slot]
    if ant.status != ALIVE:
        return
    maps = measured(sight, canvas, game, player)
    planes, cell = maps.planes[game], ant.y * sight.rules[game].cols + ant.x
    pulls = maps.pulls[game, cell]
    strongest = distances.strongest(pulls)
    for way in range(STAY):
        for plane in range(distances.HOME, distances.FRONTIER + 1):
            if distances.is_downhill(maps, game, plane, cell, way):
                out[WAYS + STAY * (plane - distances.HOME) + way] = nearness(planes[plane, cell])
        share = pulls[way] / strongest if strongest else 0.0
        out[PULL + way] = int(FLAG * share * share * share)
    has_food = planes[distances.OWN_FOOD, cell] != distances.NO_FOOD
    for order in range(STAY + 1):
        if has_food and planes[distances.FOOD_WAYS, cell] >> order & 1:
            out[FOOD_WAY + order] = nearness(2 * planes[distances.FOOD_STEPS, cell])
        target = cell if order == STAY else maps.neighbours[cell, order]
        out[CONTACT + order] = min(_ANT * planes[distances.CONTACT, target], FLAG)
        out[THREAT + order] = min(_ANT * planes[distances.THREAT, target], FLAG)
        if planes[distances.THREAT, target]:
            x, y = ant.x + STEP_X[order], ant.y + STEP_Y[order]
            _count_help(sight, maps, game, player, x, y, cell, out[order:])
    out[STRONGEST_PULL] = int(FLAG * strongest / (strongest + 10))
    out[ALARM], out[GUARD] = alarm(canvas, game), guard(canvas, game, cell)


@kernel
def alarm(canvas: Canvas, game: int) -> int:
    """Return a byte that rises as an enemy nears a hill of the player who was last `measured`."""
    return max(FLAG - 8 * canvas.nearest_home[game, 0], 0)


@kernel
def guard(canvas: Canvas, game: int, cell: int) -> int:
    """Return a byte that is largest for the cell of that player's ant which is nearest to home."""
    return max(FLAG - 32 * (canvas.planes[game, distances.HOME, cell] - canvas.nearest_home[game, 1]), 0)


@kernel
def measured(sight: Sight, canvas: Canvas, game: int, player: int) -> DistanceMaps:
    """Return the maps with a player's distances in the entry `game`. They are searched once in a turn."""
    maps = DistanceMaps(
        canvas.neighbours, canvas.approaches, canvas.counts, canvas.planes, canvas.lists, canvas.pulls
    )
    if canvas.measured_for[game] != player:  # only for the players whose rows are wanted
        canvas.measured_for[game] = player
        _prepare(sight, maps, game, player, canvas.ages[game, player], canvas.nearest_home[game])
    return maps


@kernel
def _prepare(
    sight: Sight, maps: DistanceMaps, game: int, player: int, ages: Array, nearest_home: Array
) -> None:
    distances.prepare(sight, maps, game, game, player)
    distances.find_enemies(sight, maps, game, game, player)
    distances.find_frontier(maps, game, ages)
    distances.assign_cells(maps, game, ages, _FOOD_RANGE, _NOVELTY, 0.0, False)
    home = maps.planes[game, distances.HOME]
    nearest_home[:] = UNSEEN
    for enemy in sight.sightings[game, player, : sight.colonies[game, player].enemies]:
        nearest_home[0] = min(nearest_home[0], home[enemy.y * sight.rules[game].cols + enemy.x])
    for ant in maps.lists[game, distances.ANTS, : maps.counts[game].ants]:
        nearest_home[1] = min(nearest_home[1], home[ant])


@kernel
def _count_help(
    sight: Sight, maps: DistanceMaps, game: int, player: int, x: int, y: int, own: int, out: Array
) -> None:
    """Write the support and the reserves of the ant on the cell `own`, if it went to (x, y).

    For each enemy that threatens (x, y), count the other own ants that are one move and two moves from
    fighting it. The enemy with the fewest decides.
    """
    size, layers, approaches = sight.rules[game], sight.layers[game, player], maps.approaches
    support = reserves = FLAG
    for near in range(len(approaches)):
        if approaches[near].moves > 1:
            break
        foe_x, foe_y = wrap(x + approaches[near].dx, size.cols), wrap(y + approaches[near].dy, size.rows)
        if bits.has(layers[state.ENEMIES], foe_x, foe_y):
            close = far = 0
            for index in range(len(approaches)):
                approach = approaches[index]
                cell = cell_at(size.rows, size.cols, foe_x + approach.dx, foe_y + approach.dy)
                if cell != own:
                    is_friend = bits.has(layers[state.FRIENDS], cell % size.cols, cell // size.cols)
                    close += _ANT * (is_friend and approach.moves < 2)
                    far += _ANT * is_friend
            support, reserves = min(support, close), min(reserves, far)
    out[SUPPORT], out[RESERVES] = support, reserves
