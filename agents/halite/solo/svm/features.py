"""The input of the SVM: the paper's 78 features in its order, and the cargo, which its text also names."""

import numpy as np

from agents.halite.solo.steering import neighbour
from envs.core.grid import EAST, NORTH, SOUTH, WEST, distance, wrap
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.halite.state import NOBODY, STAY, State

CLOCKWISE = (WEST, NORTH, EAST, SOUTH)
"""The order within each group of four features."""

# Where each feature or run of groups begins.
TURN, OWN_SHIP, ENEMY_SHIP, OWN_STRUCTURE, ENEMY_STRUCTURE = 0, 1, 5, 9, 13
TO_RICHEST, TO_HOME, NEIGHBOURS, AT_MOST, HALITE, CARGO = 17, 65, 69, 73, 77, 78
SIZE = 79

IS_FLAG = ~np.isin(np.arange(SIZE), [TURN, *range(NEIGHBOURS, AT_MOST), HALITE, CARGO])

_RADII, _THRESHOLD_STEP, _FULL_CELL = 12, 50, 1000


def describe(sight: State, units: Array) -> Array:
    """Return float32 features of shape (units, SIZE). Each of `units` has a game, a player and a slot."""
    features = np.zeros((len(units), SIZE), np.float32)
    _describe(sight, units, features)
    return features


def rotated(features: Array, actions: Array) -> tuple[Array, Array]:
    """Return the features and the actions of each example in all four rotations of the map."""
    sources, rotation = np.arange(SIZE), np.arange(STAY + 1)
    sources[OWN_SHIP:AT_MOST] = np.roll(sources[OWN_SHIP:AT_MOST].reshape(-1, 4), 1, axis=1).ravel()
    rotation[list(CLOCKWISE)] = np.roll(CLOCKWISE, -1)
    all_features, all_actions = [features], [actions]
    for _ in range(3):
        all_features.append(all_features[-1][:, sources])
        all_actions.append(rotation[all_actions[-1]])
    return np.concatenate(all_features), np.concatenate(all_actions)


@Compiled
def _describe(sight: State, units: Array, features: Array) -> None:
    for index in range(len(units)):
        unit, out = units[index], features[index]
        rules, cells = sight.rules[unit.game], sight.cells[unit.game]
        ship = sight.ships[unit.game, unit.player, unit.slot]
        halite = cells[ship.y, ship.x].halite
        out[TURN] = (sight.games[unit.game].turn + 1) / rules.turn_limit
        _neighbours(cells, ship, unit.player, out)
        _richest(cells, ship, out)
        home_x, home_y = _nearest_structure(sight, unit.game, unit.player, ship)
        _towards(cells, ship, home_x, home_y, out, TO_HOME)
        for step in range(4):
            out[AT_MOST + step] = halite <= step * _THRESHOLD_STEP
        out[HALITE], out[CARGO] = halite / _FULL_CELL, ship.cargo / rules.max_cargo


@kernel
def _neighbours(cells: Array, ship: Record, player: int, out: Array) -> None:
    for side, direction in enumerate(CLOCKWISE):
        x, y = neighbour(cells, ship.x, ship.y, direction)
        cell = cells[y, x]
        if cell.ships:
            out[(OWN_SHIP if cell.ship_owner == player else ENEMY_SHIP) + side] = 1
        if cell.owner != NOBODY:
            out[(OWN_STRUCTURE if cell.owner == player else ENEMY_STRUCTURE) + side] = 1
        out[NEIGHBOURS + side] = cell.halite / _FULL_CELL


@kernel
def _richest(cells: Array, ship: Record, out: Array) -> None:
    """Flag the steps towards the richest cell within each radius. Ties go west, and then north."""
    height, width = cells.shape
    most, best_dx, best_dy = cells[ship.y, ship.x].halite, 0, 0
    for radius in range(1, _RADII + 1):
        for dx in range(-radius, radius + 1):
            x = wrap(ship.x + dx, width)
            for dy in (abs(dx) - radius, radius - abs(dx)):
                halite = cells[wrap(ship.y + dy, height), x].halite
                if halite > most or (halite == most and (dx, dy) < (best_dx, best_dy)):
                    most, best_dx, best_dy = halite, dx, dy
        if most:
            x, y = wrap(ship.x + best_dx, width), wrap(ship.y + best_dy, height)
            _towards(cells, ship, x, y, out, TO_RICHEST + 4 * (radius - 1))


@kernel
def _nearest_structure(sight: State, game: int, player: int, ship: Record) -> tuple[int, int]:
    height, width = sight.cells[game].shape
    x, y = int(sight.players[game, player].x), int(sight.players[game, player].y)
    least = distance(ship.x, ship.y, x, y, width, height)
    for dropoff in sight.dropoffs[game, : sight.games[game].dropoffs]:
        steps = distance(ship.x, ship.y, int(dropoff.x), int(dropoff.y), width, height)
        if steps < least and sight.cells[game, dropoff.y, dropoff.x].owner == player:
            least, x, y = steps, int(dropoff.x), int(dropoff.y)
    return x, y


@kernel
def _towards(cells: Array, ship: Record, x: int, y: int, out: Array, at: int) -> None:
    """Flag each step that shortens the distance to a cell."""
    height, width = cells.shape
    now = distance(ship.x, ship.y, x, y, width, height)
    for side, direction in enumerate(CLOCKWISE):
        next_x, next_y = neighbour(cells, ship.x, ship.y, direction)
        out[at + side] = distance(next_x, next_y, x, y, width, height) < now
