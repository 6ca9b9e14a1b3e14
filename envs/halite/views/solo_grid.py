"""The view `grid` of `halite-solo`: small planes centred on the ship, for convolutional networks."""

from envs.core import grid
from envs.core.grid import centred
from envs.core.grid.layouts import turned_actions
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import signed
from envs.core.view import Layout
from envs.halite.config import Physics
from envs.halite.features import surroundings
from envs.halite.features.encoding import share_byte
from envs.halite.features.surroundings import CELL_PLANES, COMPASS, NUMBERS, Canvas
from envs.halite.state import STAY, State

FIRST_NUMBER, DELIVERED = len(CELL_PLANES), len(CELL_PLANES) + len(NUMBERS)


def layout(config: Physics) -> Layout:
    return centred.layout(CELL_PLANES, (*NUMBERS, "delivered"), turned_actions(STAY + 1), COMPASS)


new_canvas = surroundings.new_canvas
refresh = surroundings.refresh


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, ship, home = sight.rules[game], sight.ships[game, player, slot], sight.players[game, player]
    x, y = signed(ship.x), signed(ship.y)
    dx, dy = grid.offset(x, home.x, rules.width), grid.offset(y, home.y, rules.height)
    surroundings.write_cells(sight, canvas, game, x, y, dx, dy, out)
    surroundings.write_numbers(sight, game, ship.cargo, abs(dx) + abs(dy), out, FIRST_NUMBER)
    centred.write_numbers(out, DELIVERED, (share_byte(home.deposited, 16 * rules.max_cargo),))
