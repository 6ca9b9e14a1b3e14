"""Where each ship wants to mine."""

import numpy as np

from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.indices import around, signed, unsigned
from envs.halite.features.surroundings import BLOCK, own, rivals
from envs.halite.rules import inspiration
from envs.halite.state import NOBODY, STAY, State

NEAR = 4
"""Single cells are targets up to this distance."""
FAR = 2 * BLOCK
"""Blocks are targets up to this far along each axis."""
UNCLAIMED = 127

AIM = record(
    north=np.float32,  # the best score of a target that lies this way
    south=np.float32,
    east=np.float32,
    west=np.float32,
    appeals=(np.float32, STAY + 1),  # of the cleared moves
    dx=np.int8,  # to the best target
    dy=np.int8,
    task=np.int8,
)


@kernel
def worth(sight: State, spots: Array, game: int, player: int, x: int, y: int, trust: float) -> float:
    """A cell's halite, with a share of the inspiration bonus."""
    bonus = sight.rules[game].inspired_bonus * inspiration.inspires(sight, game, player, x, y)
    return spots[unsigned(y), unsigned(x)].halite * (1.0 + trust * bonus)


@kernel
def score_here(spot: Record, value: float, course: Record, bot: Record) -> float:
    value += bot.surroundings / BLOCK**2 * spot.block_halite
    return value / (bot.patience + bot.way_back * (course.distance))


@kernel
def choose(
    sight: State,
    spots: Array,
    claims: Array,
    game: int,
    player: int,
    ship: Record,
    course: Record,
    bot: Record,
    aim: Record,
) -> float:
    """Score all targets into `aim`, and return the best score."""
    height, width = spots.shape
    aim.north = aim.south = aim.east = aim.west = aim.dx = aim.dy = 0
    rules = sight.rules[game]
    best, turns_left = 0.0, rules.turn_limit - sight.games[game].turn
    for dy in range(-NEAR, NEAR + 1):
        y = around(ship.y + dy, height)
        for dx in range(abs(dy) - NEAR, NEAR - abs(dy) + 1):
            x = around(ship.x + dx, width)
            spot = spots[y, x]
            value = worth(sight, spots, game, player, signed(x), signed(y), bot.inspiration)
            value += bot.surroundings / BLOCK**2 * spot.block_halite
            value *= bot.taken if claims[y, x] < abs(dx) + abs(dy) else 1.0
            best = _consider(value * (spot.owner == NOBODY), dx, dy, course, turns_left, bot, aim, best)
    for dy in range(-FAR, FAR + 1, BLOCK):
        row = spots[around(ship.y + dy, height)]
        for dx in range(-FAR, FAR + 1, BLOCK):
            spot = row[around(ship.x + dx, width)]
            value = bot.far / BLOCK**2 * spot.block_halite if dx or dy else 0.0
            value *= 1.0 + bot.far_company * rules.inspiration * min(rivals(spot.block_ships, player), 2)
            value /= 1.0 + bot.crowding * own(spot.block_ships, player)
            best = _consider(value, dx, dy, course, turns_left, bot, aim, best)
    return best


@kernel
def _consider(
    value: float, dx: int, dy: int, course: Record, turns_left: int, bot: Record, aim: Record, best: float
) -> float:
    there, back = abs(dx) + abs(dy), abs(course.dx - dx) + abs(course.dy - dy)
    score = value / (bot.patience + there + bot.way_back * back) if there + back < turns_left else 0.0
    aim.north, aim.south = max(aim.north, score if dy < 0 else 0.0), max(aim.south, score if dy > 0 else 0.0)
    aim.east, aim.west = max(aim.east, score if dx > 0 else 0.0), max(aim.west, score if dx < 0 else 0.0)
    if score > best:
        aim.dx, aim.dy = dx, dy
    return max(score, best)
