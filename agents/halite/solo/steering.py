"""How the paper's bots move their ship."""

from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST, offset, wrap
from envs.core.kernel import Array, Record, kernel
from envs.core.rng import Key, below
from envs.halite.state import STAY

_MUCH_RICHER = 1.3


@kernel
def neighbour(cells: Array, x: int, y: int, direction: int) -> tuple[int, int]:
    """Return the x and y of the cell beside (x, y), on the map of one game's `cells`."""
    height, width = cells.shape
    return wrap(x + DX[direction], width), wrap(y + DY[direction], height)


@kernel
def halite_towards(cells: Array, ship: Record, direction: int) -> int:
    x, y = neighbour(cells, ship.x, ship.y, direction)
    return cells[y, x].halite


@kernel
def can_leave(rules: Record, cells: Array, ship: Record) -> bool:
    """The paper's bots round the cost of a move up, which is stricter than the engine."""
    return ship.cargo * rules.move_cost_ratio >= cells[ship.y, ship.x].halite


@kernel
def step_towards(rules: Record, cells: Array, ship: Record, x: int, y: int, cheaply: bool) -> int:
    """Return a step towards a cell: east or west first, or with `cheaply` over the poorer neighbour."""
    dx, dy = offset(ship.x, x, rules.width), offset(ship.y, y, rules.height)
    if (dx == 0 and dy == 0) or not can_leave(rules, cells, ship):
        return STAY
    horizontal, vertical = EAST if dx > 0 else WEST, SOUTH if dy > 0 else NORTH
    if dx == 0:
        return vertical
    if (
        dy != 0
        and cheaply
        and halite_towards(cells, ship, vertical) < halite_towards(cells, ship, horizontal)
    ):
        return vertical
    return horizontal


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
