"""A view of your own: CONTESTGYM_PLUGINS=custom_view python -m train.ppo --view cross"""

import sys

import numpy as np

import envs
from envs.core import defaults
from envs.core.grid import DX, DY, offset, wrap
from envs.core.kernel import kernel
from envs.core.view import Layout, in_a_row

REACH = 3
PARTS = in_a_row({"halite each way": (4, REACH), "halite here": (), "cargo": (), "way home": (2,)})

new_canvas, refresh = defaults.new_canvas, defaults.refresh  # it prepares nothing between turns


def layout(config):
    return Layout((4 * REACH + 4,), scale=1 / 128, parts=PARTS)


@kernel
def observe(sight, canvas, game, player, slot, out):
    ship, home, cells = sight.ships[game, player, slot], sight.players[game, player], sight.cells[game]
    height, width = cells.shape
    for way in range(4):
        for step in range(1, REACH + 1):
            cell = cells[wrap(ship.y + step * DY[way], height), wrap(ship.x + step * DX[way], width)]
            out[way * REACH + step - 1] = min(cell.halite // 4, 255)
    out[-4], out[-3] = min(cells[ship.y, ship.x].halite // 4, 255), min(ship.cargo // 4, 255)
    out[-2] = 128 + 64 * np.sign(offset(ship.x, home.x, width))
    out[-1] = 128 + 64 * np.sign(offset(ship.y, home.y, height))


envs.register_view("halite-solo", "cross", sys.modules[__name__])
