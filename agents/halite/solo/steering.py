"""How the paper's two scripted bots move."""

from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST, offset, wrap
from envs.core.kernel import Array, Record, kernel
from envs.core.rng import Key, below
from envs.halite.state import STAY

_MUCH_RICHER = 1.3


@kernel
def halite_towards(cells: Array, ship: Record, direction: int) -> int:
    height, width = cells.shape
    return cells[wrap(ship.y + DY[direction], height), wrap(ship.x + DX[direction], width)].halite


@kernel
def can_leave(rules: Record, cells: Array, ship: Record) -> bool:
    """The paper's bots round the cost of a move up, which is stricter than the engine."""
    return ship.cargo * rules.move_cost_ratio >= cells[ship.y, ship.x].halite


@kernel
def step_towards(rules: Record, cells: Array, ship: Record, x: int, y: int, cheaply: bool) -> int:
    """Go sideways first, or with `cheaply` to the poorer of the two cells that lead there."""
    dx, dy = offset(ship.x, x, rules.width), offset(ship.y, y, rules.height)
    if (dx == 0 and dy == 0) or not can_leave(rules, cells, ship):
        return STAY
    sideways, upright = EAST if dx > 0 else WEST, SOUTH if dy > 0 else NORTH
    if dx == 0:
        return upright
    if dy != 0 and cheaply and halite_towards(cells, ship, upright) < halite_towards(cells, ship, sideways):
        return upright
    return sideways


@kernel
def wander(rules: Record, cells: Array, ship: Record, dice: Key) -> int:
    """Pick a neighbour at random, but switch to any that is much richer."""
    if not can_leave(rules, cells, ship):
        return STAY
    choice = below(dice, 4)
    for direction in (NORTH, SOUTH, EAST, WEST):
        if halite_towards(cells, ship, direction) > _MUCH_RICHER * halite_towards(cells, ship, choice):
            choice = direction
    return choice
