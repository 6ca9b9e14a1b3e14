"""Keeps ants from clumping. Without it, a raid that stalls at a gap draws the whole colony into a queue."""

from agents.ants.colony.scratch import FETCH, GUARD, SENTRY, UNDECIDED, Scratch
from envs.ants import bits
from envs.ants.features.distances import ANTS, RAID, DistanceMaps
from envs.ants.state import FRIENDS, STAY, STEP_X, STEP_Y, Sight
from envs.core.grid import wrap
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Record, kernel, rare_kernel


@kernel
def raid_reach(maps: DistanceMaps, bot: Record) -> int:
    """Return the smallest distance from an enemy hill within which there are enough ants for the raid."""
    steps, ants = maps.planes[0, RAID], maps.lists[0, ANTS, : maps.counts[0].ants]
    wanted = max(bot.raiders, bot.raid_share * len(ants))
    low, high = 0, UNSEEN - 1
    while low < high:
        middle, within = (low + high) // 2, 0
        for ant in ants:
            within += steps[ant] <= middle
        low, high = (low, middle) if within >= wanted else (middle + 1, high)
    return low


@rare_kernel
def keep_apart(
    sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int, bot: Record
) -> None:
    """Lower the value of moves that come near friends, for ants that neither fetch, defend nor fight."""
    size, friends = sight.rules[game], sight.layers[game, player, FRIENDS]
    for ant in maps.lists[0, ANTS, : maps.counts[0].ants]:
        entry, x, y = scratch.cells[ant], ant % size.cols, ant // size.cols
        if entry.order != UNDECIDED or entry.task in (FETCH, GUARD, SENTRY):
            continue
        for dy in range(-bot.room, bot.room + 1):
            for dx in range(abs(dy) - bot.room, bot.room - abs(dy) + 1):
                if (dx or dy) and bits.has(friends, wrap(x + dx, size.cols), wrap(y + dy, size.rows)):
                    for order in range(STAY + 1):
                        apart = abs(dx - STEP_X[order]) + abs(dy - STEP_Y[order])
                        scratch.values[ant, order] -= bot.spacing * max(bot.room - apart, 0)
