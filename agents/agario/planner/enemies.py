"""Tracks the planner's enemies, and infers their velocities, fusion timers and targets."""

import math

import numpy as np

from envs.agario.config import MAX_FRAGMENTS, MAX_PLAYERS, SPLIT_SPEED, THROW_SPEED
from envs.agario.orders import share_inside
from envs.agario.rules.bodies import squared_distance, top_speed
from envs.agario.rules.fog import is_in_sight
from envs.agario.state import NONE, Sight
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.kernel.scalars import clamp

MAX_TRACKS = (MAX_PLAYERS - 1) * MAX_FRAGMENTS

TRACK = record(
    **dict.fromkeys(("x", "y", "mass", "radius", "vx", "vy"), np.float64),
    aim_x=np.float64,  # the unit vector along which it steers, or 0
    aim_y=np.float64,
    owner=np.int64,
    number=np.int64,
    seen_at=np.int64,
    sightings=np.int64,  # the consecutive turns in which it has been seen
    least_timer=np.int64,
    greatest_timer=np.int64,
    flying=np.bool_,
)

_RENAME_RADII = 2.0  # a fragment renamed by a split, burst or merge is within this many radii of its old self
_FLIGHT_TOLERANCE = 0.05  # of the speed lost


@rare_kernel
def update_tracks(
    sight: Sight, game: int, player: int, bot: Record, tracks: Array, count: int, elapsed: int, buffer: Array
) -> int:
    """Update the first `count` tracks after `elapsed` ticks, and return the new count.

    The enemies in sight come first, and the remembered ones follow. `buffer` is scratch of the same shape.
    """
    rules, counts = sight.rules[game], sight.counts[game, player]
    for index in range(count):
        buffer[index] = tracks[index]
        buffer[index].least_timer = max(buffer[index].least_timer - elapsed, 0)
        buffer[index].greatest_timer = max(buffer[index].greatest_timer - elapsed, 0)

    replaced = lone_owners = 0
    for index in range(counts.enemies):
        enemy, track = sight.enemies[game, player, index], tracks[index]
        earlier = _earlier_track(buffer, count, enemy)
        if earlier != NONE and buffer[earlier].number == enemy.number:
            tracks[index] = buffer[earlier]
            _measure(rules, bot, track, enemy, elapsed)
        else:
            track.vx, track.vy = (0.0, 0.0) if earlier == NONE else (buffer[earlier].vx, buffer[earlier].vy)
            track.least_timer, track.greatest_timer, track.sightings = 0, rules.fusion_ticks, 1
            track.aim_x, track.aim_y, track.flying = 0.0, 0.0, False
        track.x, track.y, track.mass, track.radius = enemy.x, enemy.y, enemy.mass, enemy.radius
        track.owner, track.number, track.seen_at = enemy.owner, enemy.number, counts.tick
        replaced |= 0 if earlier == NONE else 1 << earlier
        lone_owners |= 1 << enemy.owner if enemy.number == 0 else 0

    kept = counts.enemies
    for index, track in enumerate(buffer[: count if bot.remember_enemies else 0]):
        track.x = clamp(track.x + track.vx * elapsed, track.radius, rules.width - track.radius)
        track.y = clamp(track.y + track.vy * elapsed, track.radius, rules.height - track.radius)
        track.sightings, siblings = 0, 0
        speed = math.sqrt(track.vx**2 + track.vy**2)
        if track.flying and speed > 0:
            top = top_speed(rules, track.mass)
            slower = max(speed - rules.viscosity * elapsed, top)
            track.vx, track.vy = track.vx * slower / speed, track.vy * slower / speed
            track.flying = slower > top
        for other in range(kept):
            siblings += tracks[other].owner == track.owner
        is_gone = replaced >> index & 1 or lone_owners >> track.owner & 1 or siblings >= MAX_FRAGMENTS
        is_fresh = counts.tick - track.seen_at <= bot.memory_ticks
        if is_fresh and not is_gone and not is_in_sight(sight, game, player, track, 0.0):
            tracks[kept] = track
            kept += 1
    if bot.infer_timers:
        _order_timers(tracks, kept)
    return kept


@kernel
def _earlier_track(tracks: Array, count: int, enemy: Record) -> int:
    """Find the track with the enemy's owner and number, or else the nearest that may have become it."""
    found, least = NONE, (_RENAME_RADII * enemy.radius) ** 2
    for index in range(count):
        if tracks[index].owner == enemy.owner:
            squared = squared_distance(tracks[index], enemy)
            if tracks[index].number == enemy.number:
                return index
            if squared < least:
                found, least = index, squared
    return found


@kernel
def _measure(rules: Record, bot: Record, track: Record, enemy: Record, elapsed: int) -> None:
    """Infer free flight, timers or steering from the enemy's mean velocities in the last two turns."""
    track.aim_x = track.aim_y = 0.0
    track.sightings += 1
    if track.sightings == 1:
        return
    vx, vy = (enemy.x - track.x) / elapsed, (enemy.y - track.y) / elapsed
    speed, top = math.sqrt(vx * vx + vy * vy), top_speed(rules, min(enemy.mass, track.mass))
    track.flying = False
    if track.sightings > 2:
        # A push can exceed the top speed too, but only free flight is straight and loses just the viscosity.
        loss = rules.viscosity * elapsed
        stretch = (speed + loss) / max(speed, 1e-9)
        miss = math.sqrt((vx * stretch - track.vx) ** 2 + (vy * stretch - track.vy) ** 2)
        track.flying = speed + loss > top and miss < _FLIGHT_TOLERANCE * loss
        if track.flying and bot.infer_timers:
            since_middle = (elapsed + 1) / 2
            longest = (SPLIT_SPEED - speed) / rules.viscosity + since_middle
            shortest = max((THROW_SPEED - speed) / rules.viscosity + since_middle, 2.0 * elapsed)
            track.least_timer = max(rules.fusion_ticks - math.ceil(longest - 1e-6), 0)
            track.greatest_timer = max(rules.fusion_ticks - int(shortest + 1e-6), track.least_timer)
        elif not track.flying:
            response = 1 - (1 - min(rules.inertia_factor / enemy.mass, 1.0)) ** elapsed
            nx, ny = track.vx + (vx - track.vx) / response, track.vy + (vy - track.vy) / response
            length = math.sqrt(nx * nx + ny * ny)
            if 0.5 * top < length < 1.5 * top:
                track.aim_x, track.aim_y = nx / length, ny / length
    track.vx, track.vy = vx, vy


@kernel
def _order_timers(tracks: Array, count: int) -> None:
    """Narrow the timers: among one owner's fragments, a higher number never has a lower timer."""
    for first in range(count):
        for second in range(count):
            older, newer = tracks[first], tracks[second]
            if older.owner == newer.owner and 0 < older.number < newer.number:
                newer.least_timer = max(newer.least_timer, min(older.least_timer, newer.greatest_timer))
                older.greatest_timer = min(older.greatest_timer, max(newer.greatest_timer, older.least_timer))


@kernel
def inferred_target(rules: Record, tracks: Array, count: int, owner: int) -> tuple[bool, float, float]:
    """Return whether a player's target can be inferred, and its x and y.

    It is where the lines along which its fragments steer meet, or if they do not, a point on the border.
    """
    aims = 0
    x = y = mean_x = mean_y = xx = xy = yy = bx = by = 0.0
    for track in tracks[:count]:
        nx, ny = track.aim_x, track.aim_y
        if track.owner == owner and track.sightings and (nx != 0 or ny != 0):
            aims, x, y, mean_x, mean_y = aims + 1, x + track.x, y + track.y, mean_x + nx, mean_y + ny
            offset = ny * track.x - nx * track.y
            xx, xy, yy, bx, by = xx + ny * ny, xy - nx * ny, yy + nx * nx, bx + ny * offset, by - nx * offset
    if not aims:
        return False, 0.0, 0.0
    x, y, determinant = x / aims, y / aims, xx * yy - xy * xy
    dx, dy = mean_x * 2 * rules.span, mean_y * 2 * rules.span
    if determinant > 1e-3:
        to_x, to_y = (yy * bx - xy * by) / determinant - x, (xx * by - xy * bx) / determinant - y
        if to_x * mean_x + to_y * mean_y >= 0:
            dx, dy = to_x, to_y
    share = share_inside(rules, x, y, dx, dy)
    return True, x + dx * share, y + dy * share
