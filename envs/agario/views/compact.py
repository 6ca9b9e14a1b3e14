"""`compact`: what lies in each of the directions that an action can take."""

import math

import numpy as np

from envs.agario.config import SPLIT_ABOVE, Config
from envs.agario.features import memory
from envs.agario.features.food_estimate import can_reach
from envs.agario.features.memory import ESTIMATE_CELLS, Canvas, track_of
from envs.agario.orders import COS, DIRECTIONS, SIN, centre, direction_of
from envs.agario.rules.bodies import outweighs, squared_distance, top_speed
from envs.agario.state import EJECT, NONE, Sight
from envs.agario.views import encoding
from envs.agario.views.encoding import signed_byte, to_byte, velocity, write_numbers
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.view import Layout, Symmetries, in_a_row

RINGS = (
    *("heading", "wall", "nearest food", "food", "way to food", "near pasture", "far pasture"),
    *("threat", "threat by split", "prey", "prey by split", "enemy mass", "virus", "own mass"),
)
"""A ring is 16 bytes, one for each direction."""
(
    HEADING, WALL, NEAREST_FOOD, FOOD, WAY_TO_FOOD, NEAR_PASTURE, FAR_PASTURE,
    THREAT, SPLIT_THREAT, PREY, SPLIT_PREY, ENEMY_MASS, VIRUS, OWN_MASS, NUMBERS,
) = range(0, (len(RINGS) + 1) * DIRECTIONS, DIRECTIONS)  # fmt: skip
CAN_FEED_VIRUS = NUMBERS + encoding.COUNT
SIZE = CAN_FEED_VIRUS + 1

_WALL_RANGE, _VIRUS_RANGE = 400.0, 200.0
_FOOD_GAP, _ENEMY_GAP = 40.0, 60.0  # the gaps at which a nearness is half of 255
_PASTURE_STEP, _HALF_AGE = 90.0, 1000.0
_FORESIGHT = 6  # ticks

_PER_COS, _PER_SIN = (1 / np.maximum(np.abs(table), 1e-9) for table in (COS, SIN))

new_canvas = memory.new_canvas
refresh, refresh_for = memory.refresh, memory.refresh_for


def layout(config: Config) -> Layout:
    around = np.arange(DIRECTIONS)
    rotations = np.array([(start + sense * around) % DIRECTIONS for sense in (1, -1) for start in around])
    cells = np.tile(np.arange(SIZE), (len(rotations), 1))
    cells[:, :NUMBERS] = np.hstack([ring + rotations for ring in range(0, NUMBERS, DIRECTIONS)])
    actions = np.hstack([command * DIRECTIONS + rotations for command in range(EJECT + 1)])
    # The standard pose moves east, with the nearer wall to the south.
    compass = np.array([HEADING, WALL + DIRECTIONS // 4, HEADING + 1])
    parts = dict.fromkeys(RINGS, (DIRECTIONS,)) | dict.fromkeys((*encoding.NAMES, "can feed a virus"), ())
    return Layout(
        (SIZE,),
        1 / 128,
        symmetries=Symmetries(cells, actions, compass),
        advice={EJECT * DIRECTIONS + direction: CAN_FEED_VIRUS for direction in range(DIRECTIONS)},
        advice_note="it ejects only to drive a virus at a heavier enemy",
        parts=in_a_row(parts),
    )


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    counts, (x, y, mass) = sight.counts[game, player], centre(sight, game, player)
    for index in range(SIZE):
        out[index] = 0
    write_numbers(sight, game, player, mass, out, NUMBERS, 1)
    if not counts.own:
        return
    _write_surroundings(sight, canvas, game, player, x, y, mass, out)
    for index in range(counts.food):
        _write_food(sight, game, player, sight.seen_food[game, player, index], out)
    for index in range(counts.ejections):
        _write_food(sight, game, player, sight.seen_ejections[game, player, index], out)
    for index in range(counts.enemies):
        enemy = sight.enemies[game, player, index]
        _add(out, ENEMY_MASS, enemy.x - x, enemy.y - y, to_byte(enemy.mass / (enemy.mass + mass)))
        _write_enemy(sight, game, player, enemy, track_of(canvas, game, player, index), out)
    heaviest = 0
    for index in range(counts.own):
        own = sight.own[game, player, index]
        heaviest = index if own.mass > sight.own[game, player, heaviest].mass else heaviest
        dx, dy = own.x - x, own.y - y
        _add(out, OWN_MASS, dx, dy, to_byte(own.mass / mass * math.sqrt(dx * dx + dy * dy) * (1 / _FOOD_GAP)))
    _write_viruses(sight, game, player, sight.own[game, player, heaviest], out)


@kernel
def _raise(out: Array, ring: int, dx: float, dy: float, value: int) -> None:
    at = as_index(ring + direction_of(dx, dy))
    out[at] = max(int(out[at]), value)


@kernel
def _add(out: Array, ring: int, dx: float, dy: float, value: int) -> None:
    at = as_index(ring + direction_of(dx, dy))
    out[at] = min(int(out[at]) + value, 255)


@kernel
def _nearness(gap: float, half: float) -> int:
    return int(255 * half / (half + max(gap, 0.0)))


@kernel
def _write_surroundings(
    sight: Sight, canvas: Canvas, game: int, player: int, x: float, y: float, mass: float, out: Array
) -> None:
    rules, counts = sight.rules[game], sight.counts[game, player]
    estimate = canvas.food_estimates[game, player]
    (u, v), top = velocity(sight, game, player, mass), top_speed(rules, mass / counts.own)
    u, v, across, down = u / top, v / top, ESTIMATE_CELLS / rules.width, ESTIMATE_CELLS / rules.height
    for direction in range(DIRECTIONS):
        cos, sin = COS[direction], SIN[direction]
        to_wall = min(
            (rules.width - x if cos >= 0 else x) * _PER_COS[direction],
            (rules.height - y if sin >= 0 else y) * _PER_SIN[direction],
        )
        near = far = 0
        for step in range(1, 5):
            way = step * _PASTURE_STEP
            inside = min(way, to_wall - 1e-3)
            row, column = as_index(int((y + sin * inside) * down)), as_index(int((x + cos * inside) * across))
            age = int(counts.tick - estimate[row, column]) if way < to_wall else 0
            near, far = (near + age, far) if step <= 2 else (near, far + age)
        out[HEADING + direction] = signed_byte(u * cos + v * sin)
        out[WALL + direction] = to_byte(1 - to_wall * (1 / _WALL_RANGE))
        out[NEAR_PASTURE + direction] = int(255 * near / (near + _HALF_AGE))
        out[FAR_PASTURE + direction] = int(255 * far / (far + _HALF_AGE))


@kernel
def _write_food(sight: Sight, game: int, player: int, food: Record, out: Array) -> None:
    """Show a food in the direction that it has from the nearest own fragment."""
    rules, nearest, least = sight.rules[game], 0, math.inf
    for index in range(sight.counts[game, player].own):
        squared = squared_distance(sight.own[game, player, index], food)
        nearest, least = index if squared < least else nearest, min(squared, least)
    own = sight.own[game, player, as_index(nearest)]
    if can_reach(rules, own.radius, food):
        dx, dy, gap = food.x - own.x, food.y - own.y, math.sqrt(least) - own.radius
        nearness = _nearness(gap, _FOOD_GAP)
        _raise(out, NEAREST_FOOD, dx, dy, nearness)
        _add(out, FOOD, dx, dy, 24 + nearness // 4)
        # Aim off by the way that inertia carries the fragment before it arrives.
        drift = 0.5 * min(own.mass / rules.inertia_factor, gap * own.radius * 0.5 / rules.speed_factor)
        _raise(out, WAY_TO_FOOD, dx - own.vx * drift, dy - own.vy * drift, nearness)


@kernel
def _write_enemy(sight: Sight, game: int, player: int, enemy: Record, track: Record, out: Array) -> None:
    """Show where an enemy will soon be, from the nearest own fragment to which it is a threat or prey."""
    count = sight.counts[game, player].own
    has_room = count < sight.rules[game].max_fragments
    for ring in range(THREAT, ENEMY_MASS, DIRECTIONS):
        nearest, least = NONE, math.inf
        for at in range(count):
            own = sight.own[game, player, at]
            eater, prey = (enemy.mass, own.mass) if ring < PREY else (own.mass, enemy.mass)
            if ring in (SPLIT_THREAT, SPLIT_PREY):
                eater = eater / 2 if eater > SPLIT_ABOVE and (has_room or ring == SPLIT_THREAT) else 0.0
            squared = squared_distance(own, enemy)
            if outweighs(eater, prey) and squared < least:
                nearest, least = at, squared
        if nearest != NONE:
            own = sight.own[game, player, nearest]
            dx, dy = enemy.x + _FORESIGHT * track.vx - own.x, enemy.y + _FORESIGHT * track.vy - own.y
            gap = math.sqrt(dx * dx + dy * dy) - max(own.radius, enemy.radius)
            _raise(out, ring, dx, dy, _nearness(gap, _ENEMY_GAP))


@kernel
def _write_viruses(sight: Sight, game: int, player: int, heaviest: Record, out: Array) -> None:
    """Show the viruses, and advise ejecting only where it may drive one at a heavier enemy."""
    counts, is_near = sight.counts[game, player], False
    for index in range(counts.viruses):
        virus = sight.seen_viruses[game, index]
        squared = squared_distance(virus, heaviest)
        if squared < _VIRUS_RANGE * _VIRUS_RANGE:
            gap = math.sqrt(squared) - heaviest.radius - sight.rules[game].virus_radius
            _raise(out, VIRUS, virus.x - heaviest.x, virus.y - heaviest.y, _nearness(gap, _FOOD_GAP))
            is_near |= gap < _ENEMY_GAP
    for index in range(counts.enemies if is_near and heaviest.mass > SPLIT_ABOVE else 0):
        if sight.enemies[game, player, index].mass > heaviest.mass:
            out[CAN_FEED_VIRUS] = 255
