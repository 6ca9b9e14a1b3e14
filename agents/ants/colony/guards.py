"""The defence of the hills. Sentries wait beside them, and guards cut off intruders."""

from agents.ants.colony.scratch import BACKWARDS, FETCH, GUARD, SENTRY, Scratch
from envs.ants.features import distances
from envs.ants.features.distances import ANTS, HOME, QUEUE, REACH, DistanceMaps
from envs.ants.state import STAY, Sight
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Record, kernel, rare_kernel

_MAX_INTRUDERS, _SENTRY_STEPS, _ERRAND_STEPS = 12, 2, 5
_HOPELESS = 4  # an ant this many steps behind an enemy does not race it to the hill


@kernel
def post_sentries(maps: DistanceMaps, scratch: Scratch, bot: Record) -> None:
    """Make sentries of the ants nearest to an own hill. They leave only for food close by."""
    home, ants = maps.planes[0, HOME], maps.lists[0, ANTS, : maps.counts[0].ants]
    for _ in range(min(bot.sentries, len(ants) // max(bot.sentry_every, 1))):
        sentry, nearest = -1, UNSEEN
        for ant in ants:
            if scratch.cells[ant].task != SENTRY and home[ant] < nearest:
                sentry, nearest = ant, home[ant]
        if sentry < 0:
            return
        entry = scratch.cells[sentry]
        if entry.task != FETCH or home[entry.goal] > _ERRAND_STEPS:
            entry.goal = -1
            _head_for(maps, scratch, sentry, HOME, nearest <= _SENTRY_STEPS)
        entry.task = SENTRY


@rare_kernel
def intercept(
    sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int, bot: Record
) -> None:
    """Keep an ant ahead of each enemy near a hill, and send more into the path of each intruder."""
    home, columns, last = maps.planes[0, HOME], sight.rules[game].cols, -1
    covering = -1
    for _ in range(_MAX_INTRUDERS):
        # Enemies are taken in the order of a key: their distance from an own hill, and then their cell.
        key = none = (max(bot.guard_range, bot.cover_range) + 1) * len(home)
        for enemy in sight.sightings[game, player, : sight.colonies[game, player].enemies]:
            cell = enemy.y * columns + enemy.x
            if last < home[cell] * len(home) + cell < key:
                key = home[cell] * len(home) + cell
        if key == none:
            return
        last, steps = key, key // len(home)
        if steps <= bot.cover_range:
            covering = _cover(maps, scratch, covering, steps, bot.cover_lead)
        if steps > bot.guard_range:
            continue
        post = maps.lists[0, QUEUE, 0] = _halfway(maps, key % len(home))
        distances.measure(maps, 0, REACH, 1, steps + 2, False)  # from further off, help comes too late
        for _ in range(bot.guards):
            _call_guard(maps, scratch, post, steps <= bot.emergency)


@kernel
def _cover(maps: DistanceMaps, scratch: Scratch, last: int, steps: int, lead: int) -> int:
    """Turn the next nearest ant to home back if its lead over an enemy is short, and return its key."""
    home = maps.planes[0, HOME]
    key = none = (steps + _HOPELESS) * len(home)
    for ant in maps.lists[0, ANTS, : maps.counts[0].ants]:
        if last < home[ant] * len(home) + ant < key:
            key = home[ant] * len(home) + ant
    if key == none:
        return last
    ant = key % len(home)
    if home[ant] + lead > steps and scratch.cells[ant].task != GUARD:
        scratch.cells[ant].task, scratch.cells[ant].goal = SENTRY, -1
        _head_for(maps, scratch, ant, HOME, home[ant] <= _SENTRY_STEPS)
    return key


@kernel
def _halfway(maps: DistanceMaps, intruder: int) -> int:
    """Return the cell that is halfway along an intruder's shortest path to an own hill."""
    home, cell = maps.planes[0, HOME], intruder
    for _ in range(home[intruder] // 2):
        way = 0
        while home[maps.neighbours[cell, way]] >= home[cell]:
            way += 1
        cell = maps.neighbours[cell, way]
    return cell


@kernel
def _call_guard(maps: DistanceMaps, scratch: Scratch, post: int, is_emergency: bool) -> None:
    steps, guard, nearest = maps.planes[0, REACH], -1, UNSEEN
    for ant in maps.lists[0, ANTS, : maps.counts[0].ants]:
        task = scratch.cells[ant].task
        if task != GUARD and (task != FETCH or is_emergency) and steps[ant] < nearest:
            guard, nearest = ant, steps[ant]
    if guard >= 0:
        scratch.cells[guard].task, scratch.cells[guard].goal = GUARD, post
        _head_for(maps, scratch, guard, REACH, guard == post)


@kernel
def _head_for(maps: DistanceMaps, scratch: Scratch, ant: int, plane: int, has_arrived: bool) -> None:
    scratch.values[ant, STAY] = has_arrived
    for way in range(STAY):
        leads = not has_arrived and distances.is_downhill(maps, 0, plane, ant, way)
        scratch.values[ant, way] = 1 if leads else BACKWARDS
