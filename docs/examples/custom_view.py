"""A view of your own: CONTESTGYM_PLUGINS=custom_view python -m train.dqn --view cross"""

import sys

import envs
from envs.core import defaults
from envs.core.grid import DX, DY, offset, wrap
from envs.core.kernel import kernel
from envs.core.view import Layout, in_a_row

HIDES_TIME = True  # the view does not show the time left, so the turn limit truncates

REACH = 3
PARTS = in_a_row({"halite each way": (4, REACH), "leads home": (4,), "halite here": (), "cargo": ()})

new_canvas, refresh = defaults.new_canvas, defaults.refresh  # this view needs no canvas


def layout(config):
    return Layout((4 * REACH + 6,), scale=1 / 128, parts=PARTS)


@kernel
def observe(sight, canvas, game, player, slot, out):
    """Write one ship's observation into the bytes `out`, in the order of `PARTS`."""
    ship, home, cells = sight.ships[game, player, slot], sight.players[game, player], sight.cells[game]
    height, width = cells.shape
    dx, dy = offset(ship.x, home.x, width), offset(ship.y, home.y, height)
    for direction in range(4):
        out[4 * REACH + direction] = 128 if dx * DX[direction] + dy * DY[direction] > 0 else 0
        for step in range(1, REACH + 1):
            x, y = wrap(ship.x + step * DX[direction], width), wrap(ship.y + step * DY[direction], height)
            out[direction * REACH + step - 1] = min(cells[y, x].halite // 4, 255)
    out[-2], out[-1] = min(cells[ship.y, ship.x].halite // 4, 255), min(ship.cargo // 4, 255)


envs.register_view("halite-solo", "cross", sys.modules[__name__])
