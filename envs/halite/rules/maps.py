"""The official engine's map generator, which gives the same map for the same seed.

It sums layers of smoothed noise into one tile, and mirrors that tile so that all players get the same ground.
"""

import numpy as np

from envs.core.kernel import Array, Compiled, Record, allocating_kernel, kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import unsigned
from envs.halite.rules import mt19937
from envs.halite.state import NOBODY, State

CONTEST_SIDES = (32, 40, 48, 56, 64)

_JUST_BELOW_ONE = 1.0 - 2.0**-53


@allocating_kernel
def _first_output(seed: int) -> int:
    return mt19937.outputs(seed, 1)[0]


@Compiled
def side_for_seed(seed: int) -> int:
    """Return the width and height that the official engine picks when it is given none."""
    return CONTEST_SIDES[_first_output(seed) % len(CONTEST_SIDES)]


def mean_halite(state: State) -> Array:
    """Return the mean halite of a cell in each game, as float64 of shape (games,)."""
    return state.cells["halite"].mean(axis=(1, 2))


@allocating_kernel
def generate(state: State, game: int, seed: int) -> None:
    """Fill a game's cells from a seed, and give each player its shipyard and its `tie_break`."""
    rules, cells, players = state.rules[game], state.cells[game], state.players[game]
    height, width = rules.height // rules.tile_rows, rules.width // rules.tile_columns
    draws = mt19937.outputs(seed, max(2 * width * height + 1, len(players)))
    tile = _tile(rules, draws, width, height)
    yard_x, yard_y = _first_shipyard(rules, width, height)
    tile[yard_y, yard_x] = 0

    for x in range(rules.width):
        cell = cells[0, x]
        cell.halite, cell.ships, cell.ship_owner, cell.owner = 0, 0, NOBODY, NOBODY
    for y in range(1, rules.height):  # the tiles may not reach every row and column
        copy_items(cells, y * rules.width, cells, 0, rules.width)
    for y in range(height):
        row, source = cells[y], tile[y]
        for tile_column in range(rules.tile_columns):
            part = row[tile_column * width :]
            for x in range(width):
                part[x].halite = source[unsigned(width - 1 - x if tile_column & 1 else x)]
        for tile_row in range(1, rules.tile_rows):
            mirrored = tile_row * height + (height - 1 - y if tile_row & 1 else y)
            copy_items(cells, mirrored * len(row), row, 0, len(row))
    total, flat = 0, tile.reshape(width * height)
    for index in range(len(flat)):
        total += int(flat[index])
    state.games[game].halite = total * int(rules.tile_columns * rules.tile_rows)

    for index in range(len(players)):
        player = players[index]
        player.tie_break = draws[index]
        player.x, player.y = _shipyard(index, yard_x, yard_y, width, height)


@kernel
def _first_shipyard(rules: Record, width: int, height: int) -> tuple[int, int]:
    x, y = width // 2, height // 2
    if 16 <= width <= 40 and 16 <= height <= 40:
        x = 8 + (width - 16) * 5 // 6
        if rules.tile_rows > 1:
            y = 8 + (height - 16) * 5 // 6
    return x, y


@kernel
def _shipyard(player: int, x: int, y: int, width: int, height: int) -> tuple[int, int]:
    """The map doubles to the right and downward in turn; each bit of a player's id is one such mirror."""
    while player:
        if player & 1:
            x = 2 * width - 1 - x
        if player & 2:
            y = 2 * height - 1 - y
        player, width, height = player >> 2, 2 * width, 2 * height
    return x, y


@allocating_kernel
def _tile(rules: Record, draws: Array, width: int, height: int) -> Array:
    """Return the halite of one tile, as int32 of shape (height, width)."""
    count = width * height
    noise, field = np.empty(count), np.empty(count)
    pairs = draws[: 2 * count].view(np.uint64)  # the first draw of each pair is the low half
    for index in range(count):
        noise[index], field[index] = min(float(pairs[index]) / 2.0**64, _JUST_BELOW_ONE), 0.0
    _raise(noise, rules.noise_power)

    step = 1
    while 2 * step <= min(width, height):
        step *= 2
    weight, lines = 1.0, np.empty(count)
    while step > 2:
        step //= 2
        _add_smoothed(field, noise, lines, width, height, step, weight)
        weight *= rules.persistence
    # The last layer, smoothed with a step of 1, is the noise itself; then the noise enters once more.
    for _ in range(step):
        for index in range(count):
            field[index] += weight * noise[index]
        weight *= rules.persistence
    _raise(field, rules.field_power)

    bits, top_bits = field.view(np.int64), 0  # positive doubles sort like their bits, and those vectorise
    for index in range(count):
        top_bits = max(top_bits, bits[index])
    top = np.int64(top_bits).view(np.float64)
    peak = rules.min_peak + int(draws[2 * count]) % int(rules.max_peak - rules.min_peak + 1)
    factor = peak / top
    tile = np.empty((height, width), np.int32)
    flat = tile.reshape(count)
    for index in range(count):
        flat[index] = int(field[index] * factor + 0.5)
    return tile


@kernel
def _raise(values: Array, power: float) -> None:
    if power == 2.0:  # the contest's value, and far faster than `pow`
        for index in range(len(values)):
            values[index] *= values[index]
    else:
        for index in range(len(values)):
            values[index] = values[index] ** power


@kernel
def _add_smoothed(
    field: Array, noise: Array, lines: Array, width: int, height: int, step: int, weight: float
) -> None:
    """Add noise that is interpolated between every `step`-th sample, wrapping inside the tile."""
    per_step = 1.0 / step  # exact: steps are powers of two
    for x in range(width):
        left = x - (x & (step - 1))
        right, share = left + step if left + step < width else 0, (x - left) * per_step
        for first in range(0, height * width, step * width):
            start, end = noise[unsigned(first + left)], noise[unsigned(first + right)]
            lines[unsigned(first + x)] = (1 - share) * start + share * end
    for y in range(height):
        top = y - (y & (step - 1))
        bottom = top + step if top + step < height else 0
        share = (y - top) * per_step
        for x in range(width):
            upper, lower = lines[unsigned(top * width + x)], lines[unsigned(bottom * width + x)]
            field[unsigned(y * width + x)] += weight * ((1 - share) * upper + share * lower)
