"""The steps from a hero to its enemies, found with a bit for each cell of air."""

from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import as_index, unsigned
from envs.vindinium.features.mine_distances import PAD
from envs.vindinium.state import after, xy_of

REACH = 7
"""Enemies within this many steps show their walking distance, and the others their Manhattan distance."""

_NOT_WEST, _NOT_EAST = unsigned(0xFEFEFEFEFEFEFEFE), unsigned(0x7F7F7F7F7F7F7F7F)


@kernel
def nearest_first(heroes: Array, air: Array, stride: int, player: int, x: int, y: int) -> tuple[int, ...]:
    """Return a number for each enemy of the hero at (x, y), in rising order. `air` is that of `Distances`.

    Bits 0 to 3 flag the directions that lead towards the enemy, bits 4 to 7 say how many moves after the hero
    it plays, and the higher bits are the steps to it.
    """
    first = _approach(air, stride, x, y, heroes[after(player, 1)].cell) | 1 << 4
    second = _approach(air, stride, x, y, heroes[after(player, 2)].cell) | 2 << 4
    third = _approach(air, stride, x, y, heroes[after(player, 3)].cell) | 3 << 4
    nearest, furthest = min(first, second, third), max(first, second, third)
    return nearest, first + second + third - nearest - furthest, furthest


@kernel
def _approach(air: Array, stride: int, x: int, y: int, enemy: int) -> int:
    """Return the steps to an enemy times 256, plus a bit for each direction that leads towards it."""
    its_x, its_y = xy_of(stride, enemy)
    dx, dy = its_x - x, its_y - y
    steps = abs(dx) + abs(dy)
    if 0 < steps <= REACH:
        # Every way of up to `REACH` steps lies in this window of 8x8 cells, which is one word.
        detour = (REACH - steps) // 2
        left, top, window = min(x, its_x) - detour, min(y, its_y) - detour, unsigned(0)
        for row in range(8):
            bits = air[as_index(top + PAD + row)] >> unsigned(left + PAD) & unsigned(0xFF)
            window |= bits << unsigned(8 * row)
        own = unsigned(1) << unsigned(8 * (y - top) + x - left)
        seen = unsigned(1) << unsigned(8 * (its_y - top) + its_x - left)
        one, eight = unsigned(1), unsigned(8)
        north, south, east, west = own >> eight, own << eight, own << one & _NOT_WEST, own >> one & _NOT_EAST
        around = north | south | east | west
        steps, met = 1, seen & around
        for _ in range(REACH - 1):  # to the end, since an early exit would be mispredicted
            sideways = seen >> one & _NOT_EAST | seen << one & _NOT_WEST
            seen |= (seen << eight | seen >> eight | sideways) & window
            steps, met = steps + (met == 0), met if met else seen & around
        if met:
            return steps << 8 | _ways(met & north > 0, met & south > 0, met & east > 0, met & west > 0)
        steps = REACH + 1
    return steps << 8 | _ways(dy < 0, dy > 0, dx > 0, dx < 0)


@kernel
def _ways(north: bool, south: bool, east: bool, west: bool) -> int:
    return north << NORTH | south << SOUTH | east << EAST | west << WEST
